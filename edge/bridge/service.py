"""The bridge's one loop, which serves Home Assistant and this door's part in its site."""

import logging
import math
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from edge.admin.site.doors import (
    HEARTBEAT_SECONDS,
    STATUS,
    BridgeStatus,
    Health,
    health_of,
    last_status,
)
from edge.admin.site.pairing import site_keys
from edge.bridge import broker
from edge.bridge.follower import Follower
from edge.bridge.home_assistant import HomeAssistant, Withdrawal, will
from edge.bridge.joining import Membership, account_of
from edge.bridge.primary import Primary
from edge.bridge.protocol import RoleChangedError
from edge.config import Config
from edge.errors import UsageError
from edge.hardware.clock import Clock, system_zone
from edge.hardware.mqtt import NO_BROKER, Connection, configured_account
from edge.hardware.sockets import Ask
from edge.store.replication import MEMBERSHIP
from edge.store.store import Store

TICK_SECONDS = 0.05
LOOK_SECONDS = 0.2  # between looks at the door's health and at its role
START_SECONDS = 5.0  # in which the other doors can answer, before their silence is a problem
DOOR_DOWN_SECONDS = 2.0  # since asking a frozen door takes long
log = logging.getLogger(__name__)


def serve(config: Config, folder: Path, door: Ask, stopping: Callable[[], bool]) -> None:
    """Begins again whenever this door joins, leaves or founds a site."""
    while not stopping():
        with (
            closing(Store(folder, clock=Clock(config.clock))) as store,
            suppress(RoleChangedError),
            closing(Bridge(config, store, door)) as bridge,
        ):
            while not stopping() and bridge.step():
                pass


class Bridge:
    """Each part has a connection of its own, since they may use different brokers."""

    def __init__(self, config: Config, store: Store, door: Ask) -> None:
        self._config, self._store, self._door = config, store, door
        self._clock = Clock(config.clock)
        self._zone = str(config.clock.zone or system_zone() or "").removeprefix("Etc/") or None
        self._identity = self._read_identity()
        self._keys = site_keys(store)
        found = store.replication.get(MEMBERSHIP)
        member = Membership.model_validate(found) if found else None
        mqtt, device, last = config.mqtt, store.identity(), last_status(store)
        if not (mqtt.host or mqtt.broker or member):
            raise UsageError(NO_BROKER)
        self._links: dict[Follower | Primary | HomeAssistant | Withdrawal, Connection] = {}
        self._role: Follower | Primary | None = None
        self._home: HomeAssistant | None = None
        if member:
            link = Connection(
                account_of(mqtt, member.number, member.broker), f"foveagate-{member.door}"
            )
            since = last.doors[member.door].silent_since if member.door in last.doors else None
            self._role = Follower(store, member, link, door, since or time.time())
            self._links[self._role] = link
        elif keys := self._keys:
            own = broker.own_account(keys, mqtt.primary_port) if mqtt.broker else None
            link = Connection(
                own or configured_account(mqtt), f"foveagate-{keys.public_key[:8].hex()}"
            )
            self._role = Primary(store, keys, link, last.doors)
            self._role.zone, self._role.face_days = self._zone, config.retention.face_days
            self._links[self._role] = link
        if mqtt.host and mqtt.home_assistant:
            link = Connection(configured_account(mqtt), f"foveagate-{device}-home", will(device))
            self._home = HomeAssistant(config, store, link, door)
            self._links[self._home] = link
        elif mqtt.host:
            link = Connection(configured_account(mqtt), f"foveagate-{device}-home")
            self._links[Withdrawal(device, link)] = link
        self._health: Health | None = None
        self._next_look = self._next_health = self._saved_at = -math.inf
        self._saved: object = None
        self._problems: list[str] = []
        self._started = time.monotonic()
        self._accounts: object = None

    def step(self) -> bool:
        """Does one round of work, and gives False once this door's role has changed."""
        self._write_accounts()
        seconds = TICK_SECONDS
        for part, link in self._links.items():
            for event in link.receive(seconds):
                part.take(event, time.monotonic())
            seconds = 0  # the first has waited
        if not self._links:  # no door has been invited yet
            time.sleep(LOOK_SECONDS)
        now = time.monotonic()
        if self._role:
            self._role.tick(now)
        if now < self._next_look:
            return True
        self._next_look = now + LOOK_SECONDS
        if self._read_identity() != self._identity:
            return False
        self._update_status(now)
        return True

    def close(self) -> None:
        for link in self._links.values():
            link.close()

    def _update_status(self, now: float) -> None:
        if now >= self._next_health:
            connected = bool(self._home and self._links[self._home].is_up)
            self._health = health_of(partial(self._door, bell_connected=connected), "status")
            self._next_health = now if self._health else time.monotonic() + DOOR_DOWN_SECONDS
        if isinstance(self._role, Follower):
            own = self._role.status
            own.health, own.zone, own.clock_trusted = self._health, self._zone, bool(self._clock())
        status = BridgeStatus(
            revision=self._store.revision() if isinstance(self._role, Primary) else 0,
            problem=self._links[self._role].problem if self._role else None,
            home_problem=self._links[self._home].problem if self._home else None,
            doors=self._role.statuses(now) if self._role else {},
        )
        if status.model_dump() != self._saved or now - self._saved_at > HEARTBEAT_SECONDS:
            self._saved, self._saved_at = status.model_dump(), now
            status.time = time.time()
            self._save(status)
        if status.problem or status.home_problem or now - self._started > START_SECONDS:
            self._log_problems(status.problems(self._store, self._config.clock.zone))
        if self._home:
            self._home.tick(now, self._health, self._problems)

    def _log_problems(self, problems: list[str]) -> None:
        for problem in problems:
            if problem not in self._problems:
                log.warning("%s", problem)
        if self._problems and not problems:
            log.info("All is well again.")
        self._problems = problems

    def _save(self, status: BridgeStatus) -> None:
        with suppress(sqlite3.OperationalError), self._store.transaction():  # a full disk
            if self._read_identity() == self._identity:
                self._store.replication.set(STATUS, status.model_dump())

    def _write_accounts(self) -> None:
        doors = self._role.doors if isinstance(self._role, Primary) else None
        if self._config.mqtt.broker and self._keys and doors and doors != self._accounts:
            broker.write_files(self._store.folder, self._keys, doors.values())
            self._accounts = doors

    def _read_identity(self) -> object:
        self._store.revision()  # which fails if the file has been replaced
        return self._store.replication.get(MEMBERSHIP), self._store.doors.secret()
