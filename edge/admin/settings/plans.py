"""A plan says what a request would change in the configuration file, and changes nothing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.admin.system.privileged import Privileged
from edge.admin.system.safe_changes import require_safe
from edge.config import Config, config_text, parse_config, read_config
from edge.config.editing import edit_config
from edge.config.keys import KEYS, Key, as_typed, key_named
from edge.errors import ConflictError, NotInstalledError, UsageError


@dataclass(frozen=True)
class Request:
    """Both mappings go by dotted names, and have values as users type them.

    For a key that names a file, `typed` has the file's contents, or "" to do without it. `seen` has
    what a form showed, so that a key which its user has left alone is left alone.
    """

    typed: Mapping[str, str] = field(repr=False)
    seen: Mapping[str, str] = field(default_factory=dict)


class Difference(NamedTuple):
    key: Key
    old: Any
    new: Any
    weakens: bool

    @property
    def text(self) -> str:
        """Describes the change by the key's name, for the audit trail and the command line."""
        old, new = (" ".join(as_typed(each).split()) or "not set" for each in (self.old, self.new))
        if self.key.about.file:
            return f"{self.key.name} to {'a new one' if self.new else 'not set'}"
        return f"{self.key.name} from {old} to {new}"


@dataclass(frozen=True)
class Plan:
    path: Path
    request: Request
    edited: str  # the file's text
    text: str  # that it will have
    config: Config
    files: Mapping[str, str] = field(repr=False)  # their contents, by their keys' names
    differences: list[Difference]

    @property
    def weakens(self) -> bool:
        return any(each.weakens for each in self.differences)


def present(actor: Actor, path: Path | None) -> Config:
    """Reads the file, which may have changed since the programs started."""
    require_admin(actor)
    return read_config(path) if path else Config()


def require_file(path: Path | None) -> Path:
    if not path:
        raise NotInstalledError(
            "this door runs without a configuration file, so its settings cannot be changed"
        )
    return path


def plan(actor: Actor, path: Path | None, request: Request) -> Plan:
    """Refuses whatever the door could not take, so that no password is asked for in vain."""
    require_admin(actor)
    path = require_file(path)
    root, before = Privileged(path), config_text(path)
    old = parse_config(before, str(path))
    values, files = _asked_for(request, root)
    _require_as_seen(request, old, values)
    values = _for_their_kinds(values, old, root)
    text = edit_config(before.encode(), values).decode()
    new = parse_config(text, "")
    found = [
        Difference(key, key.value(old), key.value(new), key.name in files or key.weakens(old, new))
        for key in KEYS.values()
        if key.name in files or key.value(old) != key.value(new)
    ]
    if found:
        if new.mqtt != old.mqtt:
            new.mqtt.require_usable()
        _require_fresh_secrets(old, new, files)
        require_safe(old, new, root.secret_file("mqtt.password_file").parent)
    return Plan(path, request, before, text, new, files, found)


def changed_recipient(
    key: Key, old: Config, new: Config, files: Collection[str] = ()
) -> Key | None:
    """Gives a key by whose change somebody else could get the password of this key's section."""
    for each in _recipients(key):
        if each.name in files or each.value(new) not in (None, each.value(old)):
            return each
    return None


def _recipients(key: Key) -> list[Key]:
    return [each for each in KEYS.values() if each.section == key.section and each.about.recipient]


def _require_fresh_secrets(old: Config, new: Config, files: Collection[str]) -> None:
    for key in KEYS.values():
        is_kept = key.about.secret and key.value(new) and key.name not in files
        if is_kept and (changed := changed_recipient(key, old, new, files)):
            raise UsageError(
                f"give {key.name} again, since {changed.name} has changed. The door never sends a "
                "stored password anywhere new."
            )


def _asked_for(request: Request, root: Privileged) -> tuple[dict[str, Any], dict[str, str]]:
    """Gives the values for the configuration, and the contents of the files beside it."""
    values: dict[str, Any] = {}
    files = {}
    for name, typed in request.typed.items():
        key = key_named(name)
        if key.about.file and typed:
            values[name], files[name] = str(root.secret_file(name)), typed
        elif name not in request.seen or key.parse(typed) != key.parse(request.seen[name]):
            values[name] = key.parse(typed)
    return values, files


def _require_as_seen(request: Request, old: Config, values: Mapping[str, Any]) -> None:
    """A change overwrites only what its author saw, and a password goes only where they saw."""
    for name in values:
        changed = KEYS[name]
        for key in changed, *(_recipients(changed) if changed.about.secret else ()):
            if key.name in request.seen:
                now = key.parse(shown := as_typed(key.value(old)))
                if now not in (key.parse(request.seen[key.name]), values.get(key.name, ...)):
                    raise ConflictError(
                        f"{key.name}: somebody has just changed this to {shown or 'nothing'}. "
                        "Nothing was saved, so reload the page and make your change again."
                    )


def _for_their_kinds(values: dict[str, Any], old: Config, root: Privileged) -> dict[str, Any]:
    """A new kind drops the keys that only the old one can have, and gets the files it needs."""
    values = dict(values)
    for name, key in KEYS.items():
        if not key.about.kinds:
            continue
        chooser = KEYS[f"{key.section}.kind"]
        kind = values.get(chooser.name, chooser.value(old)) or chooser.default
        if key.applies(kind):
            if key.about.file and key.about.required and not values.get(name, key.value(old)):
                values[name] = str(root.secret_file(name))  # which root fills with a random key
        elif values.get(name) is not None and kind in chooser.about.choices:
            raise UsageError(f'{name} does not apply while {chooser.name} is "{kind}"')
        elif chooser.name in values and key.value(old) != key.default:
            values |= {name: None} if key.about.exclusive or key.about.file else {}
    return values
