"""How a members' list is to be read, and the questions by which an admin settles that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, field_validator

from edge.access.cards import Notation
from edge.errors import InputError

DateOrder: TypeAlias = Literal["day-first", "month-first"]
# Each topic is also the field of ListLayout that holds its answers.
Topic: TypeAlias = Literal[
    "encoding", "sheet", "hidden_rows", "columns", "values", "notations", "date_order"
]


class Meaning(StrEnum):
    IGNORED = "ignored"
    NAME = "name"
    FIRST_NAME = "first_name"
    LAST_NAME = "last_name"
    ID = "id"
    GROUP = "group"
    CARD = "card"
    HOURS = "hours"
    FROM = "from"
    UNTIL = "until"
    CONSENT = "consent"
    ACTIVE = "active"
    INACTIVE = "inactive"  # as "Archived" is, where yes keeps somebody out
    PIN_ALONE = "pin_alone"
    ADDED_BY_HAND = "added_by_hand"  # in the door's own list, of guests and the like


def folded(text: str) -> str:
    """Makes headings or values equal that differ only in case or spacing."""
    return " ".join(text.casefold().split())


@dataclass(frozen=True)
class Question:
    """This is one decision about a list. It is open while it has no answer."""

    topic: Topic
    text: str
    choices: Mapping[str, str]  # each answer, and its label
    answer: str | None = None
    heading: str = ""  # of the column that it is about
    value: str = ""  # in that column
    examples: tuple[str, ...] = ()  # from that column

    @property
    def key(self) -> str:
        """Names the question in a form, and is the same each time that the file is read."""
        return f"{self.topic}:{folded(self.heading)}:{folded(self.value)}"


class ListLayout(BaseModel):
    """This is what an admin has said about a list. The rest comes from the file itself."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    encoding: str | None = None
    sheet: str | None = None
    sheets_offered: tuple[str, ...] = ()  # a remembered sheet holds only until there is a new one
    hidden_rows: Literal["read", "skip"] | None = None  # never remembered, since filters change
    columns: dict[str, Meaning] = {}  # by heading, as are the next two
    values: dict[str, dict[str, bool]] = {}  # whether each lets in, consents or allows
    notations: dict[str, Notation] = {}
    date_order: DateOrder | None = None
    dated_headings: tuple[str, ...] = ()  # a remembered order holds only under these
    has_refusals: bool = False  # of consent, after which photos alone are no longer proof of it

    @field_validator("columns", "values", "notations")
    @classmethod
    def _with_folded_keys(cls, by_heading: dict[str, object]) -> dict[str, object]:
        return {
            folded(heading): cls._with_folded_keys(each) if isinstance(each, dict) else each
            for heading, each in by_heading.items()
        }

    def answered(self, questions: Iterable[Question], answers: Mapping[str, str]) -> Self:
        """Adds the answers, which are given by each question's key.

        An answer that changes nothing is left out, so that the door does not remember what it has
        only inferred.
        """
        fields = self.model_dump()
        for question in questions:
            answer, heading = answers.get(question.key), folded(question.heading)
            if not answer or answer == question.answer:
                continue
            if answer not in question.choices:
                raise InputError(f'"{answer}" is not one of {", ".join(question.choices)}')
            if question.topic in ("sheet", "encoding") and question.answer:
                # The other answers were about other headings.
                return self.model_validate({question.topic: answer})
            if question.topic == "values":
                fields["values"].setdefault(heading, {})[folded(question.value)] = answer == "yes"
            elif heading:
                fields[question.topic][heading] = answer
            else:
                fields[question.topic] = answer
        return self.model_validate(fields)

    def over(self, earlier: "ListLayout") -> "ListLayout":
        """Fills in what this layout leaves unsaid from an earlier list's."""
        values = {h: earlier.values.get(h, {}) | each for h, each in self.values.items()}
        return ListLayout(
            encoding=self.encoding or earlier.encoding,
            sheet=self.sheet or earlier.sheet,
            sheets_offered=self.sheets_offered or earlier.sheets_offered,
            columns=earlier.columns | self.columns,
            values=earlier.values | values,
            notations=earlier.notations | self.notations,
            date_order=self.date_order or earlier.date_order,
            dated_headings=earlier.dated_headings,
            has_refusals=self.has_refusals or earlier.has_refusals,
        )
