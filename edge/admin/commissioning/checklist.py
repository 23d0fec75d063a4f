"""What only somebody at the door can check, and who has ticked each item off."""

import time
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from edge.admin.actors import Actor
from edge.admin.changes import changing_here, require_admin
from edge.config import Config
from edge.errors import InputError
from edge.hardware.clock import local_time
from edge.store.audit import Action
from edge.store.store import Store

_TICKS = "checklist"
_ITEMS = {
    "The lock": {
        "key": "With all power off, both the inside handle and the key open the door.",
        "supply": "Health shows no fault, and no under-voltage while the strike is on.",
        "silent": "The relay stays silent through power-on, a reboot, a shutdown and a restart of "
        "the door. On a Pi 5, also watch its pin with a meter.",
        "kill": "Run `sudo systemctl kill -s KILL foveagate` during an unlock. The relay is off "
        "within the unlock time, and the door starts again.",
        "freeze": "The same holds with `-s STOP`. For a lock of the kind gpio, it can take about "
        "20 seconds.",
        "hold": "If you will hold the door open, do so for an hour. The relay never clicks, and "
        "the strike stays within its rated temperature. Repeat both kills during a hold.",
        "kernel": "`cat /sys/module/pinctrl_*/parameters/persist_gpio_outputs` prints `N`. If it "
        "does not, upgrade the kernel.",
        "lock-power": "Cut the lock's or its relay's power, and restore it. The door stays locked "
        "throughout.",
        "lock-network": "Take the relay or the broker off the network, try to come in, and connect "
        "it again. Health shows a fault meanwhile, and the door does not open afterwards.",
    },
    "The camera": {
        "delay": "Wave at the camera. The live view follows within about a second.",
        "colour": "A red object is red in the live view.",
        "unplug-camera": "Unplug the camera. The exit button still opens, and the picture returns "
        "when you plug it in.",
        "heat": "After an hour in the closed case, Health shows a steady frame rate and "
        "temperature.",
        "residents": "Each resident gets in by day and by night, and somebody who is not enrolled "
        "does not.",
        "spoof": "Before a face alone may open the door, check that `sudo foveagate doctor "
        "--spoof` refuses a print and a video on a phone.",
    },
    "The screen, if there is one": {
        "touch": "Touches land where they should, and a keyboard does nothing on the screen.",
        "rotation": "A rotated screen is upright again a few seconds after you switch it off and "
        "on.",
    },
    "The card reader": {
        "card": "The same card is accepted 20 times out of 20, while somebody watches the live "
        "view.",
        "unknown-card": "A card that belongs to nobody is refused and logged.",
        "reader-keys": "On the reader's keys, a PIN followed by `#` works, and `*` clears it.",
        "unplug-reader": "Unplug the reader for a minute. Health shows a fault, which ends a few "
        "seconds after you plug it in.",
        "osdp": "Disconnect the reader's data wires, show a card, and connect them five seconds "
        "later. The door stays locked.",
    },
    "The rest": {
        "wiring": "Each button, the contact, the LED and the buzzer work, and a door left open is "
        "logged.",
        "fire": "A test of the fire alarm appears in the events.",
        "clock": "With no network, cut the power for ten minutes. Afterwards Health either shows "
        "the right time, or says that the clock is not set.",
        "permissions": "`journalctl -b -u foveagate` shows no permission error.",
        "watchdog": "`journalctl -b -g watchdog` shows that systemd uses the hardware watchdog, "
        "with a time-out of 14 seconds.",
    },
}


class Item(NamedTuple):
    key: str
    section: str
    text: str
    by: str | None
    time: datetime | None


def items(store: Store, actor: Actor, config: Config) -> list[Item]:
    """Leaves out what is about a part that this door does not have."""
    require_admin(actor)
    reader, ticks = config.reader, store.settings.get(_TICKS, {})
    applies = {
        "kernel": config.lock.is_wired,
        "lock-network": not config.lock.is_wired,
        "The camera": config.uses_camera,
        "delay": config.camera.kind == "rtsp",
        "unplug-camera": config.camera.kind != "picamera2",  # never a ribbon cable under power
        "The card reader": config.has_reader,
        "reader-keys": reader.keypad,
        "unplug-reader": reader.kind != "wiegand",
        "osdp": reader.kind == "osdp",
        "wiring": bool(config.wiring),
        "fire": "fire_alarm" in config.wiring,
    }
    return [
        Item(key, section, text, by, when and local_time(when, config.clock.zone))
        for section, texts in _ITEMS.items()
        for key, text in texts.items()
        if applies.get(section, True) and applies.get(key, True)
        for by, when in [ticks.get(key) or (None, None)]
    ]


def tick(store: Store, actor: Actor, config: Config, wanted: Mapping[str, bool]) -> None:
    """An item that is ticked already keeps its name and time."""
    known = [item.key for item in items(store, actor, config)]
    if unknown := wanted.keys() - known:
        raise InputError(f"{min(unknown)}: this door's checklist has no such item")

    def change() -> None:
        ticks = store.settings.get(_TICKS, {})
        for key, ticked in wanted.items():
            if ticked != bool(ticks.get(key)):
                ticks[key] = (actor.name, time.time()) if ticked else None
                detail = f"{key} {'ticked' if ticked else 'unticked'}"
                store.audit.add(actor.name, Action.CHECKLIST_CHANGED, detail=detail)
        store.settings.set_local(_TICKS, ticks)

    changing_here(store, actor, change)
