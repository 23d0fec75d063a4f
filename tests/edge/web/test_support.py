import io
import zipfile

import pytest
from browsing import PASSWORD

from edge import __version__
from edge.admin.actors import full_admin
from edge.admin.people import accounts, cards
from edge.admin.system import logins, privileged
from edge.store.events import Event

CONFIG = """
[camera]
kind = "rtsp"
url = "rtsp://Quillon@192.168.7.7/Zebedee"
password_file = "{folder}/Xanthe-camera"
[keypad]
usb = true
[web]
names = ["Yolanda.example"]
notice = "Ask Wilhelmina"
language = ["de", "en"]
[mqtt]
host = "Vesper.example"
username = "Ulysses"
password_file = "{folder}/broker"
name = "Tobiah's door"
"""


def unpacked(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.fixture
def private(site, store, foveagate, tmp_path, monkeypatch):
    """Gives all that is private at a door, each piece of which has got into every log."""
    me = full_admin("Octavia")
    site.config_path = tmp_path / "door.toml"
    site.config_path.write_text(CONFIG.format(folder=tmp_path))
    (tmp_path / "Xanthe-camera").write_text("cam3ra-s3cret")
    (tmp_path / "broker").write_text("correct horse battery")
    token = accounts.find(store, "ann").person.token
    accounts.rename(store, me, token, "Grace Lock")
    cards.assign(store, me, token, "987654321")
    logins.add(store, me, "Rosalind", "Rosalind's password")
    hook = foveagate("webhook", "Sigmund", "http://127.0.0.1:9/Peregrine", "--json")
    found = [
        *["Quillon", "192.168.7.7", "Zebedee", "Xanthe", "Yolanda", "Wilhelmina", "Vesper"],
        *["Ulysses", "Tobiah", "cam3ra-s3cret", "horse", "Grace", "bob", "987654321", "Octavia"],
        *["Rosalind", "Sigmund", "Peregrine", "Nathaniel", "李小龍", "manager", PASSWORD, token],
        accounts.new_pin(store, me, token, False, None).pin,
        hook.records[0]["secret"],
        foveagate("token", "Nathaniel", "--scope", "door", "--json").records[0]["token"],
    ]
    said = [f"camera: {each}; is the stick in, with room on it?" for each in found]
    store.events.add([Event(1e9, True, "fault", token, 1, "Octavia", text) for text in said], 999)
    store.events.add([Event(1e9, True, "Peregrine")], 999)
    health = site.admin("health") | {"faults": {"camera": " ".join(said)}}
    site.admin = lambda verb: health
    lines = [f"2027-01-02T10:00:00+0000 foveagate[71]: {text}" for text in said]
    lines += ["2027-01-02T10:00:00+0000 foveagate[71]: systemd[1]: Grace"]
    lines += [*said, '  File "/home/Grace/edge/door/api.py", line 12, in unlock']
    lines += ["2027-01-02T10:00:01+0000 systemd[1]: foveagate.service: Watchdog timeout"]
    monkeypatch.setattr(privileged.Privileged, "journal", lambda self: "\n".join(lines))
    return found


def test_it_has_what_helps_and_nothing_private(private, manager, site, foveagate, tmp_path):
    file = tmp_path / "support.zip"
    assert foveagate("--config", site.config_path, "support", file).status == 0
    for data in file.read_bytes(), manager.get("/admin/support.zip").data:
        files = unpacked(data)
        everything = "\n".join(text for name, text in files.items() if name != "system.txt")
        assert [each for each in private if each.lower() in everything.lower()] == []
        assert all(name.endswith(".txt") for name in files)
    expected = {
        "system": [f"Foveagate {__version__}", "numpy"],
        "settings": ["camera.kind = rtsp", "camera.url = (set)", "[de, en]", "[face+pin]"],
        "health": ["FAULT camera", "GB free", "there is no backup yet"],
        "store": ["people: 3", "admins: 2"],
        "events": ["fault camera [...] is the stick in, with room on it?"],
        "audit": ["card_assigned", "support_exported"],
        "journal": ["[71] camera [...] is the", "at edge/door/api.py:12", "Watchdog timeout"],
    }
    for name, texts in expected.items():
        assert [text for text in texts if text not in files[f"{name}.txt"]] == []


def test_it_is_made_at_a_broken_door_and_overwrites_nothing(store, state, foveagate, tmp_path):
    store.close()
    (state / "foveagate.db").write_bytes(b"rubbish" * 999)
    (config := tmp_path / "door.toml").write_text('[mqtt]\npassword = "Quillon"')
    file = tmp_path / "support.zip"
    assert foveagate("--config", config, "support", file).status == 0
    files = unpacked(file.read_bytes())
    assert ("unknown key" in files["settings.txt"], "Quillon" in str(files)) == (True, False)
    assert "could not be read" in files["events.txt"]
    assert foveagate("support", config).status == 2


def test_the_version_is_shown(manager, foveagate):
    pages = [manager.get(address).text for address in ("/admin", "/admin/more", "/admin/doors")]
    assert all(__version__ in text for text in [*pages, foveagate("doctor", "--offline").out])
