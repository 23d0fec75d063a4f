import codecs

import pytest

from edge.config import Config, parse_config, read_config
from edge.config.about import About
from edge.config.editing import edit_config
from edge.config.keys import KEYS, as_typed
from edge.errors import UsageError
from tools.sample_config import SAMPLE, sample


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
        ('[lock]\nkind = "shelly"', "lock.host: it must be set"),
        ('[lock]\nhost = "192.0.2.7"', "lock.host: it goes only with"),
        ('[lock]\nkind = "shelly"\nhost = "admin:secret@192.0.2.7"', "lock.host: write an address"),
        ('[lock]\nkind = "mqtt"', "lock.topic: it must be set"),
        ('[lock]\nkind = "mqtt"\ntopic = "doors/#"', "lock.topic: write one topic"),
        ('[camera]\nkind = "recording"', "camera.path: it must be set"),
        ('[camera]\nkind = "rtsp"', "camera.url: it must be set"),
        ('[camera]\nkind = "rtsp"\nurl = "http://192.0.2.7/video"', "camera.url: write the"),
        ('[camera]\nkind = "rtsp"\nurl = "rtsp://192.0.2.7"\npassword_file = "a"', "user's name"),
        ("[camera]\nregion = [0.3, 0.1, 0.7, 0.6]", "camera.region: .*percentages"),
        ("[camera]\nregion = [30, 10, 70, 60]", "camera.region: it goes only with"),
        ('[camera]\npath = "a.mp4"', "camera.path: it goes only with"),
        ("[inputs]\nexit_button = 17", "GPIO 17 is given to both the lock and exit_button"),
        ('[clock]\nzone = "../etc"', "clock.zone: not a time zone"),
        ('[door]\nface_alone_hours = "soon"', "door.face_alone_hours: .*write hours like"),
        (
            '[door]\npolicy = "cmqe"\nface_alone_hours = "08:00-09:00"',
            "door.face_alone_hours: it goes only",
        ),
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


def test_the_sample_is_made_from_the_model():
    assert SAMPLE.read_text("utf-8") == sample(), "run python -m tools.sample_config"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")],
)
def test_an_edit_keeps_comments_encoding_and_line_ends(mark, encoding, end):
    def saved(text):
        return mark + text.replace("\n", end).encode(encoding)

    before = "# Tür\n[lock]\npin = 22  # red wire\n\n[inputs]\nbell = 16\n"
    changes = {"lock.pin": 23, "lock.active_high": False, "inputs.bell": None, "outputs.led": None}
    after = "# Tür\n[lock]\npin = 23  # red wire\nactive_high = false\n\n[inputs]\n"
    assert edit_config(saved(before), changes) == saved(after)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "web.port = 9000",
        "web = { port = 9000 }",
        "[web]\nport = 9000",
        "[web.notice]\nen = 'Hi'\n[lock]\n[web]\nport = 9000",
        "[web]\nnotice.en = 'Hi'\nport = 9000",
    ],
)
def test_an_edit_works_however_the_file_is_laid_out(text):
    notice = {"en": 'Say "hello"\n[lock]'}
    changes = {"web.notice": notice, "web.lan": True, "door.learn": False}
    config = parse_config(edit_config(text.encode(), changes).decode(), "")
    assert (config.web.notice, config.web.lan, config.door.learn) == (notice, True, False)
    assert config.web.port == (9000 if text else 8080)


@pytest.mark.parametrize(
    ("text", "changes", "message"),
    [
        ("", {"lock.pin": 99}, "c.toml: lock.pin"),
        ("", {"lock.pins": 9}, "lock.pins: unknown key"),
        ("[lock", {"lock.pin": 9}, "c.toml: not valid TOML"),
        ("lock = 3", {"lock.pin": 9}, "c.toml: lock"),
        ("", {"mqtt.host": "a" * 70_000}, "larger than"),
    ],
)
def test_an_edit_is_checked(text, changes, message):
    with pytest.raises(UsageError, match=message):
        edit_config(text.encode(), changes, "c.toml")


def test_every_key_is_described_and_can_be_typed_as_it_is_shown():
    for key in KEYS.values():
        assert key.about.label and key.about.text.endswith(".")
        assert key.default is not None or key.about.example or key.about.file
        for value in key.default, key.about.example, *key.about.choices:
            assert value is None or key.parse(as_typed(value)) == value


@pytest.mark.parametrize(
    ("name", "weak", "strong"),
    [
        ("door.policy", ["face+pin", "card"], "face+pin"),
        ("door.security", "standard", "strict"),
        ("door.face_alone_hours", "Mon 08:00-09:00", None),
        ("door.unlock_seconds", 6, 5),
        ("door.least_face_share", 0.15, 0.2),
        ("mqtt.tls", False, True),
        ("mqtt.unlock", True, False),
        ("web.names", ["door.example"], []),
    ],
)
def test_a_key_knows_which_way_weakens_the_door(name, weak, strong):
    weak, strong = (parse_config(edit_config(b"", {name: v}).decode(), "") for v in (weak, strong))
    assert (KEYS[name].weakens(strong, weak), KEYS[name].weakens(weak, strong)) == (True, False)


def test_any_change_weakens_a_key_that_does_not_say():
    rule = About("New", "It is new.").weakens
    assert (rule.by(1, 2), rule.by(2, 1), rule.by(1, 1)) == (True, True, False)
