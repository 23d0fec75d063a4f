import pytest

from edge.hardware.board import ask_for_reboot, power_fault


@pytest.fixture(autouse=True)
def _board(tmp_path, monkeypatch):
    monkeypatch.setenv("FOVEAGATE_ROOT", str(tmp_path))


def test_under_voltage_is_the_supplys_alarm_alone(tmp_path):
    assert power_fault() is None
    for number, name in enumerate(["another_chip", "rpi_volt"]):
        (sensor := tmp_path / f"sys/class/hwmon/hwmon{number}").mkdir(parents=True)
        (sensor / "name").write_text(f"{name}\n")
        (sensor / "in0_lcrit_alarm").write_text(f"{1 - number}\n")
    assert power_fault() is None
    (sensor / "in0_lcrit_alarm").write_text("1\n")
    assert "under-voltage" in power_fault()


@pytest.mark.parametrize(("uptime", "asked"), [(3500, False), (3700, True)])
def test_a_reboot_is_asked_for_at_most_once_an_hour(root, tmp_path, monkeypatch, uptime, asked):
    (tmp_path / "run/foveagate").mkdir(parents=True)
    monkeypatch.setattr("time.monotonic", lambda: uptime)
    ask_for_reboot()
    watched = (root / "systemd/foveagate-reboot.path").read_text().split("PathExists=/")[1]
    assert (tmp_path / watched.split()[0]).exists() == asked
