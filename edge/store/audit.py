"""The audit trail: who changed what, and when. Rows are only ever added."""

import heapq
import secrets
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from edge.store.events import BATCH, OWNER_JOINS, OWNER_NAME, OWNER_NUMBER
from edge.store.subject import Subject, conditions


class Action(StrEnum):
    ADDED = auto()
    FACES_ADDED = auto()
    FACE_REMOVED = auto()
    FACES_ERASED = auto()
    RENAMED = auto()
    RULES_CHANGED = auto()
    GROUPS_CHANGED = auto()
    CONSENT_CHANGED = auto()
    ID_CHANGED = auto()
    SUSPENDED = auto()
    RESUMED = auto()
    NEW_PIN = auto()
    TWIN_MARKED = auto()
    TWIN_CLEARED = auto()
    REMOVED = auto()
    CARD_ASSIGNED = auto()
    CARD_REVOKED = auto()

    GROUP_SAVED = auto()
    GROUP_REMOVED = auto()
    CALENDAR_SET = auto()
    UNLOCK_HOURS_SET = auto()
    UNLOCKED = auto()
    HELD_OPEN = auto()
    HOLD_ENDED = auto()
    LOCKDOWN = auto()
    LOCKDOWN_ENDED = auto()
    FACES_TURNED_OFF = auto()
    FACES_TURNED_ON = auto()
    MODELS_INSTALLED = auto()
    CLOCK_SET = auto()

    IMPORTED = auto()
    LIST_IMPORTED = auto()
    EXPORTED = auto()
    LIST_EXPORTED = auto()
    EVENTS_EXPORTED = auto()
    REPORT_EXPORTED = auto()
    BACKED_UP = auto()
    BACKUP_PASSPHRASE_SET = auto()
    RESTORED = auto()

    LOGIN = auto()
    LOGIN_FAILED = auto()
    LOGOUT = auto()
    ADMIN_ADDED = auto()
    ADMIN_REMOVED = auto()
    PASSWORD_CHANGED = auto()
    ROLE_CHANGED = auto()
    SETUP_CODE = auto()

    DOOR_INVITED = auto()
    DOOR_JOINED = auto()
    DOOR_EXPELLED = auto()
    DOOR_LEFT = auto()
    DOOR_ORDERED = auto()
    REVOKED_AGAIN = auto()


class Entry(NamedTuple):
    mark: str  # random, so that a restore doubles no row
    time: float  # seconds since 1970
    actor: str
    action: str  # perhaps one that this version does not know
    person: str | None  # their token
    number: int | None
    detail: str
    name: str | None = None  # None once they are erased
    id: int = 0


@dataclass(frozen=True)
class AuditFilter:
    person: str | None = None
    actor: str | None = None  # in any case
    since: float | None = None
    until: float | None = None


_EVERYTHING = AuditFilter()


class Audit(Subject):
    def add(self, actor: str, action: Action, person: str | None = None, detail: str = "") -> None:
        """`detail` names no person, since erasing them would not reach it.

        Outside a transaction, a full disk does not stop it.
        """
        insert = """INSERT INTO audit (mark, time, actor, action, person, number, detail)
            VALUES (?1, ?2, ?3, ?4, ?5, coalesce((SELECT number FROM people WHERE token = ?5),
                (SELECT max(number) FROM audit WHERE person = ?5)), ?6)"""
        row = [secrets.token_hex(8), time.time(), actor, str(action), person, detail]
        self._store.with_disk_reserve(lambda: self._sql.execute(insert, row))

    def learn(self, entries: Iterable[Entry]) -> None:
        """Takes in those rows of a backup that are not here, and puts the trail in order."""
        known = set(self._column("SELECT mark FROM audit"))
        if not (new := [entry[:7] for entry in entries if entry.mark not in known]):
            return
        later = self._sql.execute(
            """DELETE FROM audit WHERE id >= (SELECT min(id) FROM audit WHERE time > ?)
            RETURNING id, mark, time, actor, action, person, number, detail""",
            [min(row[1] for row in new)],
        )
        self._sql.executemany(
            """INSERT OR IGNORE INTO audit (mark, time, actor, action, person, number, detail)
            VALUES (?, ?, ?, ?, ?, ?, ?)""",
            list(heapq.merge(new, [row[1:] for row in sorted(later)], key=lambda row: row[1])),
        )

    def last_id(self) -> int:
        return int(self._column("SELECT coalesce(max(id), 0) FROM audit")[0])

    def newest(self, wanted: AuditFilter, limit: int, before: int | None = None) -> list[Entry]:
        return self._select(wanted, {"log.id < ?": before}, "DESC", limit)

    def all(self, wanted: AuditFilter = _EVERYTHING) -> Iterator[Entry]:
        """The oldest first, in batches, so that a slow reader holds nothing open."""
        after = 0
        while batch := self._select(wanted, {"log.id > ?": after}, "ASC", BATCH):
            yield from batch
            after = batch[-1].id

    def _select(
        self, wanted: AuditFilter, bound: dict[str, int | None], order: str, limit: int
    ) -> list[Entry]:
        where, values = conditions(
            {
                "person = ?": wanted.person,
                "casefold(actor) = casefold(?)": wanted.actor,
                "time >= ?": wanted.since,
                "time < ?": wanted.until,
                **bound,
            }
        )
        rows = self._sql.execute(
            f"""SELECT mark, time, actor, action, person, {OWNER_NUMBER}, detail, {OWNER_NAME},
            log.id FROM audit AS log {OWNER_JOINS} WHERE {where} ORDER BY log.id {order} LIMIT ?""",
            [*values, limit],
        )
        return list(map(Entry._make, rows))
