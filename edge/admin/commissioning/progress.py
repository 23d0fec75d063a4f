"""How far the first-run guide has come. That is kept in the store, so it outlasts a reboot."""

import time
from enum import StrEnum, auto

from edge.access.reasons import Reason
from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.admin.system import diagnostics
from edge.config import Config
from edge.errors import InputError
from edge.store.events import Event, Filter
from edge.store.store import Store

RECENT_SECONDS = 600
_OPEN, _PASSED = "guide_open", "guide_passed"
_ENTRIES = [
    Reason.RECOGNISED,
    Reason.FACE_AND_PIN,
    Reason.PIN_ALONE,
    Reason.CARD,
    Reason.CARD_AND_PIN,
    Reason.CARD_AND_FACE,
]


class Check(StrEnum):
    CLOCK = auto()
    CAMERA = auto()
    LOCK = auto()
    KEYPAD = auto()
    ENTRY = auto()
    BACKUP = auto()


def is_open(store: Store) -> bool:
    """A door that had people before anybody opened the guide is in use, and needs none."""
    return bool(store.settings.get(_OPEN, not store.people.count()))


def begin(store: Store, actor: Actor) -> None:
    """Keeps the guide of a new door open once it has people."""
    require_admin(actor)
    if is_open(store) and not store.settings.get(_OPEN):
        store.settings.set_local(_OPEN, True)


def finish(store: Store, actor: Actor) -> None:
    require_admin(actor)
    store.settings.set_local(_OPEN, False)


def record(store: Store, actor: Actor, config: Config, check: Check, passed: bool) -> None:
    """A result holds only for the settings with which it was got."""
    require_admin(actor)
    result = _settings_of(check, config) if passed else None
    if store.settings.get(f"{_PASSED} {check}") != result:
        store.settings.set_local(f"{_PASSED} {check}", result)


def confirm_clock(store: Store, actor: Actor, config: Config) -> None:
    """The door knows whether its time is set, and only the admin whether its zone is right."""
    require_admin(actor)
    if not diagnostics.of_clock(config).ok:
        raise InputError("the door's clock is not set; set it from this phone first")
    record(store, actor, config, Check.CLOCK, True)


def results(store: Store, config: Config) -> dict[Check, bool]:
    """Says of each check that applies to this door whether it has passed."""
    found = {
        check: store.settings.get(f"{_PASSED} {check}") == _settings_of(check, config)
        for check in Check
    }
    found[Check.CLOCK] &= diagnostics.of_clock(config).ok
    found[Check.ENTRY] |= recent_entry(store) is not None
    found[Check.BACKUP] = not any(
        each.warns for each in diagnostics.of_backup(store.folder, config)
    )
    unused = {Check.CAMERA: not config.uses_camera, Check.KEYPAD: not config.takes_pins}
    return {check: passed for check, passed in found.items() if not unused.get(check)}


def recent_entry(store: Store) -> Event | None:
    """An admin's unlock proves too little, and so does an old entry that a backup has brought."""
    wanted = Filter(reasons=_ENTRIES, door=store.doors.own(), since=time.time() - RECENT_SECONDS)
    return next(iter(store.events.newest(wanted, 1)), None)


def _settings_of(check: Check, config: Config) -> str:
    return repr(dict(getattr(config, check, {})))
