import re

from tools.benchmark import visits
from tools.benchmark.__main__ import main


def test_it_times_visits_without_the_peers(shared, capsys, monkeypatch):
    monkeypatch.setattr(visits, "ROUNDS", 1)
    assert main(["--faces", str(shared / "faces"), "--sizes", "2", "--parts", "visits"]) == 0
    said = capsys.readouterr().out
    [recognised] = re.findall(r"embedded, 2 people: (\d+) of 44 visits recognised", said)
    assert int(recognised) > 0
    assert re.search(rf"a visit's CPU time .* n = {recognised}$", said, re.M)
