"""Three real doors on fake hardware, each with its bridge, round the Mosquitto of the primary."""

import json
import os
import random
import time
from contextlib import closing, suppress
from datetime import date
from unittest import mock

import pytest
from rig import Rig, wait_for

from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.cli.main import main
from edge.errors import DoorDownError
from edge.store.events import Filter
from edge.store.faces import Origin
from edge.store.store import Store


class Door(Rig):
    def __init__(self, folder, scenes, fakes, monkeypatch, capsys, mqtt):
        folder.mkdir()
        super().__init__(folder, folder / "state", scenes, fakes, monkeypatch)
        self._environment, self._capsys = dict(os.environ), capsys
        self.configure(f'[mqtt]\nname = "{folder.name}"\n{mqtt}')
        self.store, self.running = Store(self.state), {}

    def restart(self, command):
        if old := self.running.get(command):
            assert old.poll() is None, self.log()
            old.kill()
            old.wait()
        with mock.patch.dict(os.environ, self._environment):
            self.running[command] = self.launch(command)

    def command(self, *arguments):
        self._capsys.readouterr()
        line = ["--state", self.state, "--config", self.config, *arguments]
        status, (out, err) = main(list(map(str, line))), self._capsys.readouterr()
        assert status == 0, err
        return out

    def close(self):
        super().close()
        self.store.close()


@pytest.fixture
def doors(tmp_path, scenes, fakes, monkeypatch, capsys, idle_mosquitto, stack):
    def make(name, more=""):
        mqtt = f"primary_port = {idle_mosquitto.port}\n{more}"
        door = Door(tmp_path / name, scenes, fakes, monkeypatch, capsys, mqtt)
        stack.enter_context(closing(door)).restart("run")
        return door

    front, *followers = make("Front", "broker = true"), make("Back"), make("Side")
    front.restart("bridge")
    lines = [front.command("doors", "invite", door.folder.name).split() for door in followers]
    wait_for((front.state / "broker/passwords").exists)
    idle_mosquitto.configure_as_installed(front.state)
    idle_mosquitto.start()
    for door, (_, _, *arguments, _) in zip(followers, lines, strict=True):
        assert "follows Front" in door.command(*arguments, "127.0.0.1")
        door.restart("bridge")
    return front, *followers


def all_is_well(front):
    doors = [json.loads(line) for line in front.command("doors", "--json").splitlines()]
    return len(doors) == 3 and all(door["up_to_date"] and door["lock"] for door in doors)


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
    wait_for(lambda: "Side: up to date; locked; lockdown" in front.command("doors"))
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
