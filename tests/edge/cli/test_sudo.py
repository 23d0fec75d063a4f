"""A command that root runs in the state folder of the door's user."""

import os

import pytest

DOOR = 65534


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_it_hands_back_what_it_has_made_and_touches_nothing_else(foveagate, state, monkeypatch):
    (state / "broker").mkdir(parents=True)
    (state / "broker/passwords").touch()
    for path in state, *state.rglob("*"):
        os.chown(path, DOOR, DOOR)
    given, chown = [], os.chown
    monkeypatch.setattr("os.chown", lambda *how, **at: (given.append(how[0]), chown(*how, **at)))
    assert foveagate("add", "Ann").status == 0
    assert {path.stat().st_uid for path in state.rglob("*")} == {DOOR}
    assert "foveagate.db" in given and "passwords" not in given
