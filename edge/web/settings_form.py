"""Turns keys of the configuration into a form's fields, and a form that was sent into a request."""

import re
import zoneinfo
from collections.abc import Iterable
from itertools import groupby
from typing import Any, NamedTuple

from flask import request

from edge.admin.settings import plans
from edge.config.keys import KEYS, Key, Shape, as_typed
from edge.hardware.attached import device_links
from edge.languages.catalogues import language
from edge.web.site import actor, site

_DEVICES = {
    "camera.device": r"v4l/by-id/.*-index0",
    "reader.device": r"input/by-(id|path)/.*-event-kbd|serial/by-id/.*|serial\d",
}
_NOT_OFFERED = {"camera.kind": ("recording", "none"), "lock.kind": ("none",)}  # unless in use


class Field(NamedTuple):
    key: Key
    typed: str
    chosen: list[str]
    options: dict[str, str]  # a label for each value
    kinds: list[int]  # the places, among its section's kinds, of those to which it applies


def sections_of(names: Iterable[str]) -> list[list[Field]]:
    """Gives the fields by section. A name like "camera.*" stands for all of that section."""
    config = plans.present(actor(), site().config_path)
    keys = [
        key for name in names for key in KEYS.values() if name in (key.name, f"{key.section}.*")
    ]
    fields = []
    for key in keys:
        value, chooser = key.value(config), KEYS.get(f"{key.section}.kind")
        chosen = _items(value)
        kinds = _options(chooser, [chooser.value(config)]) if chooser and chooser in keys else {}
        if kinds or key.applies_to(config):
            places = [place for place, kind in enumerate(kinds) if kind in key.about.kinds]
            fields.append(Field(key, as_typed(value), chosen, _options(key, chosen), places))
    return [list(each) for _, each in groupby(fields, lambda field: field.key.section)]


def sent_request() -> plans.Request:
    """A form has "seen KEY" for each of its fields, and "set KEY" for a value that it fixes."""
    form, typed, seen = request.form, {}, {}
    for name, key in KEYS.items():
        if f"set {name}" in form:
            typed[name] = form[f"set {name}"]
        kind = form.get(f"{key.section}.kind")
        if f"seen {name}" not in form or (kind and not key.applies(kind)):
            continue
        seen[name], given = form[f"seen {name}"], form.getlist(name)
        if key.shape is Shape.SWITCH:
            typed[name] = as_typed(bool(given))
        elif key.shape is not Shape.FILE or any(given) or f"remove {name}" in form:
            typed[name] = ", ".join(given)
    return plans.Request(typed, seen)


def value_in_words(key: Key, value: Any) -> str:
    if value in (None, "", []):
        return "Not set"
    if key.shape is Shape.FILE:
        return "Set"
    if key.shape is Shape.SWITCH:
        return "On" if value else "Off"
    if not key.about.choices:
        return as_typed(value)
    labels = _options(key, chosen := _items(value))
    return "; ".join(labels[each] for each in chosen)


def with_labels(message: str) -> str:
    """A message names a key as the file does, and a page calls it by its label."""
    return re.sub(
        r"(?<![\w/.`])[a-z]+\.\w+\b(?![/`])",
        lambda found: f"“{KEYS[found[0]].about.label}”" if found[0] in KEYS else found[0],
        message,
    )


def _items(value: Any) -> list[str]:
    return [as_typed(each) for each in (value if isinstance(value, list) else [value])]


def _options(key: Key, chosen: list[str]) -> dict[str, str]:
    if key.name == "web.language":  # whose order counts
        return {code: language(code).name for code in [*chosen, *key.about.choices]}
    if key.name == "clock.zone":
        found = sorted(name for name in zoneinfo.available_timezones() if "/" in name)
        return {name: name or "The system's own" for name in ["", *chosen, "UTC", *found]}
    if key.name in _DEVICES:
        found = ["", *chosen, *device_links(_DEVICES[key.name])]
        return {path: path.removeprefix("/dev/") or "Not chosen" for path in found}
    hidden = set(_NOT_OFFERED.get(key.name, ())) - set(chosen)
    return {str(value): label for value, label in key.about.choices.items() if value not in hidden}
