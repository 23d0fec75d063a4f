"""Store format 2 and backup format 1 knew people by number, and had no groups or cards."""

import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Iterable

from edge.store.migrations import format3
from edge.store.migrations.revocations import Revocation
from edge.store.migrations.tables import Row, insert, replacing_tables, rows
from edge.store.names import digest
from edge.store.throttles import Throttles

_RULES = "hours", "first_day", "last_day", "suspended", "pin_alone"
_TOKEN_BYTES = 16  # a digest has 32


def upgrade(sql: sqlite3.Connection, throttles: Throttles) -> None:
    with replacing_tables(sql, format3.SCHEMA):
        sql.execute(
            """INSERT INTO store SELECT coalesce(identity, ?), setup, revision,
            (SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'old_people')
            FROM old_door""",
            [secrets.token_hex(4)],
        )
        put_removed(sql, sql.execute("SELECT digest, erasure FROM old_removed").fetchall())
        for row in rows(sql, "old_people"):
            crops = sql.execute(
                "SELECT crop FROM old_faces WHERE person = ? ORDER BY id", [row["id"]]
            )
            templates = sql.execute(
                """SELECT fingerprint, units, sketch FROM old_templates
                LEFT JOIN old_sketches USING (person, fingerprint) WHERE person = ?""",
                [row["id"]],
            )
            put_person(sql, row, [crop for (crop,) in crops], templates.fetchall())
        sql.execute(
            """INSERT INTO events (id, time, clock_trusted, reason, person, number, actor, detail)
            SELECT id, time, clock_trusted, reason,
            (SELECT token FROM people WHERE number = person), person,
            CASE reason WHEN 'by_admin' THEN detail END, detail FROM old_events"""
        )
        for admin in rows(sql, "old_admins"):
            insert(sql, "admins", name=admin["name"], hash=admin["hash"], role="admin")
        if misses := sql.execute("SELECT secret, number, last FROM old_misses").fetchall():
            throttles.change(
                lambda db: db.executemany("REPLACE INTO misses VALUES (?, ?, ?)", misses)
            )


def put_person(
    sql: sqlite3.Connection, row: Row, crops: list[bytes], templates: Iterable[format3.Template]
) -> None:
    """Writes a row of `people` into the tables of format 3."""
    person = row | {"token": row["token"].hex(), "number": row["id"]}
    person["rules"] = {key: row[key] for key in _RULES}
    faces = [{"origin": "photo", "digest": digest(crop), "crop": crop} for crop in crops]
    format3.put_person(sql, person, faces, templates)


def put_removed(sql: sqlite3.Connection, removed: Iterable[tuple[bytes, bytes | None]]) -> None:
    """Each row is a digest or a token, with the mark of the erasure that left it, if any."""
    by_erasure: dict[str, list[str]] = defaultdict(list)
    for value, erasure in removed:
        if len(value) == _TOKEN_BYTES and value != erasure:
            format3.put_revocation(sql, Revocation(value.hex(), "removed", value.hex(), {}, []))
        elif value != erasure:
            by_erasure[(erasure or value).hex()].append(value.hex())
    for mark, digests in by_erasure.items():
        format3.put_revocation(sql, Revocation(mark, "erased", "", {}, digests))
