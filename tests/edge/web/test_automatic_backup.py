import time
from unittest.mock import Mock

import pytest
from browsing import PASSWORD
from rig import wait_for

from edge.admin.system import diagnostics, stick_backups
from edge.config import Config
from edge.errors import FoveagateError
from edge.formats import automatic_backup
from edge.formats.automatic_backup import BackupWriter
from edge.formats.backup import read_backup
from edge.hardware import sticks

SECRET = "a long passphrase"


@pytest.fixture
def stick(tmp_path, monkeypatch):
    """The folder at which a stick would be mounted."""
    monkeypatch.setenv("FOVEAGATE_ROOT", str(tmp_path / "root"))
    return tmp_path / "root/media/foveagate"


def set_passphrase(manager, **more):
    form = {"passphrase": SECRET, "again": SECRET, "own_password": PASSWORD}
    return manager.post("/backup/passphrase", **form, **more).json


def test_they_begin_with_a_stick_and_a_passphrase_and_no_restart(rig, manager, stick, foveagate):
    def health():
        return diagnostics.of_backup(rig.state, Config())[0]

    rig.configure()
    rig.run()
    assert (health().warns, "no backup yet" in manager.get("/admin").text) == (True, True)
    assert ("backup" in rig.faults(), rig.events()) == (False, [])
    assert set_passphrase(manager, back="//elsewhere.example") == {"next": "/admin/backup"}
    assert "is the stick in" in wait_for(lambda: rig.faults().get("backup"))
    stick.mkdir(parents=True)
    wait_for(lambda: not health().warns and "backup" not in rig.faults())
    assert "was read back whole" in manager.get("/admin/backup").text
    assert "the last was made at" in foveagate("backup", "--status").out

    [file] = stick.iterdir()
    assert file.name in manager.get("/admin/backup").text
    assert manager.post("/restore/stick", file="../x.backup", passphrase=SECRET).status_code == 400
    assert "wrong" in manager.post("/restore/stick", file=file.name, passphrase="x").json["error"]
    opened = manager.post("/restore/stick", file=file.name, passphrase=SECRET)
    assert opened.json == {"next": "/admin/restore"}


def test_the_status_is_true_and_a_bad_copy_replaces_no_good_one(
    manager, store, stick, foveagate, tmp_path, monkeypatch
):
    def status():
        return stick_backups.status(store, Config())

    (config := tmp_path / "door.toml").write_text("")
    writer = BackupWriter(stick, config)
    stick.mkdir(parents=True)
    set_passphrase(manager)
    assert (status().made, status().is_current) == (None, False)
    writer.update(store)
    assert status().is_current
    config.write_text("[lock]\npin = 22\n")
    writer.update(store)
    [file] = stick.iterdir()
    with file.open("rb") as opened:
        assert read_backup(opened, "", SECRET).cover.config == config.read_text()

    def fading(written, read_back=automatic_backup._read_back):
        written.seek(100)
        written.write(bytes(8))
        return read_back(written)

    good, made = file.read_bytes(), status().made
    foveagate("suspend", "ann")
    assert not status().is_current
    monkeypatch.setattr(automatic_backup, "_read_back", fading)
    with pytest.raises(FoveagateError, match="replace the stick"):
        writer.update(store)
    assert ([*stick.iterdir()], file.read_bytes(), status().made) == ([file], good, made)
    assert "replace the stick" in manager.get("/admin").text


def test_a_large_backup_gathers_changes_unless_it_is_missing(
    manager, store, stick, foveagate, monkeypatch
):
    def is_current_after_update():
        writer.update(store)
        return stick_backups.status(store, Config()).is_current

    monkeypatch.setattr(automatic_backup, "BYTES_A_SECOND", 1)
    writer = BackupWriter(stick, None)
    stick.mkdir(parents=True)
    set_passphrase(manager)
    assert is_current_after_update()
    foveagate("suspend", "ann")
    assert not is_current_after_update()
    next(stick.iterdir()).unlink()  # as on another stick
    assert is_current_after_update()
    foveagate("suspend", "bob")
    later = time.monotonic() + writer.rest + 1
    monkeypatch.setattr(automatic_backup, "time", Mock(monotonic=lambda: later, time=time.time))
    assert is_current_after_update()


def test_a_new_stick_is_offered_and_then_chosen(manager, monkeypatch, foveagate):
    class Root:
        is_installed, adopt_stick = True, (adopted := []).append

    new = sticks.Stick("/dev/sdb1", "12AB-34CD", "", "exfat", "Maker <Tiny>")
    monkeypatch.setattr(sticks, "plugged_in", lambda: [new, new._replace(filesystem="ntfs")])
    for module in "web.backup", "admin.system.privileged":
        monkeypatch.setattr(f"edge.{module}.Privileged", lambda path: Root)
    page = manager.get("/admin/backup").text
    assert (page.count("Use this stick"), page.count("Format it as exFAT")) == (1, 1)
    assert "--stick 12AB-34CD" in foveagate("backup", "--status").out
    assert Root.adopted == []
    manager.post("/backup/stick", stick=new.uuid)
    foveagate("backup", "--stick", new.uuid)
    assert Root.adopted == [new.uuid] * 2
