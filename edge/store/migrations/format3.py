"""Store format 3 and backup format 2 had tables of present values, and a list of revocations."""

import json
import sqlite3
import zlib
from collections.abc import Iterable
from datetime import date

from edge.store import schema
from edge.store.admins import admin_token
from edge.store.connection import Connection
from edge.store.migrations import revocations
from edge.store.migrations.revocations import Revocation, Subjects
from edge.store.migrations.tables import Row, insert, replacing_tables, rows
from edge.store.names import name_key
from edge.store.people import card_token
from edge.store.records import marks
from edge.store.records.merging import FACE, UNSTAMPED, WITHDRAWN, Record, stamp_of
from edge.store.records.repository import Records
from edge.store.records.subjects import DeviceValues

Template = tuple[str, bytes, bytes | None]  # its fingerprint, itself and its index vector
_UNCHANGED = "faces", "templates"  # they are large, so they stay where they are
_PERSON = "token", "number", "name", "member_id", "listed", "twin", "pin_hash", "pin_once"
_EVENT = "id, time, clock_trusted, reason, person, number, actor, detail, door"
_AUDIT = "mark, time, actor, action, person, number, detail"
_COLUMNS = {  # those that `upgrade` reads
    "store": "identity, setup, revision, last_number",
    "people": f"{', '.join(_PERSON)}, rules, consent_day, UNIQUE (token), UNIQUE (number)",
    "former_people": "token, name",
    "traces": "digest, person",
    "cards": "card PRIMARY KEY, person, listed",
    "groups": "token, definition",
    "memberships": "person, member_of",
    "doors": "token, name, number, expelled",
    "settings": "key, value, local",
    "admins": "name, hash, role",
    "events": f"{_EVENT}, sequence",
    "audit": f"id INTEGER PRIMARY KEY, {_AUDIT}",
    "revocations": "mark, kind, subject, limits",
    "tombstones": "digest, revocation",
    "bridge_state": "key, value",
}
SCHEMA = [
    *(f"CREATE TABLE {name} ({columns})" for name, columns in _COLUMNS.items()),
    *(f"CREATE TABLE {name} {schema.TABLES[name]}" for name in _UNCHANGED),
]


def upgrade(db: Connection, records: Records) -> None:
    sql = db.sql
    with replacing_tables(sql, schema.SCHEMA, keep=_UNCHANGED):
        for statement in (
            "store (identity, setup, revision, last_number) SELECT * FROM old_store",
            f"events ({_EVENT}, serial) SELECT {_EVENT}, coalesce(sequence, id) FROM old_events",
            f"audit (id, {_AUDIT}) SELECT id, {_AUDIT} FROM old_audit",
            "notes SELECT key, value FROM old_settings WHERE local",
            """bridge_state SELECT * FROM old_bridge_state WHERE key IN ('membership', 'status')
            OR key GLOB 'invitation *' OR key GLOB 'waited *'""",
        ):
            sql.execute(f"INSERT INTO {statement}")
        state = {row["key"]: json.loads(row["value"]) for row in rows(sql, "old_bridge_state")}
        # The earlier version took the reports of a follower that was upgraded first for forgeries.
        sql.execute("UPDATE bridge_state SET value = ? WHERE key = 'status'", [_calm(state)])
        # A later state of this store has a higher revision. What is only being read, and what a
        # follower has copied, must give way to any record.
        own = stamp_of(db.revision() + 1) if db.is_writable else UNSTAMPED
        shared = UNSTAMPED if state.get("membership") else own
        for stamp, subjects in (shared, _shared(sql)), (own, _own(sql, state.get("orders") or [])):
            for subject, values in subjects.items():
                records.merge(subject, {key: Record(stamp, each) for key, each in values.items()})
        sql.execute("DELETE FROM erasures")  # nothing was erased


def put_person(
    sql: sqlite3.Connection, person: Row, faces: Iterable[Row], templates: Iterable[Template]
) -> None:
    """Writes a person of an earlier format, or of a backup, into this format's tables."""
    token, given = person["token"], {key: person.get(key) for key in (*_PERSON, "consent_day")}
    insert(sql, "people", **given, rules=json.dumps(person.get("rules", {})))
    for group in person.get("groups", []):
        insert(sql, "memberships", person=token, member_of=group)
    for card in person.get("cards", []):
        insert(sql, "cards", card=card, person=token, listed=False)
    for face in faces:
        insert(sql, "faces", person=token, **face)
    for fingerprint, template, vector in templates:
        row = [token, fingerprint, vector and zlib.crc32(vector), vector, zlib.crc32(template)]
        sql.execute("INSERT INTO templates VALUES (?, ?, ?, ?, ?, ?)", [*row, template])


def put_revocation(sql: sqlite3.Connection, revocation: Revocation) -> None:
    mark, kind, subject, limits, tombstones = revocation
    insert(sql, "revocations", mark=mark, kind=kind, subject=subject, limits=json.dumps(limits))
    for tombstone in tombstones:
        insert(sql, "tombstones", digest=bytes.fromhex(tombstone), revocation=mark)


def _calm(state: Row) -> str:
    """Gives the bridge's status without its warnings."""
    status = state.get("status") or {}
    doors = {token: door | {"warning": None} for token, door in status.get("doors", {}).items()}
    return json.dumps(status | {"doors": doors})


def _shared(sql: sqlite3.Connection) -> Subjects:
    subjects = _gone(sql)
    known = {row["digest"][:16].hex() for row in rows(sql, "old_tombstones")}
    for row in rows(sql, "old_people"):
        values, owners = _person(sql, row), (row["token"], name_key(row["name"]))
        if not known.isdisjoint(map(revocations.of_erased_faces, owners)):
            values[WITHDRAWN] = str(date.today())
        subjects[f"person:{row['token']}"] |= values
    for row in rows(sql, "old_memberships"):
        subjects[f"person:{row['person']}"]["groups"].append(row["member_of"])
    for row in rows(sql, "old_cards"):
        holder = [row["person"], row["card"], bool(row["listed"])]
        subjects[f"card:{card_token(row['card'])}"] = {"holder": holder}
    for row in rows(sql, "old_groups"):
        subjects[f"group:{row['token']}"] = revocations.group_values(json.loads(row["definition"]))
    for row in rows(sql, "old_doors"):
        door = {"name": row["name"], "number": row["number"]}
        subjects[f"door:{row['token']}"] = door | ({"expelled": True} if row["expelled"] else {})
    subjects["site:"] = {"calendar": _setting(sql, "calendar")}
    return subjects


def _gone(sql: sqlite3.Connection) -> Subjects:
    """Gives the marks of what was erased, and those whom a restore had dropped."""
    dropped = {row["token"]: row["name"] for row in rows(sql, "old_former_people") if row["name"]}
    tombstones = Subjects(dict)
    for row in rows(sql, "old_tombstones"):
        tombstones[row["revocation"]][row["digest"].hex()] = True
    subjects = revocations.converted(
        Revocation(mark, kind, subject, json.loads(limits), list(tombstones[mark]))
        for mark, kind, subject, limits in sql.execute(
            "SELECT mark, kind, subject, limits FROM old_revocations ORDER BY rowid"
        )
        if kind in ("removed", "erased") or subject in dropped
    )
    for token, name in dropped.items():  # without a number, they are here only for the logs
        subjects[f"person:{token}"] |= {"name": name, **marks.as_values(marks.of_name(name)[:1])}
    for row in rows(sql, "old_traces"):
        subjects[f"person:{row['person']}"] |= marks.as_values([marks.of_digest(row["digest"])])
    return subjects


def _person(sql: sqlite3.Connection, row: Row) -> Row:
    member_id, known_by = row["member_id"], marks.of_name(row["name"])[:1]
    known_by += [marks.of_member_id(member_id), marks.HAD_AN_ID] if member_id else []
    values = {key: row[key] for key in ("number", "name", "member_id", "twin")} | {
        "membership": "listed" if row["listed"] else None,
        "groups": [],
        "pin": [row["pin_hash"], bool(row["pin_once"]) or _has_spent_a_pin(sql, row)],
        "consent": row["consent_day"],
        **revocations.rules_values(json.loads(row["rules"])),
        **marks.as_values(known_by),
    }
    query = """SELECT digest, source_digest, day, origin FROM faces
        WHERE person = ? AND origin != 'learned' ORDER BY id"""
    for place, (digest, source, *rest) in enumerate(sql.execute(query, [row["token"]]).fetchall()):
        field = f"{FACE}{UNSTAMPED}{place:03}{digest[:8].hex()}"
        values[field] = [digest.hex(), source and source.hex(), *rest]
    return values


def _has_spent_a_pin(sql: sqlite3.Connection, row: Row) -> bool:
    query = "SELECT detail FROM audit WHERE person = ? AND action = 'new_pin' ORDER BY id"
    kinds = [] if row["pin_hash"] else sql.execute(query, [row["token"]]).fetchall()
    return kinds[-1:] == [("works once",)]


def _own(sql: sqlite3.Connection, orders: list[Row]) -> Subjects:
    subjects, door, secret = Subjects(dict), _setting(sql, "door"), _setting(sql, "site_secret")
    if door or secret:
        subjects["device:"] = {"door": door, "secret": secret}
    subjects[f"mode:{door or DeviceValues().door}"] = {
        "unlock_hours": _setting(sql, "unlock_hours"),
        **({"lockdown": True} if _setting(sql, "lockdown") else {}),
    }
    for order in orders:
        if order["action"] == "lockdown" and order["outcome"] is None:
            subjects[f"mode:{order['door']}"] = {"lockdown": True}
    for row in rows(sql, "old_admins"):
        admin = {"name": row["name"], "password": row["hash"], "role": row["role"]}
        subjects[f"admin:{admin_token(row['name'])}"] = admin
    return subjects


def _setting(sql: sqlite3.Connection, key: str) -> object:
    found = sql.execute("SELECT value FROM old_settings WHERE key = ?", [key]).fetchall()
    return json.loads(found[0][0]) if found else None
