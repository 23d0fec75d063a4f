"""Tells Home Assistant the door's states and events, and carries out its commands."""

import base64
import json
import logging
import math
import time
from contextlib import suppress

from edge.access.modes import Mode
from edge.access.reasons import Reason, result, words
from edge.admin.actors import full_admin
from edge.admin.reports.feed import EventFeed
from edge.admin.site import modes
from edge.admin.site.doors import Health
from edge.bridge.entities import EVENT_TYPES, Command, discovery, discovery_topic, topic_of
from edge.config import Config
from edge.errors import DoorDownError, FoveagateError
from edge.hardware.clock import local_time
from edge.hardware.mqtt import Connected, Connection, Fetched, Input, Message
from edge.hardware.sockets import Ask
from edge.store.events import Event
from edge.store.store import Store

BIRTH = "homeassistant/status"
ACTOR = full_admin("Home Assistant")
ECHO_SECONDS = 1.0
MAX_DELAY_SECONDS = 3.0  # of a command
MAX_EVENT_AGE_SECONDS = 5.0  # a notification about an older one would mislead
_COMMANDS = {command.encode(): command for command in Command}
_OPENING = Command.UNLOCK, Command.OPEN, Command.END_LOCKDOWN, Command.FACES_ON
log = logging.getLogger(__name__)


def will(device: str) -> Message:
    return Message(topic_of(device, "availability"), b"offline", retained=True)


class Withdrawal:
    """Clears what the broker retains of this door, upon which Home Assistant removes the device."""

    def __init__(self, device: str, connection: Connection) -> None:
        self._device, self._connection = device, connection

    def take(self, event: Input, now: float) -> None:
        match event:
            case Connected():
                self._connection.fetch(discovery_topic(self._device))
                self._connection.fetch(topic_of(self._device, "+"))
            case Message(topic, retained=True):
                self._connection.publish(topic, b"", retain=True)


class HomeAssistant:
    def __init__(self, config: Config, store: Store, connection: Connection, door: Ask) -> None:
        self._config, self._store, self._connection, self._door = config, store, connection, door
        self._events = EventFeed(store)
        self._device = self._events.device
        self._unsent: list[Event] = []
        self._states: dict[str, str] = {}
        self._echo_sent = self._echo_heard = self._unlocked = -math.inf

    def take(self, event: Input, now: float) -> None:
        match event:
            case Connected():
                self._connection.subscribe(BIRTH)
                self._connection.subscribe(self._topic("command"))
                self._connection.subscribe(self._topic("echo"))
                self._echo_sent = -math.inf
                self._events, self._unsent = EventFeed(self._store), []
                self._announce()
            case Fetched():
                while self._unsent:
                    self._publish_event(self._unsent.pop(0))
            case Message(topic, b"online") if topic == BIRTH:
                self._announce()
            case Message(topic, payload) if topic == self._topic("echo"):
                with suppress(ValueError):
                    self._echo_heard = float(payload)
            case Message(topic, payload) if (
                topic == self._topic("command") and payload in _COMMANDS
            ):
                try:
                    self._obey(_COMMANDS[payload], event.retained, now)
                except FoveagateError as refusal:
                    log.warning("The command %s was ignored: %s.", _COMMANDS[payload], refusal)

    def tick(self, now: float, health: Health | None, problems: list[str]) -> None:
        if not self._connection.is_up:
            return
        if self._config.mqtt.unlock and now - self._echo_sent > ECHO_SECONDS:
            self._connection.publish(self._topic("echo"), repr(now))
            self._echo_sent = now
        for leaf, state in _states(health, problems, modes.stored(self._store)).items():
            if self._states.get(leaf) != state:
                self._connection.publish(self._topic(leaf), state, retain=True)
                self._states[leaf] = state
        # A broker that hangs would pass waiting events on when it woke, so it answers first.
        if not self._unsent and (events := self._events.take(100)):
            self._unsent = events
            self._connection.fetch(self._topic("unused"))

    def _obey(self, command: Command, retained: bool, now: float) -> None:
        if retained:
            raise FoveagateError("it was retained")
        if command in _OPENING and not self._config.mqtt.unlock:
            raise FoveagateError("mqtt.unlock is not set in the configuration")
        # The broker keeps the order, so a command is younger than the echo that came before it.
        if command in _OPENING and not 0 <= now - self._echo_heard < MAX_DELAY_SECONDS:
            raise FoveagateError("it was held up on its way")
        match command:
            case Command.UNLOCK | Command.OPEN:
                self._unlock(now)
            case Command.LOCK if self._door("status")["mode"] in (
                Mode.HOLD_OPEN,
                Mode.UNLOCK_HOURS,
            ):
                modes.release(self._store, ACTOR, self._door)
            case Command.LOCKDOWN | Command.END_LOCKDOWN:
                modes.set_lockdown(self._store, ACTOR, command is Command.LOCKDOWN)
            case Command.FACES_OFF | Command.FACES_ON:
                modes.set_faces_off(self._store, ACTOR, command is Command.FACES_OFF)

    def _unlock(self, now: float) -> None:
        if now - self._unlocked < max(self._config.door.unlock_seconds, MAX_DELAY_SECONDS):
            raise FoveagateError("it repeats the last one")
        self._unlocked = now
        if refusal := self._door("unlock", by=ACTOR.name).get("refused"):
            raise FoveagateError(refusal)

    def _announce(self) -> None:
        topic = discovery_topic(self._device)
        for message in discovery(self._config, self._device):
            self._connection.publish(topic, json.dumps(message), retain=True)
        self._states.clear()

    def _publish_event(self, event: Event) -> None:
        if time.time() - event.time > MAX_EVENT_AGE_SECONDS:
            return
        moment = local_time(event.time, self._config.clock.zone)
        when = {"time": moment.isoformat(timespec="milliseconds")}
        if event.reason == Reason.BELL:
            if picture := self._picture():
                self._connection.publish(self._topic("picture"), picture)
            self._connection.publish(self._topic("bell"), json.dumps({"event_type": "ring"} | when))
        elif (kind := result(event.reason)) in EVENT_TYPES:
            told = {"event_type": kind, "reason": event.reason, "text": words(event.reason)}
            named = {"person": event.name} if self._config.mqtt.names else {}
            self._connection.publish(self._topic("access"), json.dumps(told | when | named))

    def _picture(self) -> bytes:
        with suppress(DoorDownError):
            if self._config.mqtt.picture:
                return base64.b64decode(self._door("picture").get("jpeg") or "")
        return b""

    def _topic(self, leaf: str) -> str:
        return topic_of(self._device, leaf)


def _states(
    health: Health | None, problems: list[str], stored: modes.StoredModes
) -> dict[str, str]:
    if health is None:
        return {"availability": "offline"}
    problems = health.problems + problems
    return {
        "lock": health.lock.upper(),
        "contact": "ON" if health.open else "OFF",
        "problem": "ON" if problems else "OFF",
        "faults": json.dumps({"faults": problems}),
        "mode": health.mode,
        "faces": Command.FACES_OFF if stored.faces_off else Command.FACES_ON,
        "availability": "online",
    }
