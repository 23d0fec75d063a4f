import json
import shutil

import numpy as np
import pytest
from people import drawn, write

from tools import evaluate
from tools.protocols.rates import Rate


def test_the_protocols_count_what_they_should(tmp_path, capsys):
    for name, person in {"a": 1, "b": 2, "c": 3, "d": 4}.items():
        write(tmp_path / name, [drawn(person, shot) for shot in range(6)])
    shutil.copy(tmp_path / "a/000.jpg", tmp_path / "a/copy.jpg")  # no probe, yet a stranger
    write(tmp_path / "b/no face", [np.zeros((99, 99, 3), np.uint8)])  # a miss
    write(tmp_path / "c/really a", [drawn(1, 10)])  # a miss, and a stranger who gets in
    assert evaluate.main([str(tmp_path), "--json"]) == 0
    lines = map(json.loads, capsys.readouterr().out.splitlines())
    figures = {line["measure"]: (line["count"], line["trials"]) for line in lines}
    assert figures["rank-1"] == (4, 6)
    assert figures["missed"] == (2, 6)
    assert figures["missed with the PIN"] == (2, 6)
    assert figures["missed, second half"] == (1, 3)
    assert figures["strangers admitted"] == (1, 27)


def test_no_errors_still_have_an_interval():
    rate = Rate("missed", outcomes={str(person): [False] * 10 for person in range(30)})
    assert rate.interval() == pytest.approx((0, 3.67 / 300), abs=2e-4)


def test_errors_of_one_person_widen_the_interval():
    spread = {str(person): [True] + [False] * 9 for person in range(10)}
    gathered = {str(person): [person == 0] * 10 for person in range(10)}
    assert Rate("", None, gathered).interval()[1] > Rate("", None, spread).interval()[1] + 0.1
