"""The main job on real input: `foveagate run`, as installed, lets residents in on later days."""

import time

import pytest
from invited import install_networks
from rig import wait_for

from edge.admin.people import accounts

pytestmark = pytest.mark.slow


def test_people_enrolled_on_their_first_day_are_let_in_on_later_ones(
    rig, foveagate, store, shared, networks
):
    nuaa, pins, visits = shared / "faces/nuaa", {}, []
    for name in "ann", "bob", "cy":
        assert foveagate("remove", name).status == 0
    install_networks(rig.state, shared, networks)
    for person in sorted((nuaa / "live").iterdir()):
        first, *others = sorted(person.iterdir())
        assert "enrolled" in foveagate("enrol", person.name, first).out
        pins[person.name] = foveagate("pin", "--json", person.name).records[0]["pin"]
        visits += [clip for clip in others if clip.name[:4] != first.name[:4]]
    assert len(visits) == 20
    rig.configure("[keypad]\nusb = true", policy=None, seconds=0.2)
    rig.run()

    def leave():
        rig.show("nobody")
        time.sleep(1.5)  # a track outlasts a second out of view
        wait_for(lambda: rig.cue() == "idle")

    rig.show(sorted((nuaa / "print" / (name := visits[0].parent.name)).iterdir())[0])
    wait_for(lambda: rig.cue() == "not_recognised")
    rig.type(pins[name])
    rig.logged("face_needed")
    leave()
    assert rig.kernel.pulses == []

    entered = []
    for clip in visits:
        rig.show(clip)
        wait_for(lambda: rig.cue() == "pin")
        rig.type(pins[name := clip.parent.name])
        entered.append(name)
        rig.logged("face_and_pin", name, entered.count(name))
        leave()
    assert [name for _, name in rig.events() if name] == entered
    assert len(rig.kernel.pulses) == 20
    assert wait_for(lambda: any(face.learned for face in faces_of(store, name)))


def faces_of(store, name):
    return store.faces.of(accounts.find(store, name).person.token)
