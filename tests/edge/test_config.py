import pytest

from edge.config import Config, parse_config, read_config
from edge.errors import UsageError


def test_the_sample_holds_the_defaults(root):
    assert read_config(root / "firmware_config/foveagate.toml") == Config()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[door]\nunlock_secs = 3", "door.unlock_secs: unknown key"),
        ("[doors]", "doors: unknown key"),
        ("[door]\nunlock_seconds = 300", "door.unlock_seconds: .* 30"),
        ("[door]\nunlock_seconds = nan", "door.unlock_seconds"),
        ("[door]\nunlock_seconds = true", "door.unlock_seconds"),
        ('[door]\npolicy = "open"', "door.policy: .*cmqe"),
        ('[lock]\nactive_high = "no"', "lock.active_high"),
        ("[lock]\npin = 40", "lock.pin"),
        ('[lock]\nkind = "shelly"', "lock: host and"),
        ('[lock]\nhost = "192.0.2.7"', "lock: host and"),
        ('[lock]\nkind = "shelly"\nhost = "admin:secret@192.0.2.7"', "lock.host: write an address"),
        ('[lock]\nkind = "mqtt"', "lock: topic and"),
        ('[lock]\nkind = "mqtt"\ntopic = "doors/#"', "lock.topic: write one topic"),
        ('[camera]\nkind = "recording"', "camera: .*path"),
        ('[camera]\nkind = "rtsp"', "camera: url and"),
        ('[camera]\nkind = "rtsp"\nurl = "http://192.0.2.7/video"', "camera.url: write the"),
        ('[camera]\nkind = "rtsp"\nurl = "rtsp://192.0.2.7"\npassword_file = "a"', "user's name"),
        ("[camera]\nregion = [0.3, 0.1, 0.7, 0.6]", "camera.region: .*percentages"),
        ("[camera]\nregion = [30, 10, 70, 60]", "region goes with"),
        ('[camera]\npath = "a.mp4"', "camera: .*path"),
        ("[inputs]\nexit_button = 17", "GPIO 17 is given to both the lock and exit_button"),
        ('[clock]\nzone = "../etc"', "clock.zone: not a time zone"),
        ('[door]\nface_alone_hours = "soon"', "door.face_alone_hours: .*write hours like"),
        ('[door]\npolicy = "cmqe"\nface_alone_hours = "08:00-09:00"', "goes with"),
        pytest.param("#" * 100_000, "larger than", id="large"),
        ("[door\n", "line 1"),
    ],
)
def test_a_fault_names_its_key(tmp_path, text, message):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        read_config(tmp_path / "c.toml")


@pytest.mark.parametrize(
    "url", ["door:s3cret@192.0.2.7/main", "door:s3cret/#@192.0.2.7", "192.0.2.7/?password=s3cret"]
)
def test_a_password_in_the_cameras_address_is_refused_and_not_repeated(url):
    with pytest.raises(UsageError, match="set password_file") as refusal:
        parse_config(f'[camera]\nkind = "rtsp"\nurl = "rtsp://{url}"', "door.toml")
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "c.toml").write_bytes("[lock]\r\npin = 22\r\n".encode(encoding))
    assert read_config(tmp_path / "c.toml").lock.pin == 22


@pytest.mark.parametrize("policy", ["face", "card+face"])
def test_a_camera_that_loses_its_colour_at_night_needs_a_keypad(policy):
    text = f'[door]\npolicy = "{policy}"\n[camera]\nnoir = true\n[keypad]\nusb = false\n'
    config = parse_config(text + 'screen = false\n[reader]\nkind = "wiegand"', "door.toml")
    with pytest.raises(UsageError, match="noir needs a keypad"):
        config.require_inputs()
