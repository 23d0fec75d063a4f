"""The door as a device in Home Assistant, which finds it by MQTT discovery."""

import base64
import json
import logging
import math
import time
from contextlib import suppress

from edge import __version__
from edge.access.reasons import Reason, result, words
from edge.admin.reports.feed import EventFeed
from edge.admin.site.doors import Health
from edge.config import Config
from edge.errors import DoorDownError
from edge.hardware.mqtt import Connected, Connection, Input, Message
from edge.hardware.sockets import Ask
from edge.store.events import Event
from edge.store.store import Store

BIRTH = "homeassistant/status"
ACTOR = "Home Assistant"
ECHO_SECONDS = 1.0
MAX_DELAY_SECONDS = 3.0  # of a command
MAX_EVENT_AGE_SECONDS = 60  # a notification about an older one would mislead
EVENT_TYPES = ["unlocked", "refused", "alarm"]
log = logging.getLogger(__name__)


def topic_of(device: str, leaf: str) -> str:
    return f"foveagate/door/{device}/{leaf}"


def will(device: str) -> Message:
    return Message(topic_of(device, "availability"), b"offline", retained=True)


def discovery(config: Config, device: str) -> dict[str, object]:
    def entity(leaf: str, platform: str, name: str | None, **more: object) -> dict[str, object]:
        kind = "image_topic" if platform == "image" else "state_topic"
        return {
            "platform": platform,
            "unique_id": f"{device}_{leaf}",
            "name": name,
            kind: topic_of(device, leaf),
            **more,
        }

    commands = {"command_topic": topic_of(device, "command"), "payload_open": "OPEN"}
    faults = {"json_attributes_topic": topic_of(device, "faults")}
    components = {
        "lock": entity("lock", "lock", None, **commands),
        "contact": entity("contact", "binary_sensor", "Contact", device_class="door"),
        "problem": entity("problem", "binary_sensor", "Problem", device_class="problem", **faults),
        "mode": entity("mode", "sensor", "Mode", icon="mdi:door"),
        "access": entity("access", "event", "Access", event_types=EVENT_TYPES),
        "bell": entity("bell", "event", "Bell", device_class="doorbell", event_types=["ring"]),
        "picture": entity("picture", "image", "Picture", content_type="image/jpeg"),
    }
    fitted = {"contact": config.inputs.door_contact, "picture": config.mqtt.picture}
    return {
        "device": {"identifiers": [device], "name": config.mqtt.name, "model": "Foveagate"},
        "origin": {"name": "Foveagate", "sw_version": __version__},
        "availability_topic": topic_of(device, "availability"),
        "components": {key: each for key, each in components.items() if fitted.get(key, True)},
    }


class HomeAssistant:
    def __init__(self, config: Config, store: Store, connection: Connection, door: Ask) -> None:
        self._config, self._connection, self._door = config, connection, door
        self._events = EventFeed(store)
        self._device = self._events.device
        self._states: dict[str, str] = {}
        self._echo_sent = self._echo_heard = self._unlocked = -math.inf

    def take(self, event: Input, now: float) -> None:
        match event:
            case Connected():
                self._connection.subscribe(BIRTH)
                self._connection.subscribe(self._topic("command"))
                self._connection.subscribe(self._topic("echo"))
                self._echo_sent = -math.inf
                self._announce()
            case Message(topic, b"online") if topic == BIRTH:
                self._announce()
            case Message(topic, payload) if topic == self._topic("echo"):
                with suppress(ValueError):
                    self._echo_heard = float(payload)
            case Message(topic, b"UNLOCK" | b"OPEN") if topic == self._topic("command"):
                if refusal := self._unlock(event, now):
                    log.warning("A command to unlock was ignored: %s.", refusal)

    def tick(self, now: float, health: Health | None, problems: list[str]) -> None:
        if not self._connection.is_up:
            return
        if self._config.mqtt.unlock and now - self._echo_sent > ECHO_SECONDS:
            self._connection.publish(self._topic("echo"), repr(now))
            self._echo_sent = now
        for leaf, state in _states(health, problems).items():
            if self._states.get(leaf) != state:
                self._connection.publish(self._topic(leaf), state, retain=True)
                self._states[leaf] = state
        for event in self._events.take(100):
            if time.time() - event.time < MAX_EVENT_AGE_SECONDS:
                self._publish_event(event)

    def _unlock(self, command: Message, now: float) -> str | None:
        if not self._config.mqtt.unlock:
            return "mqtt.unlock is not set in the configuration"
        if command.retained:
            return "it was retained"
        # The broker keeps the order, so a command is younger than the echo that came before it.
        if not 0 <= now - self._echo_heard < MAX_DELAY_SECONDS:
            return "it was held up on its way"
        if now - self._unlocked < max(self._config.door.unlock_seconds, MAX_DELAY_SECONDS):
            return "it repeats the last one"
        self._unlocked = now
        try:
            return self._door("unlock", by=ACTOR).get("refused")
        except DoorDownError as error:
            return str(error)

    def _announce(self) -> None:
        found = json.dumps(discovery(self._config, self._device))
        self._connection.publish(f"homeassistant/device/{self._device}/config", found, retain=True)
        self._states.clear()

    def _publish_event(self, event: Event) -> None:
        if event.reason == Reason.BELL:
            if picture := self._picture():
                self._connection.publish(self._topic("picture"), picture)
            self._connection.publish(self._topic("bell"), json.dumps({"event_type": "ring"}))
        elif (kind := result(event.reason)) in EVENT_TYPES:
            told = {"event_type": kind, "reason": event.reason, "text": words(event.reason)}
            named = {"person": event.name} if self._config.mqtt.names else {}
            self._connection.publish(self._topic("access"), json.dumps(told | named))

    def _picture(self) -> bytes:
        with suppress(DoorDownError):
            if self._config.mqtt.picture:
                return base64.b64decode(self._door("picture").get("jpeg") or "")
        return b""

    def _topic(self, leaf: str) -> str:
        return topic_of(self._device, leaf)


def _states(health: Health | None, problems: list[str]) -> dict[str, str]:
    if health is None:
        return {"availability": "offline"}
    problems = health.problems + problems
    return {
        "lock": health.lock.upper(),
        "contact": "ON" if health.open else "OFF",
        "problem": "ON" if problems else "OFF",
        "faults": json.dumps({"faults": problems}),
        "mode": health.mode,
        "availability": "online",
    }
