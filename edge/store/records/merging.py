"""Stamps, and the one merge by which restores, the ledger and other doors reach a store."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from pydantic_core import from_json, to_json

# Each face and each mark is a field of its own, whose name begins like this.
FACE, MARK = "face:", "mark:"
REMOVED = "removed"  # is final, and leaves nothing but the marks
CLEARED = "cleared"  # drops every earlier field, as when adding somebody is undone
WITHDRAWN = "withdrawn"  # drops every earlier face
_COUNT_DIGITS = 16


class Record(NamedTuple):
    stamp: str  # later stamps sort after earlier ones
    value: Any  # plain JSON; None stands for the field's default


Fields: TypeAlias = Mapping[str, Record]  # all the records of one subject, by their field


def stamp_of(count: int, origin: str = "") -> str:
    """`origin` is random, and settles the order of two stores that reach the same count."""
    return f"{count:0{_COUNT_DIGITS}x}{origin}"


def count_of(stamp: str) -> int:
    return int(stamp[:_COUNT_DIGITS], 16)


UNSTAMPED = stamp_of(0)  # for what a format without stamps held
LATEST = stamp_of(1 << 62)  # for previews


def standing_in(stamp: str, earlier: str) -> str:
    """Extends a stamp by that of an earlier record, whose value it puts back."""
    return f"{stamp}<{_first_decided(earlier)}"


def stands_in_for_earlier(own: Record, other: Record) -> bool:
    """Says whether `own` beats `other` only by putting back a value that is earlier."""
    is_earlier = _first_decided(own.stamp) < _first_decided(other.stamp)
    return "<" in own.stamp and is_earlier and other.stamp < own.stamp


def retracted(record: Record) -> Record:
    """Gives a record that ends this value, but no later one that another store may know of."""
    return Record(record.stamp + "0", None)


def merge(ours: Fields, theirs: Fields) -> dict[str, Record]:
    """Keeps the later record of each field. Neither order nor repetition matters."""
    merged = {**ours, **theirs}
    for field in ours.keys() & theirs.keys():
        if _is_later(ours[field], theirs[field]):
            merged[field] = ours[field]
    if merged.keys().isdisjoint((REMOVED, CLEARED, WITHDRAWN)):
        return merged
    return {field: record for field, record in merged.items() if _outlasts(field, record, merged)}


def values_of(fields: Fields) -> dict[str, Any]:
    return {field: record.value for field, record in fields.items() if record.value is not None}


def to_text(fields: Fields) -> str:
    """Gives the same JSON for the same records, so that its hash can be compared."""
    return to_json({field: fields[field][:] for field in sorted(fields)}).decode()


def from_text(text: str | bytes) -> dict[str, Record]:
    return {field: Record(*record) for field, record in from_json(text).items()}


def _first_decided(stamp: str) -> str:
    return stamp.rpartition("<")[2]


def _is_later(record: Record, other: Record) -> bool:
    if record.stamp != other.stamp:
        return record.stamp > other.stamp
    return record != other and to_json(record) > to_json(other)  # only converted stamps can tie


def _outlasts(field: str, record: Record, fields: Fields) -> bool:
    if field in (REMOVED, CLEARED):
        return True
    if REMOVED in fields and not field.startswith(MARK):
        return False
    limits = (CLEARED, WITHDRAWN) if field.startswith(FACE) else (CLEARED,)
    return all(record.stamp >= fields[each].stamp for each in limits if each in fields)
