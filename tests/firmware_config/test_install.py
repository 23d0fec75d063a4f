import fcntl
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import closing
from fnmatch import fnmatch
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from edge.config import read_config
from edge.hardware.readers.osdp import read_key
from edge.store.store import Store
from edge.training.setups import outdated, recogniser_of
from firmware_config import packages, source

CONFIG, BOOT = "etc/foveagate/foveagate.toml", "boot/firmware/config.txt"
POLICY = "etc/chromium/policies/managed/foveagate.json"


def ours(pi):
    """The installer's lines in config.txt."""
    lines = pi.text(BOOT).splitlines()
    return lines[lines.index("[all]") + 1 : lines.index("# Foveagate ends.")]


def test_a_fresh_sd_card_becomes_a_door(pi):
    assert pi.do("install").endswith("To finish: sudo reboot\n")
    assert "recommends python3-evdev python3-lgpio python3-numpy python3-picamera2\n" in pi.log
    assert "recommends mosquitto\nsystemctl disable --now mosquitto.service" in pi.log
    assert "--system-site-packages" in pi.log
    assert "constraints.txt " in pi.log
    assert "[osdp] numpy==1.24.2\n" in pi.log
    assert ours(pi) == [
        "dtoverlay=",
        "dtparam=strict_gpiod",
        "gpio=17=op,dl",
        "dtoverlay=gpio-led,gpio=17,label=foveagate-door",
    ]
    assert pi.text("boot/firmware/cmdline.txt").endswith(" rootwait cgroup_enable=memory\n")
    assert "RuntimeWatchdogSec=14" in pi.text("etc/systemd/system.conf.d/foveagate.conf")
    assert "\nledtrig-transient\n" in pi.text("etc/modules-load.d/foveagate.conf")
    assert (pi / "usr/local/bin/foveagate").resolve() == pi.version() / "bin/foveagate"
    assert (pi / "var/lib/foveagate").stat().st_mode & 0o777 == 0o700
    assert (pi / "media/foveagate").stat().st_mode & 0o777 == 0o755
    assert pi.sql("SELECT setup FROM door") == [("networks",)]
    assert (pi / "var/lib/foveagate/networks-1/SHA256SUMS").exists()
    read_config(pi / CONFIG).require_inputs()
    assert read_config(pi / CONFIG).web.lan
    assert pi.active == ["foveagate-web"]  # the kernel does not have the relay yet
    pi.reboot()
    assert pi.active == ["foveagate", "foveagate-web"]
    assert (pi / "fake/active/foveagate-reboot.path").exists()


@pytest.mark.parametrize("chrony", ["installed", "config-files"])
def test_a_time_program_is_added_only_where_there_is_none(pi, chrony):
    pi.put("fake/packages", f"chrony time-daemon, other {chrony}\n")
    pi.do("install")
    assert ("recommends systemd-timesyncd\n" in pi.log) == (chrony != "installed")


def test_a_new_door_gets_later_what_it_could_not_fetch_and_an_old_one_gets_none_of_it(pi):
    needed = "".join(f"{name} installed\n" for name in packages.DOOR + packages.PI)
    pi.put("fake/packages", needed)
    pi.put("fake/failing", "apt-get")
    for _ in range(2):
        assert "without avahi-daemon" in pi.do("install")
    (pi / "fake/failing").unlink()
    pi.do("install")
    assert {"avahi-daemon", "systemd-timesyncd"} < set(pi.text("fake/packages").split())
    pi.put("fake/packages", needed)  # their owner has removed them
    pi.do("install")
    assert not {"avahi-daemon", "systemd-timesyncd"} & set(pi.text("fake/packages").split())


@pytest.mark.parametrize("computer", ["a PC", "a Pi under Debian's own kernel"])
def test_any_other_computer_gets_nothing_of_a_pis(pi, computer):
    if computer == "a PC":
        shutil.rmtree(pi / "proc")
        shutil.rmtree(pi / "boot")
        pi.put("fake/architecture", "amd64")
        pi.put("etc/group", "root:x:0:\n")
    else:
        pi.put(BOOT, "arm_64bit=1\nupstream_kernel=1\n")
    boot = {path: data for path, data in pi.files().items() if path.startswith("boot")}
    assert "in the console" in pi.refusal("install", "--relay-pin", 22)
    pi.do("install")
    assert ("picamera2" in pi.log, "lgpio" in pi.log) == (False, False)
    config = read_config(pi / CONFIG)
    assert (config.camera.kind, config.lock.kind) == ("none", "none")
    assert pi.active == ["foveagate", "foveagate-web"]
    assert "\ngpio:" in pi.text("etc/group")
    assert {path: data for path, data in pi.files().items() if path.startswith("boot")} == boot
    pi.do("uninstall")


def test_a_console_that_is_closed_to_the_network_stays_so(pi):
    pi.do("install", "--no-lan")
    pi.new_version()
    pi.do("install")
    assert not read_config(pi / CONFIG).web.lan


def test_running_it_twice_changes_nothing(pi):
    pi.do("install", "--screen", "--rtc", "ds3231")
    pi.reboot()
    before = pi.files()
    for folder in pi.project, pi.version() / "setup":
        assert pi.do("install", folder=folder) == "Nothing to change.\n"
        assert (pi.log.count("\n"), pi.files()) == (1, before)
        assert pi.log.endswith(" welcome --quiet\n")


@pytest.mark.parametrize("command", ["install", "rollback", "uninstall --purge"])
def test_a_dry_run_changes_nothing(door, command):
    door.new_version()
    door.do("install")
    door.new_version()
    before = door.files()
    assert door.do(*command.split(), "--dry-run").startswith("would ")
    assert (door.log, door.files()) == ("", before)


def test_a_dry_run_on_a_fresh_sd_card_lists_the_real_steps(pi):
    before = pi.files()
    planned = pi.do("install", "--screen", "--dry-run").replace("would ", "").splitlines()
    assert (pi.log, pi.files()) == ("", before)
    assert planned == pi.do("install", "--screen").splitlines()[:-1]


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("etc/os-release", "VERSION_CODENAME=bullseye\n", "this is bullseye"),
        ("fake/architecture", "armhf\n", "64-bit"),
        ("etc/foveagate/installer.json", '{"rtc": "sundial"}', "give the options again"),
    ],
)
def test_what_it_cannot_work_with_is_refused_before_any_change(pi, path, content, cause):
    pi.put(path, content)
    before = pi.files()
    assert cause in pi.refusal("install")
    assert (pi.log, pi.files()) == ("", before)


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (CONFIG, "[lock\n", "not valid TOML"),
        (CONFIG, b"# caf\xe9\n", "UTF-8"),
        (CONFIG, "[lock]\npin = 40\n", "lock.pin: "),
        (CONFIG, '[lock]\nactive_high = "false"\n', "lock.active_high: "),
        (CONFIG, "[keypad]\nusb = false\n", "needs a keypad"),
        (BOOT, "arm_64bit=1\n".encode("utf-16"), "UTF-16"),
        (BOOT, "gpio=17=op,dl\n# Foveagate ends.\n", "must each be there once"),
    ],
)
def test_a_wrong_file_is_refused_and_the_door_is_left_alone(door, path, content, cause):
    door.put(path, content)
    before = door.files()
    assert cause in door.refusal("install")
    assert (door.log, door.files()) == ("", before)


def test_it_starts_under_a_bare_python_and_uninstalls_without_a_venv(pi):
    def bare(*words):
        command = [sys.executable, "-ES", "-m", "firmware_config", *words, "--root", pi.root]
        path = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
        options = {"cwd": pi.project, "env": os.environ | path, "stdin": subprocess.DEVNULL}
        subprocess.run(command, check=True, **options)

    shutil.rmtree(pi.project / "edge")  # so that the model is the venv's
    bare("install", "--no-networks")
    assert "foveagate-web" in pi.active
    (pi.version() / "bin/python").unlink()
    bare("uninstall")
    assert pi.active == []


def test_a_dry_run_that_cannot_fetch_the_model_says_what_it_leaves_out(pi):
    pi.put("fake/failing", "pip install")
    assert "To list those steps" in pi.do("install", "--dry-run")


def test_a_scratch_root_never_reaches_the_real_programs(pi):
    (pi / "usr/bin/dpkg").unlink()
    assert f"dpkg is not in {pi.root}" in pi.refusal("install")


def test_two_installers_do_not_run_at_once(pi):
    folder = os.open(pi / "opt", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    assert "already running" in pi.refusal("install")
    os.close(folder)


def test_config_txt_follows_the_owners_edits_which_stay(door):
    edited = "# mine\n[keypad]\nusb = true\n[lock]\npin = 5\nactive_high = false\n"
    door.put(CONFIG, edited)
    door.put(BOOT, door.text(BOOT) + "dtparam=spi=on\n")
    output = door.do("install", folder=door.version() / "setup")
    assert "sudo reboot" in output
    assert "WARNING" not in output
    assert door.text(CONFIG) == edited
    assert door.text(BOOT).endswith("ends.\ndtparam=spi=on\n")
    assert ours(door)[2:] == [
        "gpio=5=op,dh",
        "dtoverlay=gpio-led,gpio=5,label=foveagate-door,active_low=1",
    ]
    door.put(CONFIG, edited + 'kind = "gpio"\n')
    door.do("install")
    assert ours(door)[2:] == ["gpio=5=op,dh"]


@pytest.mark.parametrize("options", ["--relay active-low", "--relay-pin 5", "--relay-pin 14"])
def test_a_pin_that_opens_the_door_at_boot_is_warned_of(pi, options):
    assert "can switch this relay on while the Pi starts" in pi.do("install", *options.split())


def test_a_former_pin_that_would_open_the_door_is_held_until_it_has_another_job(pi):
    pi.do("install", "--relay", "active-low")
    pi.do("install", "--relay-pin", 5)
    assert ours(pi)[2:4] == ["gpio=17=op,dh", "gpio=5=op,dh"]
    pi.put(CONFIG, "keypad.usb = true\nlock.kind = 'none'\ninputs.bell = 17")
    pi.do("install")
    assert ours(pi)[2:] == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(pi, encoding):
    config = "[lock]\r\npin = 22 # the strike\r\n\r\n[keypad]\r\nusb = true"
    boot = b"# caf\xe9\r\ndtparam=audio=on\r\n"
    pi.put(CONFIG, config.encode(encoding))
    pi.put(BOOT, boot)
    pi.put("boot/firmware/cmdline.txt", "rootwait\r\n")
    pi.do("install", "--relay-pin", 23)
    assert (pi / CONFIG).read_bytes() == config.replace("22", "23").encode(encoding)
    assert b"\r\n[all]\r\ndtparam=strict_gpiod\r\ngpio=23=op,dl\r\n" in (pi / BOOT).read_bytes()
    assert pi.text("boot/firmware/cmdline.txt") == "rootwait cgroup_enable=memory\r\n"
    pi.do("uninstall")
    assert (pi / BOOT).read_bytes() == boot


@pytest.mark.parametrize(
    ("model", "rtc", "lines"),
    [
        ("4 Model B", "ds3231", ["dtoverlay=i2c-rtc,ds3231"]),
        ("5 Model B", "ds3231", ["dtparam=rtc=off", "dtoverlay=i2c-rtc,ds3231"]),
        ("Compute Module 5 Lite", "pi5", []),
        ("Compute Module 5", "pi5-rechargeable", ["dtparam=rtc_bbat_vchg=3000000"]),
    ],
)
def test_battery_clocks(pi, model, rtc, lines):
    pi.put("proc/device-tree/model", f"Raspberry Pi {model} Rev 1.1\0")
    pi.do("install", "--rtc", rtc)
    assert ours(pi)[2:-2] == lines
    assert read_config(pi / CONFIG).clock.source == "rtc"


def test_a_clock_that_cannot_work_is_refused(pi):
    pi.put("proc/device-tree/model", "Raspberry Pi Compute Module 4 Rev 1.1\0")
    assert "no clock of its own" in pi.refusal("install", "--rtc", "pi5")
    pi.put(CONFIG, "[keypad]\nusb = true\n[inputs]\nexit_button = 3\n")
    assert "needs GPIO 2 and 3" in pi.refusal("install", "--rtc", "ds3231")


def test_the_screen_comes_and_goes_on_request(door):
    assert "foveagate-screen" not in door.text("etc/passwd")
    before = door.files()
    door.put(CONFIG, door.text(CONFIG).replace("port = 8080", "port = 9000"))
    door.do("install", "--screen", "--screen-rotation", 90)
    assert "cage chromium" in door.log
    assert read_config(door / CONFIG).keypad.screen
    policy = json.loads(door.text(POLICY))
    assert policy["URLAllowlist"] == ["http://127.0.0.1:9000/"]
    assert policy["URLBlocklist"] == ["*", "http://127.0.0.1:9000/admin"]
    assert '="0 -1 1 1 0 0"' in door.text("etc/udev/rules.d/90-foveagate-screen.rules")
    assert "foveagate-screen" not in door.active  # udev has yet to take the keyboards from it
    door.reboot()
    assert "foveagate-screen" in door.active
    door.do("install", "--no-screen")
    door.reboot()
    assert (door.active, door.files().keys()) == (["foveagate", "foveagate-web"], before.keys())


def test_each_kind_of_reader_and_only_osdp_gets_a_serial_port(door):
    serial, key = (
        door / "etc/systemd/system/foveagate.service.d/serial.conf",
        door / "etc/foveagate/reader.key",
    )
    door.do("install", "--reader", "wiegand", "--reader-keypad")
    assert (read_config(door / CONFIG).reader.keypad, serial.exists()) == (True, False)
    assert "needs --reader-device" in door.refusal("install", "--reader", "osdp")
    door.do("install", "--reader", "osdp", "--reader-device", "/dev/serial/by-id/usb-A\\x20B")
    reader, secret = read_config(door / CONFIG).reader, read_key(key)
    assert (str(reader.device), door / str(reader.key_file)[1:]) == (
        "/dev/serial/by-id/usb-A\\x20B",
        key,
    )
    assert key.stat().st_mode & 0o777 == 0o640
    [allowed] = re.findall("DeviceAllow=char-(.*) rw", serial.read_text())
    assert all(fnmatch(f"tty{kind}", allowed) for kind in ("USB", "ACM", "AMA", "S", "SC"))
    assert "systemctl restart foveagate.service" in door.log
    assert "needs --reader-device" in door.refusal("install", "--reader", "usb")
    for path in "/dev/input/event3", "usb-A-event-kbd":
        assert "by-id" in door.refusal("install", "--reader", "usb", "--reader-device", path)
    door.do("install", "--reader", "usb", "--reader-device", "/dev/input/by-id/usb-A-event-kbd")
    assert (read_config(door / CONFIG).reader.kind, serial.exists()) == ("usb", False)
    assert read_key(key) == secret


def test_the_broker_comes_and_goes_on_request(door):
    before = door.files()
    door.do("install", "--broker")
    assert "apt-get" not in door.log
    assert read_config(door / CONFIG).mqtt.broker
    assert {"foveagate-bridge", "foveagate-broker"} < set(door.active)
    assert (door / "etc/foveagate/mosquitto.acl").stat().st_mode & 0o777 == 0o644
    door.put(CONFIG, door.text(CONFIG).replace("primary_port = 8883", "primary_port = 9883"))
    door.do("install")
    assert "\nlistener 9883\n" in door.text("etc/foveagate/mosquitto.conf")
    door.do("install", "--no-broker")
    assert ("foveagate-broker" in door.active, door.files().keys()) == (False, before.keys())


@pytest.mark.parametrize("by", ["the configuration", "joining"])
def test_a_bridge_that_is_switched_on_runs_the_new_version(door, by):
    if by == "joining":
        door.put("fake/enabled/foveagate-bridge.service", "")
    else:
        door.put(CONFIG, "keypad.usb = true\nmqtt.host = 'home.local'")
    door.new_version()
    door.do("install")
    assert "foveagate-bridge" in door.active


def test_every_dependency_has_a_tested_version_that_the_project_accepts(root):
    lines = source.CONSTRAINTS.read_text().splitlines()
    tested = {(each := Requirement(line)).name: each for line in lines if line[0] != "#"}
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    for needed in map(
        Requirement, project["dependencies"] + project["optional-dependencies"]["osdp"]
    ):
        if needed.name != "numpy":
            [version] = tested[needed.name].specifier
            assert version.version in needed.specifier
        if needed.name == "onnxruntime":
            assert "1.21.0" not in needed.specifier


def test_without_the_networks_and_then_with_them(pi):
    pi.do("install", "--no-networks")
    assert "models" not in pi.log
    pi.do("install")
    assert "models" not in pi.log
    pi.do("install", "--networks")
    assert pi.sql("SELECT setup FROM door") == [("networks",)]


def test_uninstalling_keeps_people_until_told_to_purge(pi):
    fresh = pi.files()
    pi.do("install", "--screen")
    pi.reboot()
    pi.sql("INSERT INTO people (name) VALUES ('ann')")
    pi.do("uninstall", folder=pi.version() / "setup")
    assert (pi.active, pi.people()) == ([], ["ann"])
    pi.do("install")
    assert pi.people() == ["ann"]
    pi.do("uninstall", "--purge")
    pi.reboot()
    changed = {path for path, _ in pi.files().items() ^ fresh.items()}
    assert (pi.active, changed) == ([], {"boot/firmware/cmdline.txt"})


def test_the_real_program_passes_its_checks_and_refuses_a_wrong_configuration(
    pi, root, shared, store, state
):
    program = f'#!/bin/sh\nPYTHONPATH="{root}" exec "{sys.executable}" -m edge "$@"\n'
    pi.put("fake/foveagate", program)
    shutil.copytree(state, pi / "var/lib/foveagate")
    pi.put(CONFIG, "door.policy = 'face'")
    done = pi.run("install", "--no-networks")
    assert (done.returncode, "needs the networks" in done.stdout) == (1, True)
    (pi / CONFIG).unlink()
    shown = pi.do("install", "--networks-from", shared / "models")
    assert ":8443/admin/setup" in shown
    with closing(Store(pi / "var/lib/foveagate")) as installed:
        assert (installed.setup(), outdated(installed, recogniser_of(installed))) == (
            "networks",
            [],
        )
        assert [each.person.name for each in installed.people.all()] == ["ann", "bob", "cy"]
        # The trial's templates serve, so the door is not kept waiting for a second rebuild.
        assert ("0 rebuilt",) in installed.sql.execute("SELECT detail FROM audit").fetchall()
