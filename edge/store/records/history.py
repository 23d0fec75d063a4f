"""What each change replaced, so that an admin can undo it."""

import time
from collections import defaultdict
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from edge.store.connection import Repository
from edge.store.records.merging import (
    CLEARED,
    FACE,
    MARK,
    REMOVED,
    WITHDRAWN,
    Fields,
    Record,
    values_of,
)

KEPT_SECONDS = 30 * 24 * 3600
ADDED = ""  # in place of a field: the change brought the subject here
FINAL = {REMOVED, CLEARED, WITHDRAWN, "expelled", "unlearned", "former_names", "lockdown_by"}
FINAL |= {"list_layout"}  # undoing an import leaves the answers that were given for it
_BARS = {"suspended", "lockdown", WITHDRAWN}  # whoever sets one again has a reason of their own
_NEVER_DECIDED = Record("", None)


class Replaced(NamedTuple):
    old_stamp: str
    old: Any
    new: Any


class History(Repository):
    last_saved: int | None = None  # the latest change that was made through this connection

    def begin(self, change: int | None = None) -> int:
        """Makes the open transaction a change that can be undone, or a further part of `change`."""
        current = self._db.current
        self._sql.execute("PRAGMA cache_size=-32000")  # kB, or a long change rewrites its pages
        update = "UPDATE store SET last_change = last_change + 1 RETURNING last_change"
        current.change = current.change or change or int(self._column(update)[0])
        return current.change

    def save(self) -> None:
        current, now = self._db.current, time.time()
        saved = self._sql.executemany(
            "INSERT INTO replaced (change, time, subject, fields) VALUES (?, ?, ?, ?)",
            [
                (current.change, now, subject, to_json(replaced).decode())
                for subject, old, new in current.written
                if (replaced := _reversible(old, new))
            ],
        )
        self.last_saved = current.change if saved.rowcount > 0 else self.last_saved

    def changes(self) -> list[int]:
        """Gives the ids of those that can be undone, the oldest first."""
        return self._column(
            """WITH RECURSIVE found (id) AS (VALUES (0) UNION ALL
                SELECT (SELECT min(change) FROM replaced WHERE change > id) FROM found
                WHERE id NOT NULL)
            SELECT id FROM found WHERE (SELECT time FROM replaced WHERE change = id) > ?""",
            time.time() - KEPT_SECONDS,
        )

    def replaced_by(self, change: int) -> dict[str, dict[str, Replaced]]:
        """Gives the fields of each subject, each with its first old value and its last new one."""
        found: dict[str, dict[str, Replaced]] = defaultdict(dict)
        query = "SELECT subject, fields FROM replaced WHERE change = ? ORDER BY rowid"
        for subject, text in self._sql.execute(query, [change]).fetchall():
            fields = found[subject]
            for field, (stamp, old, new) in from_json(text).items():
                if field == ADDED:
                    fields |= {each: Replaced(stamp, old, value) for each, value in new.items()}
                first = fields.get(field)
                fields[field] = first._replace(new=new) if first else Replaced(stamp, old, new)
        return dict(found)

    def replaced_after(self, change: int, apart_from: set[int]) -> dict[str, set[str]]:
        """Gives the fields of each subject that a later change has set."""
        found = defaultdict(set)
        query = "SELECT change, subject, fields FROM replaced WHERE change > ?"
        for later, subject, text in self._sql.execute(query, [change]).fetchall():
            if later not in apart_from:
                found[subject].update(from_json(text))
        return dict(found)

    def drop(self, change: int) -> None:
        self._sql.execute("DELETE FROM replaced WHERE change = ?", [change])

    def drop_all(self) -> None:
        self._sql.execute("DELETE FROM replaced")

    def drop_before(self, moment: float) -> None:
        with self._db.transaction():
            self._sql.execute("DELETE FROM replaced WHERE time < ?", [moment - KEPT_SECONDS])

    def drop_erased(self) -> None:
        """Drops the old values of whoever has just been erased, and those of their cards."""
        self._sql.execute(
            """WITH gone AS (SELECT token FROM erasures EXCEPT SELECT token FROM people)
            DELETE FROM replaced WHERE substr(subject, length('person:') + 1) IN gone
            OR subject GLOB 'card:*' AND (json_extract(fields, '$.holder[1][0]') IN gone
                OR json_extract(fields, '$.holder[2][0]') IN gone)"""
        )


def _reversible(old: Fields, new: Fields) -> dict[str, tuple[str, Any, Any]]:
    """Gives each field's old stamp, its old value and its new one, where it can be put back."""
    if "name" in new and (not old or not values_of(old).keys() - FINAL):
        return {ADDED: ("", None, values_of(new))}
    changed = {
        field: (*before, record.value)
        for field, record in new.items()
        if (before := old.get(field, _NEVER_DECIDED)).value != record.value
        or (field in _BARS and record.value and record != before)
    }
    return {field: each for field, each in changed.items() if not _is_final(field, changed)}


def _is_final(field: str, changed: dict[str, tuple[str, Any, Any]]) -> bool:
    """An erasure, a replaced PIN, password or invitation and a lost card are never undone."""
    _, old, _ = changed[field]
    if field.startswith(MARK) or field == "twin":  # a twin's face goes on existing
        return not old
    if field.startswith(FACE) or field in ("password", "invitation"):
        return bool(old)
    match field:
        case "pin":
            return bool(old and old[0])
        case "holder":
            return any(each.startswith(MARK) and changed[each][2] for each in changed)
        case "consent":
            return WITHDRAWN in changed
    return field in FINAL
