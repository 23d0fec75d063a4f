"""Backups of formats 1 and 2. Each is loaded into a temporary store of format 3, to be upgraded."""

import base64
import itertools
import json
import sqlite3
from collections.abc import Callable, Iterator

from edge.store import database
from edge.store.migrations import format2, format3, revocations
from edge.store.migrations.revocations import Revocation
from edge.store.migrations.tables import Row, insert
from edge.store.records import marks
from edge.store.records.merging import CLEARED, REMOVED, UNSTAMPED, Fields, stands_in_for_earlier
from edge.store.records.repository import Records
from edge.store.records.subjects import CardValues, PersonValues, kind_of, token_of

Split = Callable[[bytes], list[bytes]]  # into parts that each follow their length


def load(version: int, pieces: Iterator[bytes], split: Split) -> tuple[Row, sqlite3.Connection]:
    """Gives the backup's cover, and the store that it describes."""
    sql = database.connect("", 0)
    sql.execute("BEGIN")
    for statement in *format3.SCHEMA, "PRAGMA user_version = 3":
        sql.execute(statement)
    cover = _load_format_1(sql, pieces) if version == 1 else _load_format_2(sql, pieces, split)
    last = cover.get("last_number") or cover.get("last_id") or 0
    insert(sql, "store", identity="", setup=cover["setup"], revision=0, last_number=last)
    sql.execute("COMMIT")
    return cover, sql


def admissible(records: Records, subject: str, theirs: Fields) -> Fields:
    """Records without stamps may be of any age, so they change nothing that the store knows.

    They only complete somebody of whom it has no more than the ledger, and pass on a removal.
    """
    if any(record.stamp != UNSTAMPED for record in theirs.values()):
        return theirs
    kind, ours = kind_of(subject), records.get(subject)
    if kind is CardValues:
        holder = CardValues.of(theirs).holder
        owner = records.values(PersonValues, holder.person) if holder else PersonValues()
        is_kept = holder and revocations.of_kept_card(holder.card) in owner.marks
        is_new = holder and not records.get(PersonValues.subject(holder.person)).keys() - {CLEARED}
        is_lost = holder and records.marked([marks.of_lost_card(holder.card)])
        return theirs if (is_new or is_kept) and not is_lost else {}
    if kind is not PersonValues:
        return {
            field: record
            for field, record in theirs.items()
            if field not in ours or stands_in_for_earlier(ours[field], record)
        }
    if REMOVED in theirs:
        return theirs
    if {"name", "number"} <= ours.keys():
        return {}
    token, left, saved = (
        token_of(subject),
        set(PersonValues.of(ours).marks),
        PersonValues.of(theirs),
    )
    gone = {"pin"} if revocations.of_replaced_pin(saved.pin.hash or "") in left else set()
    if revocations.of_erased_faces(token) in left:
        gone |= {"consent", *saved.faces}
    for field, face in saved.faces.items():
        if marks.of_misfiled(token, bytes.fromhex(face.digest)) in left:
            gone.add(field)
    return {field: record for field, record in theirs.items() if field not in gone}


def _load_format_1(sql: sqlite3.Connection, pieces: Iterator[bytes]) -> Row:
    cover = json.loads(next(pieces, b""))
    format2.put_removed(sql, [(_bytes(each), by and _bytes(by)) for each, by in cover["removed"]])
    for person in map(json.loads, pieces):
        templates = [(key, _bytes(each), None) for key, each in person["templates"].items()]
        crops = list(map(_bytes, person["faces"]))
        format2.put_person(sql, person | {"token": _bytes(person["token"])}, crops, templates)
    return cover


def _load_format_2(sql: sqlite3.Connection, pieces: Iterator[bytes], split: Split) -> Row:
    length = int.from_bytes(next(pieces, b"")[:4])
    cover = json.loads(b"".join(itertools.islice(pieces, length)))
    for text, *blobs in map(split, pieces):
        person, rest = json.loads(text), iter(blobs)
        faces = [
            {key: face[key] for key in ("day", "origin")}
            | {key: face[key] and _bytes(face[key]) for key in ("digest", "source_digest")}
            | {"crop": next(rest)}
            for face in person["faces"]
        ]
        kept = [
            (each["fingerprint"], next(rest), next(rest) or None) for each in person["templates"]
        ]
        format3.put_person(sql, person, faces, kept)
    sql.executemany("UPDATE cards SET listed = 1 WHERE card = ?", zip(cover["listed_cards"]))
    for revocation in cover["revocations"]:
        format3.put_revocation(sql, Revocation(*revocation))
    for table, found in {
        "groups": [(group["token"], json.dumps(group)) for group in cover["groups"]],
        "doors": cover["doors"],
        "settings": [(key, json.dumps(value), False) for key, value in cover["settings"].items()],
        "former_people": list(cover["former"].items()),
        "traces": [(_bytes(digest), token) for digest, token in cover["traces"]],
        "audit": [(None, *row) for row in cover["audit"]],
    }.items():
        for row in found:
            sql.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    return cover


def _bytes(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")
