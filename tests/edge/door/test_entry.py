"""PINs, rules and faults at the running door."""

import os
import shutil
import signal
import subprocess
import time
from datetime import timedelta
from pathlib import Path

import pytest
from rig import wait_for

from edge.config import Config, RetentionConfig
from edge.door.event_writer import EventWriter
from edge.door.maintenance import Maintenance
from edge.door.service import Service
from edge.door.supervisor import Supervisor
from edge.errors import DoorDownError
from edge.hardware.clock import local_now
from edge.hardware.locks import SimulatedLock
from edge.models.installed import networks_folder
from edge.store import reserve
from edge.store.events import Event, Filter

KEYPAD = "[keypad]\nusb = true\n"


def test_a_face_then_its_pin_and_changes_from_the_command_line(rig, foveagate):
    anns, bobs = (foveagate("pin", "--json", name).records[0]["pin"] for name in ("ann", "bob"))
    rig.configure(KEYPAD, policy="face+pin")
    rig.run()
    rig.type(anns)
    rig.logged("face_needed")
    rig.show("ann")
    wait_for(lambda: rig.cue() == "pin")
    rig.type(bobs)
    rig.logged("wrong_pin", "ann")
    assert rig.kernel.pulses == []
    rig.type(anns)
    rig.logged("face_and_pin", "ann")

    rig.show("bob")
    wait_for(lambda: rig.cue() == "pin")
    foveagate("suspend", "bob")  # after his face, and before his PIN
    rig.type(bobs)
    rig.logged("suspended", "bob")
    assert foveagate("unlock").status == 0
    rig.logged("by_admin")
    assert len(rig.kernel.pulses) == 2


def test_guesses_are_remembered_across_a_restart_and_never_delay_a_face(rig, foveagate, store):
    foveagate("access", "ann", "--pin-alone")
    pin = foveagate("pin", "--json", "ann").records[0]["pin"]
    rig.configure(KEYPAD, policy="face+pin")
    process = rig.run()
    rig.type(f"1{(int(pin) + 1) % 10**6:06}")
    rig.logged("wrong_pin", "ann")
    process.kill()
    process.wait()
    store.throttles.sql.execute("UPDATE misses SET number = number * 12")  # for a long wait
    rig.run()
    rig.type(f"1{pin}")
    rig.logged("too_many_guesses", "ann")
    rig.show("ann")
    wait_for(lambda: rig.cue() == "pin")
    rig.type(pin)
    rig.logged("face_and_pin", "ann")
    assert len(rig.kernel.pulses) == 1


def test_a_pin_opens_while_another_process_holds_the_write_lock(rig, foveagate, store):
    guest = foveagate("add", "--json", "--once", "courier").records[0]
    rig.configure(KEYPAD)
    rig.run()
    with store.transaction():
        rig.type(f"{guest['number']}{guest['pin']}")
        wait_for(lambda: rig.kernel.pulses)
    rig.logged("pin_alone", "courier")
    rig.type(f"{guest['number']}{guest['pin']}")
    rig.logged("wrong_pin", "courier")
    assert f"unlocked for number {guest['number']}" in rig.log()
    assert "courier" not in rig.log()


def test_the_bridges_socket_allows_only_what_is_configured(rig, store):
    rig.configure("[web]\nbell = true")
    process = rig.run()
    rig.screen("bell")
    rig.logged("bell")
    for verb in "unlock", "unlock_for_primary":
        assert "refused" in rig.bridge(verb, by="Home Assistant")
    assert "refused" in rig.bridge("picture")
    for verb in "frame", "read_card":
        with pytest.raises(DoorDownError):
            rig.bridge(verb)
    assert (rig.bridge("status")["lock"], rig.kernel.pulses) == ("locked", [])
    process.terminate()
    process.wait()

    rig.configure("[inputs]\nbell = 22\n[mqtt]\nhost = '127.0.0.1'\nunlock = true\npicture = true")
    rig.run()
    wait_for(lambda: rig.screen("preview")["jpeg"])
    assert "refused" in rig.bridge("picture")

    def is_ringing():
        rig.bridge("status", bell_connected=True)
        return "picture" in rig.screen("view")["text"]

    rig.bridge("status", bell_connected=True)
    rig.press(22, until=is_ringing)
    assert wait_for(lambda: rig.bridge("picture")["jpeg"])
    assert rig.bridge("unlock", by="Home Assistant") == {}
    rig.logged("remote_unlock")
    assert store.events.newest(Filter(), 1)[0].actor == "Home Assistant"


def test_the_screens_socket_has_no_admin_action_and_no_keys_unless_configured(rig, guest):
    rig.configure(KEYPAD)
    rig.run()
    for verb in "unlock", "frame", "health":
        with pytest.raises(DoorDownError):
            rig.screen(verb, **({"by": "me"} if verb == "unlock" else {}))
    for key in [*guest, "enter"]:
        rig.screen("key", key=key)
    rig.type("999999999")
    rig.logged("wrong_pin")
    assert (rig.kernel.pulses, rig.events()) == ([], [("wrong_pin", None)])


def test_without_a_camera_a_pin_alone_still_works(rig, guest):
    rig.configure(KEYPAD)
    rig.run()
    wait_for(lambda: rig.admin("health")["frame_rate"])
    rig.show("hung")
    wait_for(lambda: rig.cue() == "no_faces")
    rig.type(guest)
    rig.logged("pin_alone", "plumber")


def test_without_its_networks_no_face_opens_until_they_are_back(rig, guest, store, networks):
    store.sql.execute("UPDATE store SET setup = 'networks'")
    rig.configure(KEYPAD)
    rig.show("ann")
    rig.run()
    assert "models install" in wait_for(rig.faults)["faces"]
    rig.type(guest)
    rig.logged("pin_alone", "plumber")
    assert len(rig.kernel.pulses) == 1
    shutil.copytree(networks, networks_folder(rig.state))
    rig.logged("recognised", "ann")


def test_without_its_store_it_stays_locked_until_that_is_back(rig, guest, store, tmp_path):
    store.close()
    shutil.copy(rig.state / "foveagate.db", tmp_path)
    rig.configure(KEYPAD)
    rig.run()
    wait_for(lambda: rig.admin("health")["frame_rate"])
    for file in rig.state.glob("foveagate.db*"):
        file.unlink()
    rig.show("ann")
    rig.type(guest)
    wait_for(lambda: "store_fault" in rig.log() and "restore" in rig.faults().get("faces", ""))
    assert rig.kernel.pulses == []
    (tmp_path / "foveagate.db").replace(rig.state / "foveagate.db")
    rig.logged("recognised", "ann")
    rig.logged("store_fault")


def test_a_store_that_was_emptied_is_a_fault_and_leaving_still_works(rig, store):
    store.close()
    (rig.state / "foveagate.db").write_bytes(b"")
    rig.configure("[inputs]\nexit_button = 22")
    rig.run()
    wait_for(lambda: "restore" in rig.faults().get("store", ""))
    assert "refused" in rig.admin("unlock", by="root")
    rig.press(22, until=lambda: rig.kernel.pulses)
    assert (rig.state / "foveagate.db").stat().st_size == 0


def test_a_clock_that_has_leapt_a_year_ahead_erases_nothing(store, state, foveagate):
    today = local_now()
    foveagate("access", "ann", "--until", today.date())
    store.events.add([Event(today.timestamp(), True, "bell")], 100)

    def maintain(moment):
        def pause(seconds):
            if seconds:
                raise TimeoutError

        config = RetentionConfig()
        events = EventWriter(state, config, lambda: moment)
        with pytest.raises(TimeoutError):
            Maintenance(state, config, lambda: moment, events, lambda: None).run(
                Supervisor(print), pause
            )
        return store.people.named("ann")[0].faces, len(list(store.events.all(Filter())))

    later = today + timedelta(365)
    assert maintain(later) == maintain(later) == maintain(today) == (5, 1)
    store.settings.believe_clock(later.timestamp())
    assert maintain(later) == (0, 0)


def test_an_untrusted_clock_refuses_only_what_depends_on_it_and_erases_nothing(
    rig, foveagate, store
):
    foveagate("access", "ann", "--hours", "00:00-24:00")
    foveagate("access", "cy", "--until", "2020-01-01", "--sure")
    rig.configure()
    process = rig.run()
    for name, reason in [("ann", "clock_unset"), ("bob", "recognised")]:
        rig.show(name)
        rig.logged(reason, name)
    assert store.people.named("cy")[0].faces == 5
    synchronised = rig.folder / "root/run/systemd/timesync/synchronized"
    synchronised.parent.mkdir(parents=True)
    synchronised.touch()
    rig.show("ann")
    rig.logged("recognised", "ann")
    process.terminate()
    process.wait()
    rig.run()
    rig.logged("faces_erased", "cy")
    assert [person.faces for person in store.people.all()] == [5, 5, 0]


def test_each_change_reaches_the_stick_once_it_is_in(rig, foveagate, tmp_path, typing):
    stick = tmp_path / "stick"
    rig.configure(f'[backup]\nfolder = "{stick}"')
    typing("a long passphrase\n")
    assert foveagate("backup", "--automatic").status == 0
    rig.run()
    assert "is the stick in" in wait_for(rig.faults)["backup"]
    stick.mkdir()
    [file] = wait_for(lambda: list(stick.glob("*.backup")))
    first = file.read_bytes()
    foveagate("add", "plumber")
    wait_for(lambda: file.read_bytes() != first)
    typing("a long passphrase\n")
    assert "4 people" in foveagate("restore", "--dry-run", file).out


@pytest.fixture
def card(rig, store, tmp_path):
    """The state folder on a small disk of its own. Gives a function that mounts it anew."""
    store.close()
    rig.state.rename(tmp_path / "before")
    rig.state.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "card", rig.state]
    if subprocess.run(mount, capture_output=True).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs leave to mount a tmpfs")
    shutil.copytree(tmp_path / "before", rig.state, dirs_exist_ok=True)
    yield lambda how: subprocess.run(["mount", "-o", f"remount,{how}", rig.state], check=True)
    subprocess.run(["umount", "--lazy", rig.state], check=True)


def fill(folder):
    with (
        (folder / "junk").open("ab", buffering=0) as junk,
        pytest.raises(OSError, match="No space"),
    ):
        while True:
            junk.write(bytes(4096))


@pytest.mark.slow
def test_on_a_full_disk_it_works_and_revokes(rig, guest, card, foveagate, photos):
    rig.configure(KEYPAD, seconds=6)  # so that few entries wait for another's pulse
    process = rig.run()
    wait_for(lambda: (rig.state / "reserve").exists() and rig.admin("health")["frame_rate"])
    process.terminate()
    process.wait()
    fill(rig.state)
    rig.run()
    for command in ["suspend", "ann"], ["remove", "cy"]:
        fill(rig.state)
        assert foveagate(*command).status == 0
    for entries in range(1, 34):
        fill(rig.state)
        rig.type(guest)
        rig.logged("pin_alone", "plumber", entries)
    wait_for(lambda: "disk is full" in rig.faults().get("disk", ""))
    fill(rig.state)
    assert foveagate("suspend", "plumber").status == foveagate("lockdown").status == 0
    assert foveagate("lockdown", "--end").status == 0
    for name, reason in [("ann", "suspended"), ("bob", "recognised")]:
        fill(rig.state)
        rig.show(name)
        rig.logged(reason, name)
    fill(rig.state)
    refused = foveagate("enrol", "cy", photos / "cy")
    assert (refused.status, "disk is full" in refused.err) == (1, True)
    assert 0 < (rig.state / "reserve").stat().st_size < reserve.SIZE
    (rig.state / "junk").unlink()
    assert foveagate("enrol", "cy", photos / "cy").status == 0


def test_on_a_read_only_disk_it_says_so_and_starts_once_that_is_mended(rig, card, foveagate):
    rig.configure()
    rig.show("ann")
    card("ro")
    assert (rig.launch("run").wait(40), rig.kernel.pulses) == (1, [])
    assert "read-only" in rig.log()
    refused = foveagate("suspend", "ann")
    assert (refused.status, "read-only" in refused.err) == (1, True)
    card("rw")
    rig.run()  # as systemd does, every two seconds
    rig.logged("recognised", "ann")


def test_what_was_asked_of_a_frozen_service_opens_nothing_later(rig, guest, foveagate):
    rig.configure(KEYPAD)
    process = rig.run()
    wait_for(lambda: rig.admin("health")["frame_rate"])
    process.send_signal(signal.SIGSTOP)
    tasks = Path(f"/proc/{process.pid}/task")
    wait_for(lambda: all(") T " in stat.read_text() for stat in tasks.glob("*/stat")))
    rig.type(guest)
    assert foveagate("unlock").status == 1
    time.sleep(0.5)
    process.send_signal(signal.SIGCONT)
    rig.type("999999999")
    rig.logged("wrong_pin")
    assert rig.kernel.pulses == []


def test_an_unexpected_error_locks(store, state):
    def camera(stops):
        service.admin("unlock", by="the test")
        wait_for(lambda: lock.unlocked)
        yield 1 / 0

    lock = SimulatedLock()
    service = Service(Config(), state, camera, lock)
    with pytest.raises(ZeroDivisionError):
        service.run()
    assert [unlocked for _, unlocked in lock.changes] == [True, False]
