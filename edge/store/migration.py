"""Makes a new store, or brings one of an earlier format to the present one."""

import secrets
import time
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING, Any

from edge.access.person import Person
from edge.access.rules import Account
from edge.store import ledger, replication
from edge.store.database import format_of
from edge.store.encoding import rules_from_json
from edge.store.faces import Origin, StoredFace
from edge.store.ledger import Kind, Revocation
from edge.store.limits import limits_of
from edge.store.names import digest, free_name
from edge.store.schema import FORMAT, SCHEMA
from edge.store.templates import Templates

if TYPE_CHECKING:
    from edge.store.store import Store

_RULES = "hours", "first_day", "last_day", "suspended", "pin_alone"
_HISTORY_WORD = 8  # characters
_TOKEN_SIZE = 16  # bytes; a digest has 32


def upgrade(store: "Store") -> None:
    """Inside a transaction, and with foreign keys off."""
    sql = store.sql
    if (found := format_of(sql)) == FORMAT:  # another process got here first
        return
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    tables = [name for (name,) in sql.execute(query).fetchall()]
    for table in tables:
        sql.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for statement in *SCHEMA, *replication.SCHEMA:
        sql.execute(statement)
    sql.execute("INSERT INTO store VALUES (?, 'embedded', 0, 0)", [secrets.token_hex(4)])
    store.settings.believe_clock(min(time.time(), _last_used(store, found)))
    if found:
        store.revocations.add(ledger.read(store.folder))
        store.change.revocations.clear()  # the ledger has them
        _copy_people(store, found)
    if found > 1:
        _copy_logs(store)
    for table in tables:
        sql.execute(f"DROP TABLE old_{table}")
    sql.execute(f"PRAGMA user_version = {FORMAT}")


def token_in_format_1(id: int, name: str) -> str:
    """The same in every copy of a store that had none."""
    return digest(f"{id} {name}".encode())[:_TOKEN_SIZE].hex()


def account_in_format_2(row: dict[str, Any]) -> Account:
    """From the columns of `people`, which backup 1 has too. Format 1 has fewer."""
    token = row["token"].hex() if "token" in row else token_in_format_1(row["id"], row["name"])
    consent = row.get("consent_day")
    return Account(
        Person(token, row["id"], row["name"], row["twin"]),
        rules_from_json({key: row.get(key) for key in _RULES}),
        pin_hash=row.get("pin_hash"),
        consent_day=date.fromisoformat(consent) if consent else None,
    )


def revocations_in_format_2(removed: Iterable[tuple[bytes, bytes | None]]) -> list[Revocation]:
    """From digests and tokens, each with the mark of the erasure that left it, if it has one."""
    revocations = []
    by_erasure: dict[str, list[str]] = defaultdict(list)
    for value, erasure in removed:
        if value == erasure:
            by_erasure[value.hex()] += []
        elif len(value) == _TOKEN_SIZE:
            revocations.append(
                Revocation(f"removed {value.hex()}", Kind.REMOVED, value.hex(), {}, [])
            )
        else:
            by_erasure[(erasure or value).hex()].append(value.hex())
    return revocations + [
        Revocation(mark, Kind.ERASED, "", {}, digests) for mark, digests in by_erasure.items()
    ]


def revocations_of_history(account: Account, history: str) -> list[Revocation]:
    """Format 2 added a random word to a person's history at each edit, but for a twin's mark."""
    token, limits = account.person.token, limits_of(account)
    stages = [history[:end] for end in range(0, len(history) + 1, _HISTORY_WORD)]
    stages += [f"{history} twin"] * bool(account.person.twin)
    marks = [digest(f"{token} {stage}".encode()).hex()[:32] for stage in stages]
    return [Revocation(mark, Kind.PERSON, token, limits, []) for mark in marks]


def _last_used(store: "Store", found: int) -> float:
    """The clock may have leapt ahead just before the upgrade, so the store's own times count."""
    query = "SELECT time FROM old_events WHERE clock_trusted ORDER BY id DESC LIMIT 1"
    if found > 1 and (last := store.sql.execute(query).fetchall()):
        return float(last[0][0])
    return store.modified


def _copy_people(store: "Store", found: int) -> None:
    sql = store.sql
    [door] = _rows(store, "old_door")
    sql.execute(
        "UPDATE store SET identity = coalesce(?, identity), setup = ?, revision = ?",
        [door.get("identity"), door["setup"], door["revision"]],
    )
    [(last,)] = sql.execute("SELECT total(seq) FROM sqlite_sequence WHERE name = 'old_people'")
    store.people.reserve_numbers(int(last))
    removed = _rows(store, "old_removed")
    tombstones = [(row.get("digest") or row["name_digest"], row.get("erasure")) for row in removed]
    store.revocations.add(revocations_in_format_2(tombstones))
    vectors = "(SELECT sketch FROM old_sketches WHERE person = ?1 AND fingerprint = t.fingerprint)"
    for row in _rows(store, "old_people"):
        account = account_in_format_2(row)
        # Names that differed only by an invisible mark or an apostrophe are now the same.
        person = account.person._replace(name=free_name(row["name"], store.people.named))
        store.people.put(account._replace(person=person))
        store.revocations.add(revocations_of_history(account, row.get("history", "")))
        crops = sql.execute("SELECT crop FROM old_faces WHERE person = ? ORDER BY id", [row["id"]])
        store.faces.put(
            person.token, [StoredFace(0, crop, None, Origin.PHOTO) for (crop,) in crops]
        )
        for fingerprint, template, vector in sql.execute(
            f"""SELECT fingerprint, units, {vectors if found > 1 else "NULL"}
            FROM old_templates AS t WHERE person = ?1""",
            [row["id"]],
        ).fetchall():
            Templates(store, fingerprint).put(person.token, template, vector)


def _copy_logs(store: "Store") -> None:
    sql = store.sql
    sql.execute(
        """INSERT INTO events (id, time, clock_trusted, reason, person, number, actor, detail)
        SELECT id, time, clock_trusted, reason, (SELECT token FROM people WHERE number = person),
        person, CASE reason WHEN 'by_admin' THEN detail END, detail FROM old_events"""
    )
    for admin in _rows(store, "old_admins"):
        store.admins.set(admin["name"], admin["hash"])
    if misses := sql.execute("SELECT secret, number, last FROM old_misses").fetchall():
        insert = "REPLACE INTO misses VALUES (?, ?, ?)"
        store.throttles.change(lambda throttles: throttles.executemany(insert, misses))


def _rows(store: "Store", table: str) -> list[dict[str, Any]]:
    cursor = store.sql.execute(f"SELECT * FROM {table}")
    columns = [column[0] for column in cursor.description]
    return [dict(zip(columns, row, strict=True)) for row in cursor]
