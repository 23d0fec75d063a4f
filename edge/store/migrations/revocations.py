"""Before there were records, the store and the ledger listed what admins had taken away."""

import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from edge.store.database import LEDGER_NAME
from edge.store.migrations.tables import Row
from edge.store.names import digest
from edge.store.records import marks
from edge.store.records.merging import REMOVED, Fields, Record, stamp_of

Subjects = defaultdict[str, Row]  # the values of each


class Revocation(NamedTuple):
    mark: str
    kind: str
    subject: str  # a token, or the key of a setting
    limits: dict[str, Any]
    tombstones: list[str]


def read_ledger(folder: Path, door: str) -> Iterator[tuple[str, Fields]]:
    """Gives what the lines of formats 2 and 3 say, as records that outrank any old backup.

    They do not name the door whose modes they have, so `door` gives its token.
    """
    path, found = folder / LEDGER_NAME, []
    for line in path.read_text(errors="replace").splitlines() if path.exists() else []:
        text, _, end = line.rpartition(" ")
        if text and end == str(zlib.crc32(text.encode())):
            found.append(Revocation(*json.loads(text)))
        elif re.fullmatch("[0-9a-f]{32} (removed|suspended|resumed)", line):
            limits = {"suspended": end == "suspended"}
            found.append(Revocation("", end if end == "removed" else "person", text, limits, []))
    for subject, values in converted(found, door).items():
        yield subject, {field: Record(stamp_of(1), value) for field, value in values.items()}


def converted(revocations: Iterable[Revocation], door: str = "") -> Subjects:
    """Converts old revocations, which must be given the oldest first.

    A subject's last limits are the ones that count.
    """
    subjects, kept = Subjects(dict), {}
    for mark, kind, token, limits, tombstones in revocations:
        # Format 2 did not say whose a tombstone was, so somebody without a name stands in.
        person = f"person:{token or digest(mark.encode()).hex()[:32]}"
        if tombstones:
            subjects[person] |= marks.as_values(each[:32] for each in tombstones)
        if kind == "removed" or (tombstones and not token):
            subjects[person][REMOVED] = True
        elif kind == "person" and "rules" in limits:
            subjects[person] |= rules_values(limits["rules"])
            subjects[person] |= {key: limits[key] for key in ("groups", "twin") if key in limits}
            kept[person] = [marks.of_text("kept", card) for card in limits.get("cards", [])]
        elif kind == "person":
            subjects[person] |= limits
        elif kind == "group" and limits:
            subjects[f"group:{token}"] = group_values(limits)
        elif kind == "expelled":
            subjects[f"door:{token}"] = limits | {"expelled": True}
        elif kind == "setting" and token == "calendar":
            subjects["site:"][token] = limits["value"]
        elif kind == "setting":
            subjects[f"mode:{door}"][token] = limits["value"]
    for person, cards in kept.items():
        subjects[person] |= marks.as_values(cards)
    return subjects


def of_kept_card(card: str) -> str:
    """Marks a card that an old ledger shows somebody to have still had."""
    return marks.of_text("kept", _short_digest(card))


def of_replaced_pin(pin_hash: str) -> str:
    return marks.of_text("pin", _short_digest(pin_hash))


def of_erased_faces(token_or_name_key: str) -> str:
    return marks.of_text("faces", token_or_name_key)


def rules_values(rules: Row) -> Row:
    ends = "first_day", "last_day", "first_time", "last_time"
    return {
        "hours": rules.get("hours") or None,
        "dates": [rules.get(end) or None for end in ends],
        "suspended": bool(rules.get("suspended")),
        "pin_alone": bool(rules.get("pin_alone")),
    }


def group_values(definition: Row) -> Row:
    return {key: value for key, value in definition.items() if key != "token"}


def _short_digest(secret: str) -> str:
    return digest(secret.encode()).hex()[:16]
