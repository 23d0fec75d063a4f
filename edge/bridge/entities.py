"""The entities that Home Assistant finds by MQTT discovery, and the commands that they send."""

from enum import StrEnum

from edge import __version__
from edge.config import Config

EVENT_TYPES = ["unlocked", "refused", "alarm"]


class Command(StrEnum):
    """Each of these is a payload of the one command topic."""

    UNLOCK = "UNLOCK"
    OPEN = "OPEN"
    LOCK = "LOCK"
    LOCKDOWN = "LOCKDOWN"
    END_LOCKDOWN = "END_LOCKDOWN"
    FACES_OFF = "FACES_OFF"
    FACES_ON = "FACES_ON"


def topic_of(device: str, leaf: str) -> str:
    return f"foveagate/door/{device}/{leaf}"


def discovery_topic(device: str) -> str:
    return f"homeassistant/device/{device}/config"


def discovery(config: Config, device: str) -> list[dict[str, object]]:
    """Gives the messages to publish in turn. Leaving an entity out does not remove it, so the first
    message has only the platform of each that is switched off.
    """
    entities, unlock = _entities(device), config.mqtt.unlock
    is_offered = {
        "lock": unlock,  # Home Assistant's lock always has a button to unlock
        "lock_state": not unlock,
        "end_lockdown": unlock,
        "faces": config.door.uses_faces and unlock,  # and its switch can always be turned on
        "faces_state": config.door.uses_faces and not unlock,
        "faces_off": config.door.uses_faces and not unlock,
        "contact": config.inputs.door_contact,
        "picture": config.mqtt.picture,
    }
    offered = {
        key: each | {"unique_id": f"{device}_{key}"}
        for key, each in entities.items()
        if is_offered.get(key, True)
    }
    platforms = {key: {"platform": each["platform"]} for key, each in entities.items()}
    return [
        {
            "device": {"identifiers": [device], "name": config.mqtt.name, "model": "Foveagate"},
            "origin": {"name": "Foveagate", "sw_version": __version__},
            "availability_topic": topic_of(device, "availability"),
            "components": components,
        }
        for components in (platforms | offered, offered)
    ]


def _entities(device: str) -> dict[str, dict[str, object]]:
    commands = topic_of(device, "command")

    def entity(leaf: str, platform: str, name: str | None, **more: object) -> dict[str, object]:
        kind = "image_topic" if platform == "image" else "state_topic"
        return {"platform": platform, "name": name, kind: topic_of(device, leaf), **more}

    def button(name: str, command: Command, icon: str) -> dict[str, object]:
        press = {"command_topic": commands, "payload_press": command}
        return {"platform": "button", "name": name, "icon": icon, **press}

    faults = {"json_attributes_topic": topic_of(device, "faults")}
    lock_states = {"payload_on": "UNLOCKED", "payload_off": "LOCKED"}
    face = "mdi:face-recognition"
    faces = {"payload_on": Command.FACES_ON, "payload_off": Command.FACES_OFF}
    return {
        "lock": entity("lock", "lock", None, command_topic=commands, payload_open=Command.OPEN),
        "lock_state": entity("lock", "binary_sensor", "Lock", device_class="lock", **lock_states),
        "contact": entity("contact", "binary_sensor", "Contact", device_class="door"),
        "problem": entity("problem", "binary_sensor", "Problem", device_class="problem", **faults),
        "mode": entity("mode", "sensor", "Mode", icon="mdi:door"),
        "access": entity("access", "event", "Access", event_types=EVENT_TYPES),
        "bell": entity("bell", "event", "Bell", device_class="doorbell", event_types=["ring"]),
        "picture": entity("picture", "image", "Picture", content_type="image/jpeg"),
        "faces": entity("faces", "switch", "Faces", command_topic=commands, icon=face, **faces),
        "faces_state": entity("faces", "binary_sensor", "Faces", icon=face, **faces),
        "faces_off": button("Turn faces off", Command.FACES_OFF, face),
        "end_hold": button("End hold", Command.LOCK, "mdi:lock"),
        "lockdown": button("Lock down", Command.LOCKDOWN, "mdi:shield-lock"),
        "end_lockdown": button("End lockdown", Command.END_LOCKDOWN, "mdi:shield-lock-open"),
    }
