"""Every key of the configuration by its dotted name, with its value as users read and type it."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from enum import StrEnum, auto
from pathlib import Path
from typing import Any, get_args, get_origin
from zoneinfo import ZoneInfo

from pydantic.fields import FieldInfo

from edge.access.hours import Hours
from edge.access.policy import Policy
from edge.config.about import About, Section, Weakens
from edge.config.model import Config
from edge.errors import MistypedError

_YES, _NO = ("true", "on", "yes", "1"), ("false", "off", "no", "0")
_IN_LANGUAGE = re.compile(r"([a-z]{2}): *(.*)")


class Shape(StrEnum):
    SWITCH = auto()
    CHOICE = auto()
    CHOICES = auto()
    INTEGER = auto()
    NUMBER = auto()
    LIST = auto()
    TEXT = auto()
    TRANSLATED = auto()  # one text, or a line like "de: Guten Tag" for each language
    FILE = auto()  # the console takes its contents, and keeps its path in the configuration


@dataclass(frozen=True)
class Key:
    section: str
    field: str
    about: About
    declared: FieldInfo

    @property
    def name(self) -> str:
        return f"{self.section}.{self.field}"

    @property
    def shape(self) -> Shape:
        annotation = self.declared.annotation
        many = get_origin(annotation) in (frozenset, list, tuple)
        if self.about.file:
            return Shape.FILE
        if self.about.choices:
            return Shape.CHOICES if many else Shape.CHOICE
        if many:
            return Shape.LIST
        types = {get_origin(each) or each for each in (annotation, *get_args(annotation))}
        shapes = {
            bool: Shape.SWITCH,
            int: Shape.INTEGER,
            float: Shape.NUMBER,
            dict: Shape.TRANSLATED,
        }
        return next((shape for kind, shape in shapes.items() if kind in types), Shape.TEXT)

    @property
    def default(self) -> Any:
        return _plain(self.declared.default)

    @property
    def bounds(self) -> tuple[float, float] | None:
        checks = self.declared.metadata
        found = [
            getattr(each, end) for end in ("ge", "le") for each in checks if hasattr(each, end)
        ]
        return (found[0], found[1]) if found else None

    @property
    def weakening(self) -> str:
        """Says which changes weaken the door, for the manual. It is empty if none does."""
        switch = self.shape is Shape.SWITCH
        return {
            Weakens.ALWAYS: "Any change",
            Weakens.RAISING: "Turning it on" if switch else "Raising it",
            Weakens.LOWERING: "Turning it off" if switch else "Lowering it",
            Weakens.ADDING: "Any change except a removal",
            Weakens.REPLACING: "Any change, once it is set or somebody is enrolled",
            Weakens.NEVER: "",
        }[self.about.weakens]

    def value(self, config: Config) -> Any:
        """Gives the value as the file has it, or None if it is not set."""
        return _plain(self._checked(config))

    def weakens(self, old: Config, new: Config) -> bool:
        return self.about.weakens.by(self._checked(old), self._checked(new))

    def applies(self, kind: str | None) -> bool:
        """Says whether the key means something while its section is of this kind."""
        return not self.about.kinds or kind in self.about.kinds

    def applies_to(self, config: Config) -> bool:
        return self.applies(getattr(getattr(config, self.section), "kind", None))

    def parse(self, typed: str) -> Any:
        """Turns what a user has typed into a value for the file. The model checks that."""
        typed, shape = typed.strip(), self.shape
        if shape in (Shape.LIST, Shape.CHOICES):
            items = list(dict.fromkeys(re.findall(r"[^\s,\[\]\"]+", typed.lower())))
            if float in get_args(self.declared.annotation):
                return [self._number(each) for each in re.findall(r"[^\s,%\[\]]+", typed)] or None
            return items[0] if shape is Shape.CHOICES and len(items) == 1 else items
        if not typed:
            return "" if shape in (Shape.TEXT, Shape.TRANSLATED) and self.default else None
        match shape:
            case Shape.SWITCH if typed.lower() in _YES + _NO:
                return typed.lower() in _YES
            case Shape.SWITCH:
                raise MistypedError(f"{self.name}: write true or false")
            case Shape.CHOICE:
                return {str(each): each for each in self.about.choices}.get(typed.lower(), typed)
            case Shape.INTEGER | Shape.NUMBER:
                return self._number(typed)
            case Shape.TRANSLATED:
                lines = [line.strip() for line in typed.splitlines() if line.strip()]
                found = [each for line in lines if (each := _IN_LANGUAGE.fullmatch(line))]
                if len(found) == len(lines):
                    return {each[1]: each[2] for each in found}
                return "\n".join(lines)
        return typed

    def _number(self, typed: str) -> float:
        try:
            number = float(re.sub(r",(?=\d{3}\b)", "", typed).replace(",", "."))  # 1,000 or 0,5
        except ValueError:
            raise MistypedError(f'{self.name}: "{typed}" is not a number') from None
        return int(number) if number.is_integer() else number

    def _checked(self, config: Config) -> Any:
        return getattr(getattr(config, self.section), self.field)


def as_typed(value: Any) -> str:
    """Writes a key's value as a user would type it, so that `Key.parse` gives it back."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case list():
            return ", ".join(map(as_typed, value))
        case dict():
            return "\n".join(f"{code}: {text}" for code, text in value.items())
    return str(value)


def key_named(name: str) -> Key:
    if name in KEYS:
        return KEYS[name]
    close = [each for each, key in KEYS.items() if key.field == name] or get_close_matches(
        name, KEYS
    )
    hint = f"did you mean {' or '.join(close)}?" if close else "`foveagate settings` lists them"
    raise MistypedError(f"{name}: there is no such setting; {hint}")


def _plain(value: Any) -> Any:
    match value:
        case frozenset():
            return _plain(tuple(policy for policy in Policy if policy in value))
        case (only,) if isinstance(value, tuple):
            return _plain(only)
        case Hours():
            return value.text
        case list() | tuple():
            return [_plain(each) for each in value]
        case StrEnum() | Path() | ZoneInfo():
            return str(value)
        case float() if value.is_integer():
            return int(value)
    return value


SECTIONS: dict[str, type[Section]] = {name: type(section) for name, section in Config()}
KEYS = {
    f"{name}.{field}": Key(name, field, section.abouts()[field], declared)
    for name, section in SECTIONS.items()
    for field, declared in section.model_fields.items()
}
