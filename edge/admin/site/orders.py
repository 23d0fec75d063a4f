"""Unlocking and locking down other doors. The bridge finds these orders in the store."""

import secrets
import time
from collections.abc import Mapping
from typing import Literal, TypeAlias

from pydantic import BaseModel

from edge.admin.actors import Actor, full_admin
from edge.admin.changes import require_admin
from edge.admin.site import modes
from edge.admin.site.pairing import door_named
from edge.errors import FoveagateError
from edge.hardware.sockets import Answer, Ask
from edge.store.audit import Action
from edge.store.store import Store

ORDERS = "orders"
GRANT_SECONDS = 3.0  # within which an order that lets people in must have left the primary
ORDER_SECONDS = 8.0  # for which the admin waits
_DONE = {
    "unlock": "is unlocked",
    "lockdown": "is locked down",
    "end_lockdown": "is out of lockdown",
}
_UNANSWERED = {
    "unlock": "It will not unlock later",
    "lockdown": "It will lock down as soon as it is back",
    "end_lockdown": "If it is locked down, it stays so; try again when it is back",
}
OrderAction: TypeAlias = Literal["unlock", "lockdown", "end_lockdown"]


class Order(BaseModel):
    id: str
    door: str
    action: OrderAction
    actor: str
    time: float
    outcome: str | None = None  # empty once it is done, or else why it was not

    @property
    def grants(self) -> bool:
        """Such an order is dropped when it is late, since things may have changed meanwhile."""
        return self.action != "lockdown"


def give_order(store: Store, actor: Actor, name: str, action: OrderAction, here: Ask) -> str:
    """Waits until it is done, and says so. Only a lockdown waits for a silent door."""
    if action != "unlock":
        require_admin(actor)
    door = door_named(store, name)
    done = f"{door.name} {_DONE[action]}."
    order = Order(
        id=secrets.token_hex(8), door=door.token, action=action, actor=actor.name, time=time.time()
    )
    if door.token == store.doors.own():
        _do(store, here, order, actor)
        return done

    def is_kept(other: Order) -> bool:
        same_kind = (other.action == "unlock") == (action == "unlock")
        return not (other.door == door.token and same_kind)

    def change() -> None:
        _keep_orders(store, [*filter(is_kept, _orders(store)), order])
        store.audit.add(
            actor.name, Action.DOOR_ORDERED, None, f"{door.name}: {action.replace('_', ' ')}"
        )

    store.with_disk_reserve(change)
    deadline = time.monotonic() + ORDER_SECONDS
    while time.monotonic() < deadline:
        outcome = next((each.outcome for each in _orders(store) if each.id == order.id), None)
        if outcome:
            raise FoveagateError(f"{door.name}: {outcome}")
        if outcome is not None:
            return done
        time.sleep(0.05)
    raise FoveagateError(f"{door.name} does not answer. {_UNANSWERED[action]}")


def due_orders(store: Store) -> list[Order]:
    return [
        order
        for order in _orders(store)
        if order.outcome is None
        and (not order.grants or 0 <= time.time() - order.time < GRANT_SECONDS)
    ]


def settle_orders(store: Store, door: str, outcomes: Mapping[str, str]) -> None:
    with store.transaction():
        orders = _orders(store)
        for order in orders:
            if order.door == door and order.id in outcomes:
                order.outcome = printable(outcomes[order.id])
        _keep_orders(store, orders)


def printable(text: str) -> str:
    """For what a follower wrote, since it is shown on terminals."""
    return "".join(filter(str.isprintable, text[:300]))


def carry_out(store: Store, door: Ask, order: Order, primary: str) -> str:
    """At a follower. It gives the order's outcome."""

    def for_primary(verb: str, **arguments: object) -> Answer:
        return door(f"{verb}_for_primary", **arguments)

    try:
        _do(store, for_primary, order, full_admin(f"{order.actor} at {primary}"))
    except FoveagateError as error:
        return str(error)
    return ""


def _do(store: Store, door: Ask, order: Order, actor: Actor) -> None:
    if order.action == "unlock":
        modes.unlock(store, actor, door)
    else:
        modes.set_lockdown(store, actor, order.action == "lockdown")


def _orders(store: Store) -> list[Order]:
    return [Order.model_validate(order) for order in store.replication.get(ORDERS) or []]


def _keep_orders(store: Store, orders: list[Order]) -> None:
    store.replication.set(ORDERS, [order.model_dump() for order in orders])
