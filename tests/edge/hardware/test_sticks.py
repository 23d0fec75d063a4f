import json

import pytest

from edge.errors import InputError
from edge.hardware import sticks


def volume(path, fstype="vfat", label=None, size=16e9, mounted=None, **more):
    facts = {"path": path, "fstype": fstype, "label": label, "size": size, "uuid": f"id {path}"}
    return facts | {"mountpoints": [mounted], "tran": None, "vendor": None, "model": None} | more


def disk(*children, tran="usb", size=16e9):
    about = {"tran": tran, "vendor": "Maker   ", "model": "Tiny", "children": children}
    return volume("disk", None, size=size) | about


NEW = disk(volume("sdb1", label="HOLIDAY"))
FROM_A_MAC = disk(volume("sdc1", label="EFI", size=2e8), volume("sdc2", "exfat"))
UNPARTITIONED = volume("sdd", tran="usb")
NTFS = disk(volume("sde1", "ntfs"))
NEVER_OFFERED = [
    disk(volume("sda1", size=9e9), volume("sda2", "ext4", size=7e9, mounted="/")),
    disk(volume("sdf1"), volume("sdf2", "LVM2_member", children=[volume("lv", mounted="/home")])),
    disk(volume("nvme0n1p1"), tran="nvme"),
    volume("sdg", None, tran="usb", size=0),  # an empty reader of memory cards
]


@pytest.fixture
def plug_in(monkeypatch):
    """Gives the commands that would have written to a disk."""

    def plug(*disks):
        def run(*command):
            if command[0] == "lsblk":
                return json.dumps({"blockdevices": disks})
            return written.append(command)

        monkeypatch.setattr(sticks, "_run", run)
        return written

    written = []
    return plug


def test_only_usb_disks_that_the_system_does_not_use_are_offered(plug_in):
    written = plug_in(NEW, FROM_A_MAC, UNPARTITIONED, NTFS, *NEVER_OFFERED)
    found = sticks.plugged_in()
    usable = {"sdb1": True, "sdc2": True, "sdd": True, "sde1": False}
    assert {stick.device: stick.is_usable for stick in found} == usable
    assert (found[0].description, written) == ('Maker Tiny, 16.0 GB, named "HOLIDAY"', [])


def test_only_the_chosen_stick_is_named(plug_in):
    written = plug_in(NEW, FROM_A_MAC, NTFS, *NEVER_OFFERED)
    for other in "id sda1", "id sdc1", "id sde1", "id sdf1", "id nvme0n1p1", "gone", "":
        with pytest.raises(InputError, match="not plugged in"):
            sticks.adopt(other)
    sticks.adopt("id sdb1")
    sticks.adopt("id sdc2")
    assert written == [("fatlabel", "sdb1", "FOVEAGATE"), ("exfatlabel", "sdc2", "FOVEAGATE")]


def test_two_sticks_never_share_the_name(plug_in):
    written = plug_in(NEW, disk(volume("sdh1", label="FOVEAGATE", mounted="/media/foveagate")))
    sticks.adopt("id sdh1")
    with pytest.raises(InputError, match="unplug that one"):
        sticks.adopt("id sdb1")
    assert written == []


def test_the_system_is_asked_in_words_that_it_knows():
    if not sticks.system_path("/sys/block").exists():
        pytest.skip("needs Linux")
    assert all(stick.device.startswith("/dev/") for stick in sticks.plugged_in())
