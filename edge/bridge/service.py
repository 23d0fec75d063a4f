"""The bridge's one loop, which serves Home Assistant and this door's part in its site."""

import logging
import math
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from edge.admin.doors import HEARTBEAT_SECONDS, STATUS, BridgeStatus, Health, health_of, last_status
from edge.admin.membership import SECRET, site_keys
from edge.bridge import broker, home_assistant
from edge.bridge.connection import Account, Connection, configured_account
from edge.bridge.follower import Follower
from edge.bridge.joining import Membership, account_of
from edge.bridge.primary import Primary
from edge.bridge.protocol import RoleChangedError
from edge.config import Config
from edge.hardware.sockets import Ask
from edge.store.replication import MEMBERSHIP
from edge.store.store import Store

TICK_SECONDS = 0.05
LOOK_SECONDS = 0.2  # between looks at the door's health and at its role
START_SECONDS = 5.0  # in which the other doors can answer, before their silence is a problem
DOOR_DOWN_SECONDS = 2.0  # since asking a frozen door takes long
log = logging.getLogger(__name__)


def serve(config: Config, folder: Path, door: Ask, stopping: Callable[[], bool]) -> None:
    """Begins again whenever this door joins, leaves, founds a site or is restored."""
    while not stopping():
        with closing(Store(folder, patience=30)) as store, suppress(RoleChangedError):
            if config.mqtt.broker and not (site_keys(store) or store.doors.primary_name()):
                time.sleep(1)  # no door has been invited yet
                continue
            with closing(Bridge(config, store, door)) as bridge:
                while not stopping() and bridge.step():
                    pass


class Bridge:
    def __init__(self, config: Config, store: Store, door: Ask) -> None:
        self._config, self._store, self._door = config, store, door
        self._identity = self._read_identity()
        self._keys = site_keys(store)
        found = store.replication.get(MEMBERSHIP)
        member = Membership.model_validate(found) if found else None
        device, last = store.identity(), last_status(store)
        at_home = config.mqtt.home_assistant and config.mqtt.host and not (member and member.broker)
        will = home_assistant.will(device) if at_home else None
        self._connection = link = Connection(self._account(member), f"foveagate-{device}", will)
        self._home = home_assistant.HomeAssistant(config, store, link, door) if at_home else None
        self._role: Follower | Primary | None = None
        if member:
            since = last.doors[member.door].silent_since if member.door in last.doors else None
            self._role = Follower(store, member, link, door, since or time.time())
        elif self._keys:
            self._role = Primary(store, self._keys, link, last.doors)
        self._health: Health | None = None
        self._next_look = self._next_health = self._saved_at = -math.inf
        self._saved: object = None
        self._problems: list[str] = []
        self._started = time.monotonic()
        self._accounts: object = None

    def step(self) -> bool:
        """False once this door's role has changed."""
        self._write_accounts()
        parts = [part for part in (self._role, self._home) if part]
        for event in self._connection.receive(0 if self._is_busy() else TICK_SECONDS):
            for part in parts:
                part.take(event, time.monotonic())
        now = time.monotonic()
        if self._role:
            self._role.tick(now)
        if now < self._next_look:
            return True
        self._next_look = now + LOOK_SECONDS
        if self._read_identity() != self._identity:
            return False
        self._look(now)
        return True

    def close(self) -> None:
        self._connection.close()

    def _is_busy(self) -> bool:
        return isinstance(self._role, Primary) and self._role.is_busy

    def _look(self, now: float) -> None:
        if now >= self._next_health:
            self._health = health_of(self._door, "status")
            self._next_health = now if self._health else time.monotonic() + DOOR_DOWN_SECONDS
        if isinstance(self._role, Follower):
            self._role.status.health = self._health
        status = BridgeStatus(
            problem=self._connection.problem, doors=self._role.statuses(now) if self._role else {}
        )
        if status.model_dump() != self._saved or now - self._saved_at > HEARTBEAT_SECONDS:
            self._saved, self._saved_at = status.model_dump(), now
            status.time = time.time()
            self._save(status)
        if self._connection.problem or now - self._started > START_SECONDS:
            self._tell(status.problems(self._store, self._config.clock.zone))
        if self._home:
            self._home.tick(now, self._health, self._problems)

    def _tell(self, problems: list[str]) -> None:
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

    def _account(self, member: Membership | None) -> Account:
        if member:
            return account_of(self._config.mqtt, member.number, member.broker)
        if self._config.mqtt.broker and self._keys:
            return broker.own_account(self._keys, self._config.mqtt.port)
        return configured_account(self._config.mqtt)

    def _write_accounts(self) -> None:
        doors = self._role.doors if isinstance(self._role, Primary) else None
        if self._config.mqtt.broker and self._keys and doors and doors != self._accounts:
            broker.write_files(self._store.folder, self._keys, doors.values())
            self._accounts = doors

    def _read_identity(self) -> object:
        self._store.revision()  # which fails if the file has been replaced
        return self._store.replication.get(MEMBERSHIP), self._store.settings.get(SECRET)
