import shutil
from pathlib import Path

import numpy as np
import pytest
from people import ANN, timed, visit, write
from rig import wait_for

from edge.models.installed import SUMS, checksums, listing, networks_folder
from edge.vision.photos import files_under, read_photo

OVERLAY = "dtoverlay=gpio-led,gpio=17,label=foveagate-door"


@pytest.fixture
def doctor(rig, foveagate):
    (rig.folder / "root/boot/firmware").mkdir(parents=True)
    (rig.folder / "root/boot/firmware/config.txt").write_text(f"[all]\r\n{OVERLAY}\r\n")

    def faults(*options):
        done = foveagate("--config", rig.config, "doctor", "--json", *options)
        found = {record["part"]: record["text"] for record in done.records if not record["ok"]}
        found.pop("frame", None)  # its time depends on the machine's load
        assert done.status == 1 or not found
        assert len(done.records) >= 3
        return found

    return faults


def test_a_sound_door_whether_or_not_it_runs(rig, doctor):
    rig.configure('[keypad]\nusb = true\n[clock]\nsource = "system"\n[outputs]\nled = 27')
    assert doctor() == {}
    rig.run()
    wait_for(lambda: rig.admin("health")["frame_rate"])
    assert (doctor(), rig.kernel.pulses) == ({}, [])


def test_each_fault_comes_with_what_to_do(rig, doctor, monkeypatch):
    rig.configure(
        "[keypad]\nusb = true\n[lock]\nactive_high = false\n[outputs]\nled = 27", policy="face+pin"
    )
    monkeypatch.delenv("FAKE_CAMERA")
    monkeypatch.setenv("FAKE_GPIO_BUSY", "1")
    monkeypatch.setattr("edge.admin.system.diagnostics.MIN_FREE", 1 << 60)
    (rig.folder / "keypads/event0").unlink()
    advice = {
        "disk": "delete", "PINs": "pin --missing", "clock": "clock set", "camera": "absent",
        "lock": "run the installer again", "GPIO": "GPIO 27", "keypad": "plugged in",
    }  # fmt: skip
    found = doctor()
    assert {part: words for part, words in advice.items() if words in found[part]} == advice
    assert doctor("--offline").keys() == {"disk"}


def test_a_camera_on_its_side_is_found_with_the_rotation_that_mends_it(rig, doctor):
    write(rig.folder / "turned", [np.rot90(picture).copy() for picture in visit(ANN)])
    rig.configure()
    rig.show(rig.folder / "turned")
    mend = "the picture is on its side; set rotation = 90 in the camera's settings"
    assert doctor()["camera"] == mend
    rig.run()
    wait_for(lambda: rig.admin("health")["faults"].get("camera") == mend)
    rig.show("ann")
    wait_for(lambda: "camera" not in rig.admin("health")["faults"])


def test_damage_deep_in_the_store_is_found(rig, doctor, store):
    rig.configure()
    store.close()
    with (rig.state / "foveagate.db").open("r+b") as file:
        file.seek(-4096 * 20, 2)
        file.write(bytes(4096 * 3))
    assert "restore" in doctor("--offline")["store"]


@pytest.mark.parametrize(
    ("shown", "faults"),
    [
        (["live", "print", "print"], set()),
        (["live", "print", "live"], {"a phone video"}),
        (["print", None, "print"], {"your face", "a print"}),
    ],
)
def test_the_spoof_check(rig, doctor, store, networks, shared, monkeypatch, shown, faults):
    def frames(config, kinds=iter(shown)):  # noqa: B008
        kind = next(kinds)
        files = files_under(shared / "faces/nuaa" / kind)[:26] if kind else []
        yield from timed([read_photo(file) for file in files])

    rig.configure()
    shutil.copytree(networks, networks_folder(rig.state))
    store.sql.execute("UPDATE store SET setup = 'networks'")
    monkeypatch.setattr("edge.hardware.cameras.camera_frames", frames)
    assert doctor("--spoof").keys() == faults


def test_a_damaged_template_is_found(rig, doctor, store):
    rig.configure()
    store.sql.execute(
        """UPDATE templates SET template = CAST(substr(template, 1, 9000) || zeroblob(900) AS BLOB)
        WHERE person = (SELECT token FROM people WHERE name = 'bob')"""
    )
    assert doctor("--offline")["templates"].startswith("damaged, for bob; restart the door")


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_lost_store_is_no_healthy_empty_door(rig, doctor, store, lose):
    rig.configure()
    store.close()
    lose(rig.state / "foveagate.db")
    assert "foveagate restore" in doctor("--offline")["store"]


def test_a_swapped_network_is_found(rig, doctor, foveagate, networks):
    rig.configure()
    shutil.copytree(networks, folder := networks_folder(rig.state))
    assert (foveagate("models", "install").status, doctor("--offline")) == (0, {})
    with (folder / "verifier.onnx").open("ab") as file:
        file.write(b"\x32\x01x")  # a description, so that it still loads
    assert "models install" in doctor("--offline")["networks"]
    (folder / SUMS).write_bytes(listing(checksums(folder)))
    assert "models install" in doctor("--offline")["templates"]


def test_the_supply_the_reader_and_the_bridge_are_checked(rig, doctor):
    rig.configure(
        '[clock]\nsource = "system"\n[mqtt]\nhost = "127.0.0.1"\n'
        f'[reader]\nkind = "usb"\ndevice = "{rig.folder}/unplugged"'
    )
    (sensor := rig.folder / "root/sys/class/hwmon/hwmon1").mkdir(parents=True)
    (sensor / "name").write_text("rpi_volt\n")
    (sensor / "in0_lcrit_alarm").write_text("1\n")
    found = doctor()
    assert found.keys() == {"power", "reader", "bridge"}
    assert ("under-voltage" in found["power"], "not running" in found["bridge"]) == (True, True)


def test_a_door_that_takes_only_cards_needs_no_camera(rig, doctor, monkeypatch):
    rig.configure('[clock]\nsource = "system"\n[reader]\nkind = "wiegand"', policy="card")
    monkeypatch.delenv("FAKE_CAMERA")
    assert doctor() == {}
    rig.run()
    assert doctor() == {}


@pytest.mark.parametrize("with_networks", [False, True])
def test_it_times_a_visit_and_leaves_nobody_behind(
    request, store, state, foveagate, monkeypatch, with_networks
):
    def frame():
        records = foveagate("doctor", "--json", "--offline").records
        return next((each["ok"], each["text"]) for each in records if each["part"] == "frame")

    if with_networks:
        shutil.copytree(request.getfixturevalue("networks"), networks_folder(state))
        assert foveagate("models", "install").status == 0
    people = foveagate("people", "--json").records
    monkeypatch.setattr("edge.admin.system.checkup.MAX_FRAME_SECONDS", 60)
    ok, text = frame()
    assert (ok, text.endswith("ms for a visit of 3 frames")) == (True, True)
    monkeypatch.setattr("edge.admin.system.checkup.MAX_FRAME_SECONDS", 0)
    ok, text = frame()
    assert (ok, "too slow" in text) == (False, True)
    assert foveagate("people", "--json").records == people
