"""The settings are grouped in topics. Each is a page of the console, and a choice at a restore."""

from typing import NamedTuple

from edge.config.keys import KEYS, Key


class Topic(NamedTuple):
    name: str
    title: str
    summary: str
    parts: tuple[str, ...]  # its sections, and any single keys that it takes from other topics

    @property
    def keys(self) -> list[Key]:
        return [key for key in KEYS.values() if topic_of(key) == self]


_ALL = [
    Topic(
        "door", "Ways in and security", "Choose what opens the door, and for how long.", ("door",)
    ),
    Topic(
        "screen",
        "Screen and languages",
        "Choose what visitors read.",
        ("web.language", "web.notice", "web.bell"),
    ),
    Topic("clock", "Clock and time zone", "People's hours and dates go by these.", ("clock",)),
    Topic("retention", "Keeping data", "Choose when events and faces are erased.", ("retention",)),
    Topic("backup", "Backup folder", "Choose where the automatic backup goes.", ("backup",)),
    Topic("mqtt", "Home Assistant", "Connect the door to your MQTT broker.", ("mqtt",)),
    Topic("console", "Access to the console", "Choose from where it can be reached.", ("web",)),
    Topic("camera", "Camera", "Choose the camera, and turn its picture upright.", ("camera",)),
    Topic("lock", "Lock", "Choose a wired relay, or a lock on the network.", ("lock",)),
    Topic(
        "keypad",
        "Keypad and card reader",
        "Choose how PINs and cards are read.",
        ("keypad", "reader"),
    ),
    Topic(
        "wiring",
        "Inputs and outputs",
        "Give the GPIO number of each part that is fitted.",
        ("inputs", "outputs"),
    ),
    Topic(
        "doors",
        "Several doors",
        "Choose how the doors reach each other.",
        ("mqtt.broker", "mqtt.primary", "mqtt.primary_port"),
    ),
]
TOPICS = {topic.name: topic for topic in _ALL}
_BY_PART = {part: topic for topic in _ALL for part in topic.parts}


def topic_of(key: Key) -> Topic:
    return _BY_PART.get(key.name) or _BY_PART[key.section]
