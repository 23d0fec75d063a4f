"""Unlocking from afar, holding the door open, unlock hours, lockdown, and turning faces off."""

import time
from contextlib import suppress
from typing import NamedTuple

from edge.access.hours import Hours, parse_hours
from edge.access.modes import MAX_HOLD_SECONDS, NEEDS_TIMER
from edge.admin.actors import Actor
from edge.admin.changes import changing_here, require_admin
from edge.config import Config
from edge.errors import DoorDownError, FoveagateError, MistypedError
from edge.hardware.locks import lock_of
from edge.hardware.sockets import Answer, Ask
from edge.store.audit import Action
from edge.store.situation import FACES_OFF, HOURS_ENDED, are_faces_off, is_locked_down, unlock_hours
from edge.store.store import Store


class StoredModes(NamedTuple):
    locked_down: bool
    unlock_hours: Hours | None
    faces_off: bool


def stored(store: Store) -> StoredModes:
    return StoredModes(is_locked_down(store), unlock_hours(store), are_faces_off(store))


def health(ask: Ask) -> Answer:
    """Gives the door's report on its health, which is empty if the door is not running."""
    with suppress(DoorDownError):
        return ask("health")
    return {}


def unlock(store: Store, actor: Actor, ask: Ask) -> None:
    _order(ask, "unlock", by=actor.name)
    store.audit.add(actor.name, Action.UNLOCKED)


def hold(store: Store, actor: Actor, ask: Ask, seconds: float) -> None:
    """Keeps the door unlocked for this long, in place of any hold that is running."""
    require_admin(actor)
    if not 1 <= seconds <= MAX_HOLD_SECONDS:
        raise MistypedError(f"a hold lasts between one second and {MAX_HOLD_SECONDS // 3600} hours")
    _order(ask, "hold", by=actor.name, seconds=seconds)
    store.audit.add(actor.name, Action.HELD_OPEN, detail=f"{seconds / 60:.4g} min")


def release(store: Store, actor: Actor, ask: Ask) -> None:
    """Ends a hold, and leaves the unlock hours as they are.

    If there is no hold, it ends the unlock hours until they next begin, even across a restart.
    """
    require_admin(actor)
    hours_kept = ask("release", by=actor.name).get("hours_kept")

    def change() -> None:
        if not hours_kept:
            store.settings.set_local(HOURS_ENDED, time.time())
        store.audit.add(actor.name, Action.HOLD_ENDED)

    changing_here(store, actor, change)


def set_lockdown(store: Store, actor: Actor, on: bool) -> None:
    """A lockdown is stored, so it holds whether or not the door is running."""

    def change() -> None:
        if is_locked_down(store) != on:
            store.audit.add(actor.name, Action.LOCKDOWN if on else Action.LOCKDOWN_ENDED)
        store.doors.set_mode(lockdown=on, lockdown_by=actor.name)

    changing_here(store, actor, change, undoable=True)


def set_faces_off(store: Store, actor: Actor, off: bool) -> None:
    """While faces are off, this door judges none. That outlasts a restart."""

    def change() -> None:
        if are_faces_off(store) != off:
            store.settings.set_local(FACES_OFF, off or None)
            store.audit.add(actor.name, Action.FACES_TURNED_OFF if off else Action.FACES_TURNED_ON)

    changing_here(store, actor, change)


def set_unlock_hours(store: Store, actor: Actor, config: Config, text: str | None) -> Hours | None:
    """Each door has its own unlock hours. Setting them again undoes a `release`."""
    hours = parse_hours(text) if text and text.strip() else None
    if hours and not lock_of(config).can_hold:
        raise FoveagateError(NEEDS_TIMER)

    def change() -> None:
        if unlock_hours(store) != hours or store.settings.get(HOURS_ENDED):
            store.settings.set_local(HOURS_ENDED, None)
            store.doors.set_mode(unlock_hours=hours and hours.text)
            store.audit.add(
                actor.name, Action.UNLOCK_HOURS_SET, detail=hours.text if hours else "none"
            )

    changing_here(store, actor, change, undoable=True)
    return hours


def _order(ask: Ask, verb: str, **arguments: object) -> None:
    if refused := ask(verb, **arguments).get("refused"):
        raise FoveagateError(refused)
