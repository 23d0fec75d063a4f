"""How the doors of a site are, from the status that the bridge leaves in the store."""

import time
from datetime import datetime, tzinfo
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel

from edge import __version__
from edge.access.modes import Mode
from edge.admin.site.pairing import is_invited, site_keys
from edge.errors import DoorDownError
from edge.hardware.clock import local_time
from edge.hardware.sockets import Ask
from edge.store.doors import Door
from edge.store.records.subjects import ModeValues, Moment
from edge.store.replication import MEMBERSHIP
from edge.store.store import Store

STATUS = "status"
HEARTBEAT_SECONDS = 30.0
WARNING_SECONDS = 24 * 3600
_NOT_ANSWERING = "the door's service does not answer"


def printable(text: str) -> str:
    """Cleans what a follower wrote, since it is shown on terminals."""
    return "".join(filter(str.isprintable, text[:300]))


_Text = Annotated[str, AfterValidator(printable)]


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
    silent_since: Moment | None = None
    warning: _Text | None = None
    warned: Moment = 0
    mismatch: _Text | None = None  # says which of the two doors to upgrade
    release: _Text | None = None  # the version of Foveagate that it runs
    identity: _Text = ""  # of its store
    lockdown_stamp: _Text = ""  # of the last word on a lockdown that it has
    zone: _Text | None = None
    primary_zone: _Text | None = None
    clock_trusted: bool = True
    expelled: bool = False  # as a follower has found out

    def warn(self, what: str) -> None:
        if time.time() - self.warned > HEARTBEAT_SECONDS or self.warning != what:
            self.warning, self.warned = what, time.time()

    def problems(self, zone: tzinfo | None) -> list[str]:
        if self.expelled:
            return ["it has been expelled, so it gets no more changes and keeps its last list"]
        found = [self.mismatch] if self.mismatch else []
        if self.zone and self.primary_zone and self.zone != self.primary_zone:
            found.append(
                f"it goes by the time zone {self.zone}, and the primary by {self.primary_zone}; "
                "give both the same zone in their settings"
            )
        if not self.clock_trusted:
            found.append("its clock is not set, so it refuses whoever has hours or dates")
        if self.silent_since:
            found.append(f"cut off since {local_time(self.silent_since, zone):%Y-%m-%d %H:%M}")
        if self.warning and time.time() - self.warned < WARNING_SECONDS:
            found.append(f"{self.warning} ({local_time(self.warned, zone):%Y-%m-%d %H:%M})")
        return found


class BridgeStatus(BaseModel):
    time: float = 0
    revision: int = 0  # of the store, which the followers were compared with
    problem: str | None = None  # with the connection to the other doors
    home_problem: str | None = None  # with that to Home Assistant
    doors: dict[str, DoorStatus] = {}  # a primary's followers, or a follower itself

    def problems(self, store: Store, zone: tzinfo | None) -> list[str]:
        names = {door.token: door.name for door in store.doors.all() if not door.expelled}
        names[store.doors.own()] = "This door"
        return [
            *dict.fromkeys(filter(None, [self.problem, self.home_problem])),
            *(
                f"{names[token]}: {problem}"
                for token, status in self.doors.items()
                for problem in status.problems(zone)
                if token in names
            ),
        ]

    def followers_faults(self, store: Store) -> list[str]:
        """Gives what the followers that are in touch say of their own parts."""
        return [
            f"{door.name}: {fault}"
            for door in store.doors.all()
            if not door.expelled and door.token != store.doors.own()
            if (status := self.doors.get(door.token)) and not status.silent_since
            for fault in (status.health.problems if status.health else [_NOT_ANSWERING])
        ]


class DoorView(NamedTuple):
    name: str
    role: Literal["primary", "follower", "invited"]
    is_here: bool
    up_to_date: bool
    cut_off_since: datetime | None
    health: Health | None
    problems: list[str]
    waiting: list[str]
    locked_down: bool  # by the last word on it, which may still be waiting for that door
    version: str | None

    @property
    def facts(self) -> list[str]:
        if self.role == "invited":
            return ["invited, but it has not joined yet"]
        facts = ["the primary"] if self.role == "primary" else []
        if self.role == "follower" and not self.cut_off_since:
            if not self.up_to_date:
                facts.append("not up to date")
            elif not self.problems:  # or it would read as "all is well"
                facts.append("up to date")
        if health := self.health:
            facts += [health.lock, *(["open"] if health.open else [])]
            if health.mode in (Mode.HOLD_OPEN, Mode.UNLOCK_HOURS):
                facts.append(health.mode.replace("_", " "))
        if self.locked_down and not self.waiting:
            facts.append("lockdown")
        facts += [f"waiting for it: {action.replace('_', ' ')}" for action in self.waiting]
        return facts + [f"version {self.version}"] * bool(self.version)


class Place(NamedTuple):
    """This is the door's place among the doors of its site."""

    name: str | None  # None while there is no other door to tell it from
    primary: str | None  # the name of the door that it follows
    is_in_a_site: bool


def place(store: Store) -> Place:
    names = {door.token: door.name for door in store.doors.all()}
    name = names.get(store.doors.own()) if len(names) > 1 else None
    return Place(name, store.doors.primary_name(), bool(names))


def expelled(store: Store) -> list[str]:
    """Names the doors that this primary has expelled, unless a new door has taken the name."""
    doors = store.doors.all() if site_keys(store) else []
    return sorted({d.name for d in doors} - {d.name for d in doors if not d.expelled})


def health_of(door: Ask, verb: str) -> Health | None:
    try:
        return Health.model_validate(door(verb))
    except DoorDownError:
        return None


def last_status(store: Store) -> BridgeStatus:
    """Gives the status that the bridge left, with every door marked as silent since then."""
    status = BridgeStatus.model_validate(store.replication.get(STATUS) or {})
    for door in status.doors.values():
        door.silent_since = door.silent_since or status.time
    return status


def bridge_status(store: Store) -> BridgeStatus:
    status = BridgeStatus.model_validate(store.replication.get(STATUS) or {})
    if abs(time.time() - status.time) < 2 * HEARTBEAT_SECONDS:
        return status
    stopped = "the bridge is not running; see `systemctl status foveagate-bridge`"
    return last_status(store).model_copy(update={"problem": stopped, "home_problem": None})


def awaited_mode(store: Store, door: Door, bridge: BridgeStatus) -> str | None:
    """Gives "lockdown" or "end_lockdown" while a follower has yet to hear of that."""
    word = store.records.get(ModeValues.subject(door.token)).get("lockdown")
    heard = bridge.doors.get(door.token, DoorStatus()).lockdown_stamp
    if not word or door.token == store.doors.own() or heard >= word.stamp:
        return None
    return "lockdown" if word.value else "end_lockdown"


def overview(store: Store, here: Ask, zone: tzinfo | None) -> list[DoorView]:
    """Gives a primary and its followers, or a follower alone. A door on its own gives none."""
    bridge, own = bridge_status(store), store.doors.own()
    statuses = bridge.doors
    doors = [door for door in store.doors.all() if not door.expelled]
    if store.doors.primary_name():
        doors = [Door(own, store.replication.get(MEMBERSHIP)["name"], 1, False)]
    elif not site_keys(store):
        return []
    views, is_compared = [], bridge.revision == store.revision()
    for door in sorted(doors, key=lambda door: door.number):
        status = statuses.get(door.token) or DoorStatus(current=not door.number)
        since, invited = status.silent_since, is_invited(store, door)
        health = health_of(here, "health") if door.token == own else status.health
        problems = status.problems(zone)
        if since and door.token != own:
            health = None
        elif health:
            problems += health.problems
        elif door.token in statuses or door.token == own:
            problems.append(_NOT_ANSWERING)
        elif not invited:
            problems.append("it has not been heard from yet")
        views.append(
            DoorView(
                name=door.name,
                role="invited" if invited else "follower" if door.number else "primary",
                is_here=door.token == own,
                up_to_date=status.current and not since and (is_compared or door.token == own),
                cut_off_since=local_time(since, zone) if since else None,
                health=health,
                problems=problems,
                waiting=list(filter(None, [awaited_mode(store, door, bridge)])),
                locked_down=store.doors.mode(door.token).lockdown,
                version=__version__ if door.token == own else status.release,
            )
        )
    return views
