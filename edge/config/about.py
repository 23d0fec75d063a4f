"""What a key of the configuration says of itself, for the pages, the commands and the manual."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class Weakens(Enum):
    """These are the changes of a key that can weaken the door, or put people's data at risk."""

    ALWAYS = auto()
    RAISING = auto()  # which for a switch is turning it on
    LOWERING = auto()
    ADDING = auto()  # a value or an item that was not there
    REPLACING = auto()  # a value that was set
    NEVER = auto()

    def by(self, old: Any, new: Any) -> bool:
        match self:
            case Weakens.RAISING:
                return bool(new > old)
            case Weakens.LOWERING:
                return bool(new < old)
            case Weakens.ADDING if isinstance(new, frozenset | list):
                return not set(new) <= set(old)
            case Weakens.ADDING:
                return new is not None and new != old
            case Weakens.REPLACING:
                return old is not None and new != old
        return self is Weakens.ALWAYS and new != old


@dataclass(frozen=True)
class About:
    label: str
    text: str
    weakens: Weakens = Weakens.ALWAYS  # so that a key which does not say fails safe
    choices: Mapping[Any, str] = field(default_factory=dict)  # a label for each value
    kinds: tuple[str, ...] = ()  # of its section, if it applies only to those
    required: bool = False  # by those kinds
    exclusive: bool = False  # it is refused with other kinds, as the kind may have been forgotten
    example: Any = None  # for a key that has no default
    file: str | None = None  # beside the configuration, in which the console keeps what is typed
    secret: bool = False  # is what that file holds
    recipient: bool = False  # it decides who is sent, or can overhear, its section's password
    rare: bool = False  # so the console folds it away


def setting(
    default: Any, label: str, text: str, *, check: Mapping[str, Any] = {}, **about: Any
) -> Any:
    """Declares a key. `check` has the arguments of pydantic's Field, and the rest are About's."""
    declared = Field(default=default, **check)
    declared.metadata.append(About(label, text, **about))
    return declared


def within(least: float, most: float) -> dict[str, float]:
    return {"ge": least, "le": most}


class KeyMisfitError(ValueError):
    """One key of a section does not fit the others."""

    def __init__(self, name: str, text: str) -> None:
        super().__init__(text)
        self.name = name


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    @classmethod
    def abouts(cls) -> dict[str, About]:
        described = ((name, field.metadata) for name, field in cls.model_fields.items())
        return {name: each for name, found in described for each in found if type(each) is About}

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        values, fields = dict(self), type(self).model_fields
        for name, about in self.abouts().items():
            fits, is_set = values.get("kind") in about.kinds, values[name] != fields[name].default
            if about.required and fits and not is_set:
                raise KeyMisfitError(name, f'it must be set for the kind "{values["kind"]}"')
            if about.exclusive and is_set and not fits:
                named = " or ".join(f'"{kind}"' for kind in about.kinds)
                raise KeyMisfitError(name, f"it goes only with the kind {named}")
        return self
