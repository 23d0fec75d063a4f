"""Three real doors on fake hardware, each with its bridge, round the Mosquitto of the primary."""

import json
import random
import time
from contextlib import suppress
from datetime import date

import pytest
from rig import wait_for

from edge import __version__
from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.errors import DoorDownError
from edge.store.events import Filter
from edge.store.faces import Origin

pytestmark = pytest.mark.slow


@pytest.fixture
def doors(make_real_door, join_up):
    doors = make_real_door("Front", "broker = true"), *map(make_real_door, ["Back", "Side"])
    for door in doors:
        door.restart("run")
    join_up(*doors)
    return doors


def all_is_well(front):
    doors = [json.loads(line) for line in front.command("doors", "--json").splitlines()]
    well = [door["version"] for door in doors if door["up_to_date"] and door["lock"]]
    return well == [__version__] * 3


def log_of(store, door):
    return [event[:7] for event in store.events.all(Filter(door=door))]


def test_one_list_at_three_doors_whatever_is_killed(doors, photos, idle_mosquitto):
    front, back, side = doors
    front.command("enrol", "--from", photos)
    ann = front.store.people.named("ann")[0].person.token
    with front.store.transaction():  # so no template is sent, and each follower must train one
        face = front.store.faces.of(ann)[0]
        front.store.faces.add(ann, [face._replace(origin=Origin.LEARNED, day=date.today())])
    wait_for(lambda: len(back.store.faces.of(ann)) == 5 and all_is_well(front))
    back.show("ann")
    front.logged("recognised", "ann")
    assert back.kernel.pulses and not front.kernel.pulses and not side.kernel.pulses
    back.show("nobody")

    accounts.suspend(front.store, full_admin("admin"), ann)
    wait_for(lambda: all(door.store.people.get(ann).rules.suspended for door in doors))
    side.show("ann")
    front.logged("suspended", "ann")
    assert not side.kernel.pulses
    side.show("nobody")

    assert front.command("doors", "unlock", "Side") == "Side is unlocked.\n"
    wait_for(lambda: side.kernel.pulses)
    front.command("doors", "lockdown", "Side")
    listed = f"Side: locked; lockdown; version {__version__}; its clock is not set"
    wait_for(lambda: listed in front.command("doors"))
    front.command("doors", "lockdown", "Side", "--end")

    def wipe_broker():
        idle_mosquitto.kill()
        idle_mosquitto.start()

    kills = [wipe_broker, lambda: back.restart("run")]
    kills += [lambda door=door: door.restart("bridge") for door in doors]
    chance = random.Random(17)
    for step, kill in enumerate(chance.sample(kills * 2, 2 * len(kills))):
        for change in range(4):
            front.store.people.add(f"Member {step}.{change}")
            someone = chance.choice(front.store.people.all()).person.token
            chance.choice([accounts.suspend, accounts.resume, accounts.remove])(
                front.store, full_admin("a"), someone
            )
            with suppress(DoorDownError):
                chance.choice([back, side]).admin("unlock", by=f"Admin {step}.{change}")
            time.sleep(chance.uniform(0, 0.6))
        kill()

    for door in back, side:
        own = door.store.doors.own()
        wait_for(lambda door=door: door.store.people.all() == front.store.people.all())
        wait_for(lambda door=door, own=own: log_of(front.store, own) == log_of(door.store, own))
        assert len(log_of(door.store, own)) > 3
    wait_for(lambda: all_is_well(front))
