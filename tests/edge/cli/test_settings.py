from contextlib import closing
from functools import partial

import pytest
from backups import SECRET
from root_helper import RootHelper

from edge.admin.actors import full_admin
from edge.admin.backup import saving
from edge.admin.system.privileged import State
from edge.config import read_config

TEXT = "[keypad]\r\nusb = true  # by the porch\r\n"


@pytest.fixture
def config(tmp_path):
    (path := tmp_path / "door.toml").write_bytes(TEXT.encode("utf-16"))
    return path


@pytest.fixture
def settings(foveagate, config):
    return partial(foveagate, "--config", config, "settings")


def test_settings_are_set_listed_and_unset(settings, foveagate, config):
    change = "set", "door.policy", "face+pin,card", "reader.kind", "wiegand"
    assert "can weaken" in settings(*change, "--dry-run").out
    assert config.read_bytes() == TEXT.encode("utf-16")
    assert "Restart" in settings(*change).err
    assert config.read_bytes().startswith(TEXT.encode("utf-16"))
    values = {each["key"]: each["value"] for each in settings("--json").records}
    assert (values["door.policy"], values["reader.d0"]) == (["face+pin", "card"], 20)
    assert "reader.kind from none to wiegand" in foveagate("audit").out
    assert settings(*change).out == "Nothing changes.\n"
    settings("set", "inputs.bell", "16")
    assert settings("set", "inputs.bell", "").out.startswith("inputs.bell from 16 to not set")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("policy cmqe", "did you mean door.policy"),
        ("door.policy", "a value after each key"),
        ("door.learn maybe", "true or false"),
        ("door.unlock_seconds -1", "door.unlock_seconds"),
        ("lock.host 192.0.2.7", 'does not apply while lock.kind is "kernel"'),
        ("lock.kind shely lock.host 192.0.2.7", "lock.kind"),
        ("mqtt.password_file s3cret", "or - to type it"),
    ],
)
def test_a_mistake_changes_nothing(settings, config, line, message):
    done = settings("set", *line.split())
    assert (done.status, message in done.err, "s3cret" in done.err) == (2, True, False)
    assert config.read_bytes() == TEXT.encode("utf-16")


def test_a_password_comes_from_standard_input(settings, config, typing):
    typing("s3cret\n")
    done = settings(
        "set", "lock.kind", "shelly", "lock.host", "192.0.2.7", "lock.password_file", "-"
    )
    assert read_config(config).lock.password_file.read_text() == "s3cret"
    assert "s3cret" not in done.out + settings().out
    assert "give lock.password_file again" in settings("set", "lock.host", "192.0.2.8").err


def test_a_change_that_is_taken_back_fails(foveagate, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("FOVEAGATE_ROOT", str(root := tmp_path_factory.mktemp("r")))
    with closing(RootHelper(root, TEXT)) as helper:
        helper.state = State.TAKEN_BACK
        done = foveagate("--config", helper.config, "settings", "set", "camera.kind", "usb")
    assert (done.status, "the camera is not there" in done.err) == (1, True)
    assert "Settings taken back: the camera" in foveagate("audit").out


def test_a_restore_takes_the_settings_that_are_asked_for(
    foveagate, store, state, config, typing, tmp_path
):
    theirs = f'{TEXT}[reader]\nkind = "wiegand"\n[web]\nlan = true\n[lock]\npin = 5\n'
    file = tmp_path / "b"
    file.write_bytes(b"".join(saving.download(state, full_admin("a test"), theirs, SECRET)))

    def restore(*flags):
        typing(SECRET)
        return foveagate("--state", tmp_path / "new", "--config", config, "restore", file, *flags)

    done = restore()  # whose lock this door cannot take
    assert (done.status, "Restored" in done.out, "GPIO 5" in done.err) == (1, True, True)
    assert restore("--settings", "keypad").status == 0
    assert (read_config(config).reader.kind, read_config(config).web.lan) == ("wiegand", False)
