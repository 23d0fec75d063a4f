"""The console's client talks to root's real responder, in a scratch root."""

import fcntl
import itertools
import os
import re
import shutil
import socket
import tempfile
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import pytest

from edge.admin.system import privileged
from edge.admin.system.privileged import Privileged, State
from edge.errors import FoveagateError, UsageError

CONFIG, BOOT = "etc/foveagate/foveagate.toml", "boot/firmware/config.txt"
SECRET = "etc/foveagate/mqtt-password"
BROKER = f"mqtt = {{host = '192.0.2.5', password_file = '/{SECRET}'}}\n"
KEYPAD = "keypad.usb = true\n"
RUNNING = ["foveagate", "foveagate-web"]


class Root:
    """Stands where systemd does, between a connection and the responder's process."""

    def __init__(self, door):
        self.door, self.client = door, Privileged(door / CONFIG)

    @contextmanager
    def answering(self, cut_at=None):
        self.door.put("fake/log", "")
        with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as listener:
            listener.bind(f"{folder}/socket")  # the scratch root's own path is too long for one
            listener.listen()
            setup = self.door.version() / "setup"
            self.door.begin("firmware_config.responder", [], setup, cut_at, f"{folder}/socket")
            self.connection = listener.accept()[0]
        try:
            yield self.client
        finally:
            self.connection.close()
            self.done = self.door.end()
            assert self.done.stderr == ""

    def apply(self, text, secrets=None):
        with self.answering() as client:
            return client.apply(KEYPAD + text, secrets or {}, wait=True)

    def reboot(self):
        self.door.reboot()
        for refusing in (self.door / "fake").glob("refused-by-*"):
            if refusing.read_text() in self.door.text(CONFIG):
                (self.door / "fake/active" / refusing.name.removeprefix("refused-by-")).unlink()
        self.door.put("fake/log", "")
        if (self.door / "var/lib/foveagate-root/before.json").exists():
            self.door.begin("firmware_config.responder", ["settle"], self.door.version() / "setup")
            assert self.door.end().returncode == 0

    def files(self):
        """Leaves out the drafts that a power cut may leave, which nothing reads."""
        files = self.door.files().items()
        return {path: data for path, data in files if re.match(r"(etc|boot)/(?!.*\.new$)", path)}


@pytest.fixture
def root(door, monkeypatch):
    monkeypatch.setenv("FOVEAGATE_ROOT", str(door.root))
    root = Root(door)
    monkeypatch.setattr(privileged, "_connect", lambda: root.connection)
    return root


def restarted(door):
    return [line.split()[2] for line in door.log.splitlines() if " restart " in line]


def test_a_secret_comes_and_goes_with_its_setting_and_the_console_restarts_last(root, door):
    assert root.apply(BROKER, {"mqtt.password_file": "sesame"}).state == State.APPLIED
    assert (door.text(SECRET), (door / SECRET).stat().st_mode & 0o777) == ("sesame", 0o640)
    assert restarted(door) == [f"foveagate{each}.service" for each in ("", "-bridge", "-web")]
    assert "sesame" not in root.done.stdout  # which is the journal
    root.apply("")
    assert not (door / SECRET).exists()
    assert not (door / "var/lib/foveagate-root/before.json").exists()


def test_a_door_becomes_a_primary_offline_and_other_changes_leave_its_broker_alone(root, door):
    door.put("fake/failing", "apt-get")
    root.apply("mqtt.broker = true")
    assert {"foveagate-bridge", "foveagate-broker"} < set(door.active)
    root.apply("mqtt.broker = true\nweb.language = 'de'")
    assert "foveagate-broker.service" not in restarted(door)


@pytest.mark.parametrize(("unit", "who"), [("foveagate", "door"), ("foveagate-web", "console")])
def test_a_change_with_which_something_cannot_start_is_taken_back(root, door, unit, who):
    root.apply(BROKER, {"mqtt.password_file": "old"})
    before = root.files()
    door.put(f"fake/refused-by-{unit}.service", "9000")
    door.put("fake/journal", "port 9000 is in use\n" * 2)
    change = f"{BROKER}web.port = 9000\nlock = {{kind = 'shelly', host = '192.0.2.7'}}"
    outcome = root.apply(change, {"mqtt.password_file": "new"})
    assert outcome.state == State.TAKEN_BACK
    assert outcome.reason == f"The {who} did not start with it. port 9000 is in use"
    assert (root.files(), set(RUNNING) <= set(door.active)) == (before, True)


def test_other_wiring_waits_for_a_reboot_while_the_door_goes_on(root, door):
    assert root.apply("lock.kind = 'gpio'").state == State.WAITS_FOR_REBOOT
    assert (door.active, restarted(door)) == (RUNNING, ["foveagate-web.service"])
    root.reboot()
    assert (root.client.outcome().state, door.log) == (State.APPLIED, "")


def test_what_fails_only_after_the_reboot_is_taken_back_with_another(root, door):
    before = root.files()
    door.put("fake/refused-by-foveagate.service", "'gpio'")
    root.apply("lock.kind = 'gpio'")
    assert root.apply("lock.kind = 'gpio'\nweb.bell = true").state == State.WAITS_FOR_REBOOT
    root.reboot()
    assert (root.client.outcome().state, root.files()) == (State.TAKEN_BACK, before)
    assert door.log.endswith("systemctl --no-block reboot\n")
    root.reboot()
    assert (door.active, door.log) == (RUNNING, "")


def test_the_installers_word_is_never_taken_back(root, door):
    root.apply("lock.pin = 22")
    door.do("install", "--relay-pin", 23)
    assert (root.client.outcome(), (door / "var/lib/foveagate-root").exists()) == (None, False)


def test_a_power_cut_at_any_point_leaves_the_whole_change_or_none(root, door, tmp_path):
    change, secrets = f"{KEYPAD}{BROKER}lock.pin = 22", {"mqtt.password_file": "sesame"}
    start, before = shutil.copytree(door.root, tmp_path / "start", symlinks=True), root.files()
    for cut_at in itertools.count(1, 2):
        with root.answering(cut_at) as client, suppress(FoveagateError):
            client.apply(change, secrets, wait=True)
        if root.done.returncode != 9:
            break
        root.reboot()
        outcome = root.client.outcome()
        assert (root.files(), outcome and outcome.state) in [
            (before, None),
            (before, State.TAKEN_BACK),
        ]
        shutil.rmtree(door.root)
        shutil.copytree(start, door.root, symlinks=True)
    assert (cut_at > 15, door.text(CONFIG)) == (True, change)


def test_root_checks_each_request_itself(root, door):
    before = door.files()
    for text, cause in {
        "mqtt.password_file = '/var/lib/foveagate/tls.pem'": "can only be set to",
        "lock.active_high = false": "can switch this relay on",
        "lock.pin = 99": "lock.pin",
        BROKER: "give it again",
    }.items():
        with pytest.raises(UsageError, match=cause):
            root.apply(text)
    with pytest.raises(UsageError, match="does not name its file"):
        root.apply("", {"../passwd": "x"})
    with pytest.raises(UsageError, match="cannot be 1999"), root.answering() as client:
        client.set_clock(datetime(1999, 1, 1, tzinfo=UTC))
    with root.answering(), root.connection.makefile("rb") as answer:
        root.connection.sendall(b'{"verb": "reboot", "path": "/"}\n')
        assert b"not one of the requests" in answer.readline()
    folder = os.open(door / "opt", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    with pytest.raises(UsageError, match="already running"):
        root.apply("")
    os.close(folder)
    assert door.files() == before


def test_the_other_requests(root, door):
    def log_of(name, *arguments):
        with root.answering() as client:
            getattr(client, name)(*arguments)
        return door.log

    assert "timedatectl set-time @" in log_of("set_clock", datetime.now(UTC))
    assert (door / "run/foveagate-clock-set").exists()
    assert log_of("reboot") == "systemctl --no-block reboot\n"
    log_of("start_bridge")
    door.reboot()
    assert "foveagate-bridge" in door.active
    door.put("fake/journal", "a line\n")
    with root.answering() as client:
        assert client.journal() == "a line"


def test_the_command_changes_a_file_as_it_was_saved_and_never_over_a_later_edit(root, foveagate):
    before = "# Tür\r\nkeypad.usb = true\r\n"
    (root.door / CONFIG).write_bytes(before.encode("utf-16"))
    with root.answering():
        done = foveagate("--config", root.door / CONFIG, "settings", "set", "door.learn", "off")
    assert (done.status, "is using them" in done.err) == (0, True)
    assert (root.door / CONFIG).read_bytes().startswith(before.encode("utf-16"))
    with root.answering() as client, pytest.raises(UsageError, match="just changed"):
        client.apply(KEYPAD, edited=before)
