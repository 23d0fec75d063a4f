"""The audit trail: who changed what, and when. Rows are only ever added."""

import json
import secrets
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from edge.store.connection import conditions
from edge.store.logs import BATCH, OWNER_JOINS, OWNER_NAME, OWNER_NUMBER, Log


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
    LAPSED = auto()
    REJOINED = auto()
    RENUMBERED = auto()
    NEW_PIN = auto()
    INVITED = auto()
    INVITATION_REVOKED = auto()
    ENROLLED_AT_DOOR = auto()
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
    ALARMS_ACKNOWLEDGED = auto()
    MODELS_INSTALLED = auto()
    CLOCK_SET = auto()
    CHECKLIST_CHANGED = auto()
    SETTINGS_CHANGED = auto()
    SETTINGS_TAKEN_BACK = auto()
    REBOOTED = auto()

    IMPORTED = auto()
    LIST_IMPORTED = auto()
    EXPORTED = auto()
    LIST_EXPORTED = auto()
    EVENTS_EXPORTED = auto()
    REPORT_EXPORTED = auto()
    BACKED_UP = auto()
    BACKUP_PASSPHRASE_SET = auto()
    STICK_CHOSEN = auto()
    SUPPORT_EXPORTED = auto()
    RESTORED = auto()
    UNDONE = auto()

    LOGIN = auto()
    LOGIN_FAILED = auto()
    LOGOUT = auto()
    ADMIN_ADDED = auto()
    ADMIN_REMOVED = auto()
    PASSWORD_CHANGED = auto()
    ROLE_CHANGED = auto()
    SETUP_CODE = auto()
    TOKEN_MADE = auto()
    TOKEN_REVOKED = auto()
    WEBHOOK_ADDED = auto()
    WEBHOOK_REMOVED = auto()

    DOOR_INVITED = auto()
    DOOR_JOINED = auto()
    DOOR_EXPELLED = auto()
    DOOR_LEFT = auto()
    DOOR_ORDERED = auto()
    HANDED_BACK = auto()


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
    change: int | None = None  # the id under which it could be undone
    former_name: str | None = None  # before this row's renaming; None once they are erased


@dataclass(frozen=True)
class AuditFilter:
    person: str | None = None
    actor: str | None = None  # in any case
    since: float | None = None
    until: float | None = None
    ids: list[int] | None = None


_EVERYTHING = AuditFilter()
_FORMER_NAME = f"""CASE WHEN action = '{Action.RENAMED}' THEN (
    SELECT value FROM records, json_each(fields, '$.former_names[1]')
    WHERE subject = 'person:' || log.person AND key = log.mark) END"""


class Audit(Log):
    table, columns = "audit", ("time", "mark", "actor", "action", "person", "number", "detail")

    def add(self, actor: str, action: Action, person: str | None = None, detail: str = "") -> str:
        """Gives the row's mark. `detail` names no person, since erasing them would not reach it.

        Outside a transaction, a full disk does not stop it.
        """
        insert = """INSERT INTO audit (mark, time, actor, action, person, number, detail, change)
            VALUES (?1, ?2, ?3, ?4, ?5, coalesce((SELECT number FROM people WHERE token = ?5),
                (SELECT max(number) FROM audit WHERE person = ?5)), ?6, ?7)"""
        row = [mark := secrets.token_hex(8), time.time(), actor, str(action), person, detail]
        change = self._db.current.change
        self._db.with_disk_reserve(lambda: self._sql.execute(insert, [*row, change]))
        return mark

    def first_of(self, change: int) -> Entry | None:
        """The first row of a change says what it was."""
        return next(iter(self._select(_EVERYTHING, {"change = ?": change}, "ASC", 1)), None)

    def latest_of(self, *actions: Action) -> Entry | None:
        among = {"action IN (SELECT value FROM json_each(?))": json.dumps(actions)}
        return next(iter(self._select(_EVERYTHING, among, "DESC", 1)), None)

    def newest(self, wanted: AuditFilter, limit: int, before: int | None = None) -> list[Entry]:
        return self._select(wanted, {"log.id < ?": before}, "DESC", limit)

    def all(self, wanted: AuditFilter = _EVERYTHING) -> Iterator[Entry]:
        """Gives the rows, the oldest first, in batches so that a slow reader holds nothing open."""
        after = 0
        while batch := self._select(wanted, {"log.id > ?": after}, "ASC", BATCH):
            yield from batch
            after = batch[-1].id

    def _select(
        self, wanted: AuditFilter, bound: Mapping[str, object], order: str, limit: int
    ) -> list[Entry]:
        ids = None if wanted.ids is None else json.dumps(wanted.ids)
        where, values = conditions(
            {
                "person = ?": wanted.person,
                "casefold(actor) = casefold(?)": wanted.actor,
                "time >= ?": wanted.since,
                "time < ?": wanted.until,
                "log.id IN (SELECT value FROM json_each(?))": ids,
                **bound,
            }
        )
        rows = self._sql.execute(
            f"""SELECT mark, time, actor, action, person, {OWNER_NUMBER}, detail, {OWNER_NAME},
            log.id, change, {_FORMER_NAME} FROM audit AS log {OWNER_JOINS}
            WHERE {where} ORDER BY log.id {order} LIMIT ?""",
            [*values, limit],
        )
        return list(map(Entry._make, rows))
