"""Several doors: inviting and expelling them, how they are, and orders for them.

The bridge does the talking. It leaves its status in the store, and finds its orders there.
"""

import secrets
import socket
import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, tzinfo
from typing import Annotated, Literal, NamedTuple, TypeAlias

from pydantic import AfterValidator, BaseModel, Field

from edge.admin import modes
from edge.config import MqttConfig
from edge.errors import DoorDownError, FoveagateError, InputError, UsageError
from edge.formats.site_keys import CODE_SECRET, MAX_DOORS, Code, SiteKeys, certificate_digest
from edge.hardware.sockets import Answer, Ask
from edge.store.audit import Action
from edge.store.doors import Door
from edge.store.names import clean_name, name_key
from edge.store.replication import MEMBERSHIP
from edge.store.store import Store

SECRET = "site_secret"
STATUS, ORDERS = "status", "orders"
CODE_SECONDS = 3600
HEARTBEAT_SECONDS = 30.0
WARNING_SECONDS = 24 * 3600
UNLOCK_SECONDS = 3.0  # within which an unlock must have left the primary
ORDER_SECONDS = 8.0  # for which the admin waits
AFTER_EXPELLING = "It still holds the list as it was. If it was stolen, give people new PINs."
_DONE = {
    "unlock": "is unlocked",
    "lockdown": "is locked down",
    "end_lockdown": "is out of lockdown",
}

OrderAction: TypeAlias = Literal["unlock", "lockdown", "end_lockdown"]
# A follower wrote it, and it is shown on terminals.
_Text = Annotated[str, AfterValidator(lambda text: "".join(filter(str.isprintable, text[:300])))]
_Time = Annotated[float, Field(ge=0, le=1e11)]


class Health(BaseModel):
    faults: dict[_Text, _Text]
    lock: Literal["locked", "unlocked"]
    open: bool | None
    mode: _Text
    fire_alarm: bool | None

    @property
    def problems(self) -> list[str]:
        return [*self.faults.values(), *(["the fire alarm is on"] if self.fire_alarm else [])]


class DoorStatus(BaseModel):
    health: Health | None = None  # None while the door's service does not answer
    current: bool = False
    silent_since: _Time | None = None
    warning: _Text | None = None
    warned: _Time = 0

    def warn(self, what: str) -> None:
        if time.time() - self.warned > HEARTBEAT_SECONDS or self.warning != what:
            self.warning, self.warned = what, time.time()

    def problems(self, zone: tzinfo | None) -> list[str]:
        found = []
        if self.silent_since:
            found.append(f"cut off since {_local(self.silent_since, zone):%Y-%m-%d %H:%M}")
        if self.warning and time.time() - self.warned < WARNING_SECONDS:
            found.append(f"{self.warning} ({_local(self.warned, zone):%Y-%m-%d %H:%M})")
        return found


class BridgeStatus(BaseModel):
    time: float = 0
    problem: str | None = None
    doors: dict[str, DoorStatus] = {}  # a primary's followers, or a follower itself

    def problems(self, store: Store, zone: tzinfo | None) -> list[str]:
        names = {door.token: door.name for door in store.doors.all() if not door.expelled}
        names[store.doors.own()] = "This door"
        return [
            *([self.problem] if self.problem else []),
            *(
                f"{names[token]}: {problem}"
                for token, status in self.doors.items()
                for problem in status.problems(zone)
                if token in names
            ),
        ]


class Invitation(NamedTuple):
    door: str
    secret: str
    until: float
    used_by: str | None = None


class Order(BaseModel):
    id: str
    door: str
    action: OrderAction
    actor: str
    time: float
    outcome: str | None = None  # empty once it is done, or else why it was not


class DoorView(NamedTuple):
    name: str
    role: Literal["primary", "follower", "invited"]
    is_here: bool
    up_to_date: bool
    cut_off_since: datetime | None
    health: Health | None
    problems: list[str]
    waiting: list[OrderAction]

    @property
    def facts(self) -> list[str]:
        if self.role == "invited":
            return ["invited, but it has not joined yet"]
        facts = ["the primary"] if self.role == "primary" else []
        if self.role == "follower" and not self.cut_off_since:
            facts.append("up to date" if self.up_to_date else "not up to date")
        if health := self.health:
            facts += [health.lock, *(["open"] if health.open else [])]
            facts += [health.mode.replace("_", " ")] if health.mode != "normal" else []
        return facts + [f"waiting for it: {action.replace('_', ' ')}" for action in self.waiting]


def primary_name(store: Store) -> str | None:
    """None unless this door follows."""
    return store.doors.primary_name()


def door_names(store: Store) -> dict[str, str]:
    """By token. It is empty with a single door."""
    names = {door.token: door.name for door in store.doors.all()}
    return names if len(names) > 1 else {}


def site_keys(store: Store) -> SiteKeys | None:
    """None unless this door is a primary."""
    secret = store.settings.get(SECRET)
    return SiteKeys(bytes.fromhex(secret)) if secret else None


def invitation_key(number: int) -> str:
    return f"invitation {number}"


def invite(store: Store, actor: str, config: MqttConfig, name: str) -> str:
    """The command to run at the new door. The first invitation makes this door a primary."""
    _require_primary(store)
    if not (config.host or config.broker):
        raise UsageError(
            "several doors need a broker. Run the installer again with --broker, or set host "
            "under [mqtt] in the configuration"
        )
    name, secret = clean_name(name), secrets.token_bytes(CODE_SECRET)
    with store.transaction():
        if not (keys := site_keys(store)):
            store.settings.set(SECRET, (site_secret := secrets.token_bytes(32)).hex())
            store.replication.forget_doors()  # which a follower's backup has
            keys = SiteKeys(site_secret)
        store.doors.put(Door(store.doors.own(), clean_name(config.name), 0, False))
        door = _door_to_invite(store, name)
        invitation = Invitation(door.token, secret.hex(), time.time() + CODE_SECONDS)
        store.replication.set(invitation_key(door.number), invitation._asdict())
        store.audit.add(actor, Action.DOOR_INVITED, None, name)
    if not config.broker:
        return f"sudo foveagate doors join {Code(door.number, secret).text}"
    digest = certificate_digest(keys.broker_identity()[1])
    code = Code(door.number, secret, keys.broker_password(door.number), digest)
    return f"sudo foveagate doors join {code.text} --primary {socket.gethostname()}.local"


def expel(store: Store, actor: str, name: str) -> None:
    with store.transaction():
        door = _named(store, name)
        if door.token == store.doors.own():
            raise InputError(f"{door.name} is the primary, which cannot be expelled")
        store.doors.put(door._replace(expelled=True))
        _keep_orders(store, [order for order in _orders(store) if order.door != door.token])
        store.audit.add(actor, Action.DOOR_EXPELLED, None, door.name)


def require_free_to_join(store: Store, replace_people: bool) -> None:
    if primary := primary_name(store):
        raise FoveagateError(f"this door follows {primary}; run `foveagate doors leave` first")
    if any(door.number and not door.expelled for door in store.doors.all()) and site_keys(store):
        raise FoveagateError("other doors follow this one; expel them first")
    if store.people.count() and not replace_people:
        raise FoveagateError(
            "people are enrolled at this door, and the primary's list would take their place. "
            "Make a backup if you need them, and add --replace"
        )


def join(store: Store, actor: str, membership: Mapping[str, object]) -> None:
    with store.transaction():
        for account in store.people.all():
            store.people.forget(account.person.token)
        store.replication.reset()
        store.replication.forget_doors()
        store.doors.set_own(str(membership["door"]))
        store.settings.set(SECRET, None)
        store.replication.set(MEMBERSHIP, membership)
        store.audit.add(actor, Action.DOOR_JOINED, None, str(membership["primary"]))


def leave(store: Store, actor: str) -> None:
    with store.transaction():
        if not (primary := primary_name(store)):
            raise FoveagateError("this door does not follow another")
        store.replication.reset()
        store.replication.forget_doors()
        for group in store.groups.all():
            doors = None if group.holds_at(store.doors.own()) else frozenset[str]()
            store.groups.put(replace(group, doors=doors))
        store.audit.add(actor, Action.DOOR_LEFT, None, primary)


def health_of(door: Ask, verb: str) -> Health | None:
    try:
        return Health.model_validate(door(verb))
    except DoorDownError:
        return None


def last_status(store: Store) -> BridgeStatus:
    """As the bridge left it, but that nobody has been heard since."""
    status = BridgeStatus.model_validate(store.replication.get(STATUS) or {})
    for door in status.doors.values():
        door.silent_since = door.silent_since or status.time
    return status


def bridge_status(store: Store) -> BridgeStatus:
    status = BridgeStatus.model_validate(store.replication.get(STATUS) or {})
    if abs(time.time() - status.time) < 2 * HEARTBEAT_SECONDS:
        return status
    stopped = "the bridge is not running; see `systemctl status foveagate-bridge`"
    return last_status(store).model_copy(update={"problem": stopped})


def overview(store: Store, here: Ask, zone: tzinfo | None) -> list[DoorView]:
    """A primary and its followers, or a follower alone. A door on its own has none."""
    statuses, own, follows = bridge_status(store).doors, store.doors.own(), primary_name(store)
    doors = [door for door in store.doors.all() if not door.expelled]
    if follows:
        doors = [Door(own, store.replication.get(MEMBERSHIP)["name"], 1, False)]
    elif not site_keys(store):
        return []
    orders, views = due_orders(store), []
    for door in sorted(doors, key=lambda door: door.number):
        status = statuses.get(door.token) or DoorStatus(current=not door.number)
        since, invited = status.silent_since, _is_invited(store, door)
        health = health_of(here, "health") if door.token == own else status.health
        problems = status.problems(zone)
        if since and door.token != own:
            health = None
        elif health:
            problems += health.problems
        elif door.token in statuses or door.token == own:
            problems.append("the door's service does not answer")
        elif not invited:
            problems.append("it has not been heard from yet")
        views.append(
            DoorView(
                name=door.name,
                role="invited" if invited else "follower" if door.number else "primary",
                is_here=door.token == own,
                up_to_date=status.current and not since,
                cut_off_since=_local(since, zone) if since else None,
                health=health,
                problems=problems,
                waiting=[order.action for order in orders if order.door == door.token],
            )
        )
    return views


def give_order(store: Store, actor: str, name: str, action: OrderAction, here: Ask) -> str:
    """Waits until it is done, and says so. A lockdown or its end waits for a silent door."""
    door = _named(store, name)
    done = f"{door.name} {_DONE[action]}."
    order = Order(
        id=secrets.token_hex(8), door=door.token, action=action, actor=actor, time=time.time()
    )
    if door.token == store.doors.own():
        _do(store, here, order, actor)
        return done

    def is_kept(other: Order) -> bool:
        same_kind = (other.action == "unlock") == (action == "unlock")
        return not (other.door == door.token and same_kind)

    def change() -> None:
        _keep_orders(store, [*filter(is_kept, _orders(store)), order])
        store.audit.add(actor, Action.DOOR_ORDERED, None, f"{door.name}: {action}")

    store.with_disk_reserve(change)
    deadline = time.monotonic() + ORDER_SECONDS
    while time.monotonic() < deadline:
        outcome = next((each.outcome for each in _orders(store) if each.id == order.id), None)
        if outcome:
            raise FoveagateError(f"{door.name}: {outcome}")
        if outcome is not None:
            return done
        time.sleep(0.05)
    if action == "unlock":
        raise FoveagateError(f"{door.name} does not answer, and will not unlock later")
    raise FoveagateError(f"{door.name} does not answer. It will do this as soon as it is back")


def due_orders(store: Store) -> list[Order]:
    return [
        order
        for order in _orders(store)
        if order.outcome is None
        and (order.action != "unlock" or 0 <= time.time() - order.time < UNLOCK_SECONDS)
    ]


def settle_orders(store: Store, door: str, outcomes: Mapping[str, str]) -> None:
    with store.transaction():
        orders = _orders(store)
        for order in orders:
            if order.door == door and order.id in outcomes:
                order.outcome = "".join(filter(str.isprintable, outcomes[order.id][:300]))
        _keep_orders(store, orders)


def carry_out(store: Store, door: Ask, order: Order, primary: str) -> str:
    """At a follower. It gives the order's outcome."""

    def for_primary(verb: str, **arguments: object) -> Answer:
        return door(f"{verb}_for_primary", **arguments)

    try:
        _do(store, for_primary, order, f"{order.actor} at {primary}")
    except FoveagateError as error:
        return str(error)
    return ""


def _do(store: Store, door: Ask, order: Order, actor: str) -> None:
    if order.action == "unlock":
        modes.unlock(store, actor, door)
    else:
        modes.set_lockdown(store, actor, order.action == "lockdown")


def _orders(store: Store) -> list[Order]:
    return [Order.model_validate(order) for order in store.replication.get(ORDERS) or []]


def _keep_orders(store: Store, orders: list[Order]) -> None:
    store.replication.set(ORDERS, [order.model_dump() for order in orders])


def _require_primary(store: Store) -> None:
    if primary := primary_name(store):
        raise FoveagateError(f"this door follows {primary}, so do this there")


def _named(store: Store, name: str) -> Door:
    _require_primary(store)
    for door in store.doors.all():
        if name_key(door.name) == name_key(name) and not door.expelled:
            return door
    raise InputError(f"{name}: there is no such door; `foveagate doors` lists them")


def _is_invited(store: Store, door: Door) -> bool:
    found = store.replication.get(invitation_key(door.number))
    return bool(found) and found["door"] == door.token and not found["used_by"]


def _door_to_invite(store: Store, name: str) -> Door:
    """A new one takes the place of its expelled namesakes in every group."""
    doors = store.doors.all()
    namesakes = [door for door in doors if name_key(door.name) == name_key(name)]
    if door := next((door for door in namesakes if not door.expelled), None):
        if not _is_invited(store, door):
            raise InputError(f"there is a door called {door.name}; expel it, or use another name")
        return door
    if (number := max(door.number for door in doors) + 1) > MAX_DOORS:
        raise FoveagateError(f"a primary can invite {MAX_DOORS} doors in all")
    store.doors.put(door := Door(secrets.token_hex(16), name, number, False))
    for group in store.groups.all():
        if group.doors and group.doors & {old.token for old in namesakes}:
            store.groups.save(replace(group, doors=group.doors | {door.token}))
    return door


def _local(moment: float, zone: tzinfo | None) -> datetime:
    return datetime.fromtimestamp(moment, zone).astimezone(zone)
