import itertools
import socket
import tempfile
from collections import deque
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from edge.access.authorise import Request
from edge.access.observation import FaceCredential, Observation
from edge.access.reasons import Reason
from edge.access.rules import Rules
from edge.config import Config
from edge.door.checker import Checker
from edge.door.controller import Controller
from edge.door.relay import Relay
from edge.hardware.locks import SimulatedLock
from edge.hardware.readers import CardRead
from edge.store.people import values_of_rules
from edge.store.situation import read_situation
from edge.store.store import Store

TICK = 0.05


class Bench:
    """The real controller, checker and store, on a simulated clock. It is Monday at noon.

    Ann is number 1, with the PIN 111111 and the card 101, and so on. Dee is a guest.
    """

    def __init__(self, folder, policy="face+pin", seconds=2, door=(), dry_run=False, **sections):
        self.store, self.people = Store(folder), {}
        self.store.sql.execute("PRAGMA synchronous=OFF")
        self.store.throttles.sql.execute("PRAGMA synchronous=OFF")
        for number, name in enumerate(["ann", "bob", "cy", "dee"], 1):
            person = self.store.people.add(name, Rules(pin_alone=name == "dee"))
            self.store.credentials.set_pin(person.token, str(number) * 6)
            self.store.credentials.add_card(person.token, f"10{number}")
            self.people[name] = person
        self._dry_run = dry_run
        self.start(policy, seconds, door, **sections)

    def start(self, policy="face+pin", seconds=2, door=(), **sections):
        door = {"policy": policy, "unlock_seconds": seconds, **dict(door)}
        self.config = Config.model_validate({"door": door, "keypad": {"usb": True}} | sections)
        self.now, self.noon, self.log, self.answers = 1000.0, datetime(2027, 3, 1, 12), [], []
        self.lock, self._attempts = SimulatedLock(lambda: self.now), deque()
        self.finished = []  # enrolments
        self.door = Controller(
            self.config,
            Relay(self.lock),
            self._attempts.append,
            self.log.append,
            self.finished.append,
        )
        self._checker = Checker(self.config, self.clock, lambda: self.now, dry_run=self._dry_run)
        self.follow()

    def clock(self):
        return self.noon and self.noon + timedelta(seconds=self.now - 1000)

    def follow(self):
        self._situation = read_situation(self.store, self.config, self.clock())
        self.take(self._situation)

    def take(self, *events):
        for event in events:
            reply = self.door.take(event, self.now)
            while self._attempts:
                self.answers.append(self._checker.check(self.store, self._attempts.popleft()))
                self.door.take(self.answers[-1], self.now)
        return reply

    def checked_only(self, *events):
        """The answer to these, which the controller has yet to be given."""
        for event in events:
            self.door.take(event, self.now)
        return self._checker.check(self.store, self._attempts.popleft())

    def wait(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            self.take(replace(self._situation, moment=self.clock()))

    def see(self, shown, track=1, seconds=0.1, *, certain=True, live=True, moved=True):
        """`shown` is a reason, a name, or several names for a likely face."""
        for _ in range(round(seconds * 10)):
            if isinstance(shown, Reason):
                self.take(Observation(self.now, track, shown))
            else:
                likely = tuple(self.people[name] for name in shown.split())
                sure = likely[0] if certain and len(likely) == 1 else None
                face = FaceCredential(self.now, track, sure, likely, live, moved, bytes)
                self.take(Observation(self.now, track, None, face))
            self.wait(0.1)

    def type(self, digits):
        self.take(*digits, "enter")

    def tap(self, card, age=0):
        self.take(CardRead(str(card), self.now - age))

    def ask(self, reason, seconds=0):
        return self.take(Request(self.now, reason, "root", seconds)).reason

    def rules(self, name, **rules):
        self.store.people.set(self.people[name].token, **values_of_rules(Rules(**rules)))

    def status(self):
        return self.door.status(self.now)

    def view(self):
        return self.status().view

    def events(self):
        people = (getattr(each, "person", None) for each in self.log)
        return [
            f"{each.reason} {person.name}" if person else each.reason
            for each, person in zip(self.log, people, strict=True)
        ]

    def pulses(self):
        return sum(unlocked for _, unlocked in self.lock.changes)


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """Makes benches. A PIN is its own hash there, which saves time."""
    monkeypatch.setattr("edge.store.hashing.matches", lambda stored, pin: stored == pin)
    made, folders = [], itertools.count()

    def make(*arguments, **options):
        made.append(Bench(tmp_path / f"bench{next(folders)}", *arguments, **options))
        return made[-1]

    yield make
    for each in made:
        each.store.close()


@pytest.fixture
def guest(foveagate, store):
    """What a guest types."""
    record = foveagate("add", "--json", "plumber").records[0]
    return f"{record['number']}{record['pin']}"


@pytest.fixture
def systemd(monkeypatch):
    """The socket that hears the door's notices, with a watchdog of four seconds."""
    with (
        tempfile.TemporaryDirectory() as short,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener,
    ):
        listener.bind(f"{short}/notify")
        listener.settimeout(40)
        monkeypatch.setenv("NOTIFY_SOCKET", f"{short}/notify")
        monkeypatch.setenv("WATCHDOG_USEC", "4000000")
        yield listener
