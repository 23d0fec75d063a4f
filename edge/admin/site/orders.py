"""Unlocking and locking down other doors from the primary."""

import secrets
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from pydantic import BaseModel

from edge.admin.actors import Actor, full_admin
from edge.admin.changes import changing_here, require_admin, require_primary
from edge.admin.site import modes
from edge.admin.site.doors import awaited_mode, bridge_status, printable
from edge.admin.site.pairing import door_named, is_invited
from edge.errors import FoveagateError
from edge.hardware.sockets import Answer, Ask
from edge.store.audit import Action
from edge.store.doors import Door
from edge.store.store import Store

ORDERS = "unlock orders"
GRANT_SECONDS = 3.0  # within which an order must have left the primary
ANSWER_SECONDS = 8.0  # for which the admin waits
Found = TypeVar("Found")


class Order(BaseModel):
    """An order to unlock waits in the store for the bridge, and is dropped when it is late."""

    id: str
    door: str
    actor: str
    time: float
    outcome: str | None = None  # empty once it is done, or else why it was not


class Outcome(NamedTuple):
    text: str
    is_done: bool  # or else the door does it when it is back


def unlock(store: Store, actor: Actor, name: str, here: Ask) -> str:
    """Waits until that door has unlocked, and says so."""
    door = door_named(store, name)
    if door.token == store.doors.own():
        modes.unlock(store, actor, here)
        return f"{door.name} is unlocked."
    order = Order(id=secrets.token_hex(8), door=door.token, actor=actor.name, time=time.time())

    def change() -> None:
        _keep(store, [*(each for each in _orders(store) if each.door != door.token), order])
        store.audit.add(actor.name, Action.DOOR_ORDERED, None, f"{door.name}: unlock")

    store.with_disk_reserve(change)
    answered = _wait_for(
        lambda: [e.outcome for e in _orders(store) if e.id == order.id and e.outcome is not None]
    )
    if not answered:
        raise FoveagateError(f"{door.name} does not answer. It will not unlock later")
    if answered[0]:
        raise FoveagateError(f"{door.name}: {answered[0]}")
    return f"{door.name} is unlocked."


def set_lockdown(store: Store, actor: Actor, name: str | None, on: bool) -> Outcome:
    """Begins or ends a lockdown at the named door, or else at every door of the site.

    A lockdown is on record, so it reaches a door that is cut off as soon as that is back.
    """
    require_admin(actor)
    require_primary(store, "do this there")
    every_door = [door for door in store.doors.all() if not door.expelled]
    on_its_own = [Door(store.doors.own(), "This door")]
    doors = (every_door or on_its_own) if name is None else [door_named(store, name)]
    joined = [door for door in doors if name or not is_invited(store, door)]

    def change() -> None:
        for door in doors:
            if store.doors.mode(door.token).lockdown != on:
                action = Action.LOCKDOWN if on else Action.LOCKDOWN_ENDED
                store.audit.add(actor.name, action, None, door.name)
            store.doors.set_mode(door.token, lockdown=on, lockdown_by=actor.name)

    def unheard() -> list[Door]:
        status = bridge_status(store)
        return [door for door in joined if awaited_mode(store, door, status)]

    changing_here(store, actor, change, undoable=True)
    _wait_for(lambda: not unheard())
    late, deed = unheard(), "lock down" if on else "end its lockdown"
    sentences = (
        f"{door.name} does not answer. It will {deed} as soon as it is back."
        if door in late
        else f"{door.name} is {'locked down' if on else 'out of lockdown'}."
        for door in joined
    )
    return Outcome(" ".join(sentences), not late)


def due_orders(store: Store) -> list[Order]:
    return [
        order
        for order in _orders(store)
        if order.outcome is None and 0 <= time.time() - order.time < GRANT_SECONDS
    ]


def settle_orders(store: Store, door: str, outcomes: Mapping[str, str]) -> None:
    with store.transaction():
        orders = _orders(store)
        for order in orders:
            if order.door == door and order.id in outcomes:
                order.outcome = printable(outcomes[order.id])
        _keep(store, orders)


def carry_out(store: Store, door: Ask, order: Order, primary: str) -> str:
    """Unlocks this follower, and gives the order's outcome."""

    def for_primary(verb: str, **arguments: object) -> Answer:
        return door(f"{verb}_for_primary", **arguments)

    try:
        modes.unlock(store, full_admin(f"{order.actor} at {primary}"), for_primary)
    except FoveagateError as error:
        return str(error)
    return ""


def _wait_for(look: Callable[[], Found]) -> Found:
    deadline = time.monotonic() + ANSWER_SECONDS
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return found


def _orders(store: Store) -> list[Order]:
    return [Order.model_validate(order) for order in store.replication.get(ORDERS) or []]


def _keep(store: Store, orders: list[Order]) -> None:
    store.replication.set(ORDERS, [order.model_dump() for order in orders])
