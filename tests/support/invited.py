"""A member who enrols at a rig's door with an invitation, on the real processes.

The door needs SETTINGS. These helpers stand in for its screen.
"""

import shutil
import time

from rig import wait_for

from edge.access.enrolment import AGREE, DECLINE, SETTLING_SECONDS
from edge.cli.main import main
from edge.models.installed import networks_folder

PIN = "402917"
SETTINGS = '[keypad]\nusb = true\n[clock]\nsource = "system"\n'


def install_networks(state, shared, networks):
    shutil.copytree(networks, networks_folder(state))
    assert main(["--state", str(state), "models", "install", "--from", str(shared / "models")]) == 0


def two_days(shared, person="0004"):
    """Gives a clip of one NUAA person, and a clip of them from another day."""
    first, *others = sorted((shared / "faces/nuaa/live" / person).iterdir())
    return first, next(clip for clip in others if clip.name[:4] != first.name[:4])


def reach(rig, *cues):
    """Waits for one of these cues, and then for as long as a reader of it would."""
    view = wait_for(lambda: (view := rig.screen("view"))["cue"] in cues and view)
    rig.screen("shown", session=view["session"], language="en")
    time.sleep(SETTLING_SECONDS + 0.2)
    return view


def enrol_at_door(rig, code, clip=None, pin=PIN):
    """They agree and pose as in `clip`, or decline if there is none. It gives the last view."""
    rig.type(code.replace(" ", ""))
    if reach(rig, "consent", "new_pin")["cue"] == "consent":
        rig.show(clip or "nobody")
        rig.type(AGREE if clip else DECLINE, enter=False)
        wait_for(lambda: rig.cue() != "consent")
        assert reach(rig, "consent", "new_pin")["cue"] == "new_pin", rig.log()
    rig.show("nobody")
    for entry in pin, pin, code.replace(" ", "")[-6:]:
        rig.type(entry)
    last = reach(rig, "enrolled")
    rig.type("")
    wait_for(lambda: rig.cue() == "idle")
    return last


def come_to_door(rig, clip, pin=PIN):
    """They show their face, and type their PIN if they are asked. It gives the last cue."""
    rig.show(clip)
    if wait_for(lambda: (cue := rig.cue()) in ("pin", "no_entry", "welcome") and cue) == "pin":
        rig.type(pin)
    last = wait_for(lambda: (cue := rig.cue()) in ("no_entry", "welcome") and cue)
    rig.show("nobody")
    return last
