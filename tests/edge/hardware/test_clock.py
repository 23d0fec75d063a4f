import os
import time

import pytest

from edge.config import ClockConfig
from edge.hardware.clock import Clock


@pytest.fixture
def board(tmp_path, monkeypatch):
    monkeypatch.setenv("FOVEAGATE_ROOT", str(tmp_path))
    for folder in "run", "sys/class/rtc/rtc0", "bin":
        (tmp_path / folder).mkdir(parents=True)
    return tmp_path


@pytest.mark.parametrize(
    ("source", "lag", "trusted"),
    [("rtc", 0, True), ("rtc", 10**6, False), ("rtc", None, False), ("network", 0, False)],
)
def test_a_battery_clock_counts_if_it_is_declared_and_has_kept_time(board, source, lag, trusted):
    if lag is not None:
        (board / "sys/class/rtc/rtc0/since_epoch").write_text(f"{time.time() - lag:.0f}\n")
    assert (Clock(ClockConfig(source=source))() is not None) == trusted


@pytest.mark.parametrize("source", ["rtc", "system"])
def test_a_clock_that_has_gone_back_to_2000_is_not_trusted(board, monkeypatch, source):
    (board / "sys/class/rtc/rtc0/since_epoch").write_text("946684900\n")
    monkeypatch.setattr("time.time", lambda: 946684900)
    assert Clock(ClockConfig(source=source))() is None


@pytest.mark.parametrize(("saved_ago", "trusted"), [(86400, True), (-86400, False)])
def test_a_battery_clock_behind_the_saved_time_is_not_trusted(board, saved_ago, trusted):
    (board / "sys/class/rtc/rtc0/since_epoch").write_text(f"{time.time():.0f}\n")
    (saved := board / "var/lib/systemd/timesync/clock").parent.mkdir(parents=True)
    saved.touch()
    os.utime(saved, (0, time.time() - saved_ago))
    assert (Clock(ClockConfig(source="rtc"))() is not None) == trusted


def test_setting_it_by_hand(board, foveagate, store, monkeypatch):
    (board / "bin/timedatectl").write_text(f'#!/bin/sh\necho "$@" >> {board}/calls; echo yes')
    (board / "bin/timedatectl").chmod(0o755)
    monkeypatch.setenv("PATH", f"{board}/bin{os.pathsep}{os.environ['PATH']}")
    assert foveagate("clock", "set", "2999-01-01").status == 2
    assert "nothing has set it" in foveagate("clock").out
    assert "did not keep" in foveagate("clock", "set", "2020-09-13", "14:26:40+02:00").err
    calls = (board / "calls").read_text().splitlines()[1:]
    assert calls == ["set-ntp false", "set-time @1600000000", "set-ntp true"]
    assert "nothing has set it" in foveagate("clock").out
    assert "set by hand" in foveagate("clock", "set", "now").out
    assert [row["action"] for row in foveagate("audit", "--json").records].count("clock_set") == 1
