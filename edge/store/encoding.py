"""Rules and groups as JSON, in the store, the ledger and backups alike."""

import json
from datetime import date, time
from functools import lru_cache
from typing import Any

from edge.access.hours import stored_hours
from edge.access.rules import Group, Rules

Json = dict[str, Any]
_READERS: Json = {
    "hours": stored_hours,
    "first_day": date.fromisoformat,
    "last_day": date.fromisoformat,
    "first_time": time.fromisoformat,
    "last_time": time.fromisoformat,
    "suspended": bool,
    "pin_alone": bool,
}


def rules_to_json(rules: Rules) -> Json:
    """Only those that are set."""
    values = vars(rules) | {"hours": rules.hours and rules.hours.text}
    return {key: value if value is True else str(value) for key, value in values.items() if value}


def rules_from_json(record: Json) -> Rules:
    return Rules(**{key: _READERS[key](value) for key, value in record.items() if value})


@lru_cache(1024)
def rules_from_text(text: str) -> Rules:
    return rules_from_json(json.loads(text))


def group_to_json(group: Group) -> Json:
    doors = None if group.doors is None else sorted(group.doors)
    return vars(group) | {"hours": group.hours and group.hours.text, "doors": doors}


def group_from_json(record: Json) -> Group:
    hours, doors = record["hours"], record["doors"]
    return Group(
        record["token"],
        record["name"],
        stored_hours(hours) if hours else None,
        None if doors is None else frozenset(doors),
        bool(record["on_holidays"]),
        bool(record["on_closures"]),
    )


@lru_cache(1024)
def group_from_text(text: str) -> Group:
    return group_from_json(json.loads(text))
