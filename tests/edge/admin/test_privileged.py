import pytest

from edge.admin.system.privileged import Privileged, State
from edge.config import parse_config
from edge.errors import HardwareError, NotInstalledError, UsageError
from edge.hardware.cameras import camera_frames
from edge.hardware.locks import lock_of

KEYPAD = "[keypad]\nusb = true\n"


@pytest.fixture
def config(tmp_path):
    (path := tmp_path / "door.toml").write_text(KEYPAD)
    return path


def test_without_an_installation_the_file_is_saved_and_the_rest_is_refused(config):
    root = Privileged(config)
    secret = root.secret_file("mqtt.password_file")
    text = f"{KEYPAD}[mqtt]\npassword_file = '{secret}'\n"
    with pytest.raises(UsageError, match="give it again"):
        root.apply(text)
    assert root.apply(text, {"mqtt.password_file": "sesame"}).state == State.SAVED
    assert (config.read_text(), secret.read_text(), root.outcome()) == (text, "sesame", None)
    assert secret.stat().st_mode & 0o777 == 0o600
    with pytest.raises(NotInstalledError):
        root.reboot()


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ("mqtt.password_file = '/var/lib/foveagate/tls.pem'", "mqtt.password_file"),
        ("mqtt.password_file = '{folder}/reader.key'", "mqtt.password_file"),
        ("camera = {{kind = 'recording', path = '/home'}}", "camera.path"),
        ("camera.device = '/dev/v4l/by-id/../../../etc/film.avi'", "camera.device"),
        ("camera.tuning = '/etc/other.json'", "camera.tuning"),
        ("reader = {{kind = 'usb', device = '/dev/input/event3'}}", "reader.device"),
        ("backup.folder = '/media/../var/lib/foveagate'", "backup.folder"),
        ("lock.active_high = false", "lock.pin"),
        ("lock.pin = 5", "lock.pin"),
        ("lock.pin = 22\noutputs.led = 17", "lock.pin"),
        ("lock.kind = 'none'\ninputs.bell = 17", "lock.pin"),
    ],
)
def test_a_change_may_not_reach_another_file_or_switch_the_relay(config, change, field):
    with pytest.raises(UsageError) as refusal:
        Privileged(config).apply(f"{change.format(folder=config.parent)}\n{KEYPAD}")
    assert (refusal.value.field, config.read_text()) == (field, KEYPAD)


def test_what_root_has_put_in_the_file_stays_but_its_polarity_cannot_be_turned(config):
    own = f"mqtt.password_file = '/srv/mine'\nlock.active_high = false\n{KEYPAD}"
    config.write_text(own)
    Privileged(config).apply(f"door.unlock_seconds = 3\n{own}")
    with pytest.raises(UsageError, match="other polarity"):
        Privileged(config).apply(KEYPAD)
    Privileged(config).apply(f"lock.pin = 5\n{own}")
    assert "lock.pin = 5" in config.read_text()


def test_parts_that_have_yet_to_be_chosen_are_faults():
    config = parse_config("camera.kind = 'none'\nlock.kind = 'none'", "")
    with pytest.raises(HardwareError, match="no lock has been chosen"):
        lock_of(config).pulse(1, 0)
    with pytest.raises(HardwareError, match="no camera has been chosen"):
        next(camera_frames(config.camera))
