import re

import pytest

from tools.benchmark import visits, whole_visits
from tools.benchmark.__main__ import main


def test_it_times_the_visits_of_those_who_are_enrolled(shared, capsys, monkeypatch):
    """Two people are. Six of their clips are from the day of enrolment, and four are not."""
    monkeypatch.setattr(visits, "ROUNDS", 1)
    assert main(["--faces", str(shared / "faces"), "--sizes", "2", "--parts", "visits"]) == 0
    said = capsys.readouterr().out
    assert "embedded, 2 people: 6 of 44 visits recognised, 6 in the fewest frames" in said
    times = [float(each) for each in re.findall(r"([\d.]+) ms, .* n = 6$", said, re.M)]
    assert len(times) == 3
    assert 0 < times[0] < times[1]  # without decoding, and with it


@pytest.mark.slow
def test_every_whole_visit_opens_the_door(shared, capsys, monkeypatch):
    monkeypatch.setattr(whole_visits, "RATES", [10])
    inputs = ["--faces", str(shared / "faces"), "--models", str(shared / "models")]
    assert main([*inputs, "--sizes", "8", "--parts", "whole_visits"]) == 0
    opened = re.findall(r"(\d+) of (\d+) visits opened", capsys.readouterr().out)
    assert opened == [("7", "7"), ("6", "6"), ("13", "13")]


def test_the_networks_cannot_be_timed_without_their_files(shared, capsys):
    assert main(["--faces", str(shared / "faces"), "--setups", "networks"]) == 2
    assert "needs --models" in capsys.readouterr().err
