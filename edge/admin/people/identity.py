"""Notices when a list, a folder, a gallery or a backup brings somebody who may be known here."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from edge.access.person import Person
from edge.errors import ConflictError, InputError, about
from edge.store.records import marks
from edge.store.store import Store

NEW, ALL = "new", "all"  # an answer, and the key that answers every question at once
Sign = Literal["id", "card", "photo", "name"]


class Newcomer(NamedTuple):
    name: str
    member_id: str | None = None
    cards: Collection[str] = ()
    photos: Collection[bytes] = ()  # the digests of their faces, and of the photos behind those


class Resemblance(NamedTuple):
    sign: Sign
    token: str
    person: Person | None  # None for somebody who was removed

    def __str__(self) -> str:
        person = self.person
        whom = f"{person.name} (number {person.number})" if person else "somebody who was removed"
        return f"the {self.sign} of {whom}"


class Question(NamedTuple):
    """This asks who a newcomer is. Without an answer, the newcomer is left out."""

    key: str
    text: str
    choices: dict[str, str]  # the words for each possible answer
    answer: str | None


class UnansweredError(ConflictError):
    """A newcomer may be somebody who is known here, and the caller has not said who they are."""

    def __init__(self, question: Question) -> None:
        super().__init__(f"{question.text} Nothing was changed. Say who this is, with an answer.")
        self.choices = question.choices


def resemblances(
    store: Store, newcomer: Newcomer, photo_owners: Mapping[bytes, str] = {}
) -> list[Resemblance]:
    """Finds whoever, here or removed, has the newcomer's id, card or photo.

    A name counts only where one of the two has no id. Each person is given once.
    """
    people, (name, member_id, cards, photos) = store.people, newcomer
    named = people.marked(marks.of_name(name))
    holders = [each.person.token for each in map(people.with_card, cards) if each]
    found: dict[Sign, list[str]] = {
        "id": people.marked([marks.of_member_id(member_id)] if member_id else []),
        "card": holders + people.marked(map(marks.of_held_card, cards)),
        "photo": [photo_owners[each] for each in photos if each in photo_owners]
        + people.marked(map(marks.of_digest, photos)),
        "name": [t for t in named if not (member_id and marks.HAD_AN_ID in people.values(t).marks)],
    }
    signs = {token: sign for sign, tokens in reversed(found.items()) for token in tokens}
    accounts = {token: people.get(token) for token in signs}
    return [Resemblance(signs[t], t, each.person if each else None) for t, each in accounts.items()]


@about("answer")
def question(
    key: str, who: str, found: list[Resemblance], answers: Mapping[str, str], can_be_same: bool
) -> Question:
    """`can_be_same` offers to take the newcomer for one of those whom they resemble."""
    here = [each.person for each in found if each.person and can_be_same]
    choices = {
        "same" if len(here) == 1 else f"number:{person.number}": (
            f"This is {person.name} (number {person.number})"
        )
        for person in here
    } | {NEW: "Add them as a new person"}
    if key in answers and answers[key] not in choices:
        raise InputError(f"the answer to question {key} must be {' or '.join(choices)}")
    if answers.get(ALL, NEW) not in (NEW, "same"):
        raise InputError(f"the answer to all questions must be same or {NEW}")
    answer = answers.get(key) or answers.get(ALL)
    text = f"{who} has {' and '.join(dict.fromkeys(map(str, found)))}."
    return Question(key, text, choices, answer if answer in choices else None)


def chosen(asked: Question, found: list[Resemblance]) -> str | None:
    """Gives the token of the person whom the answer names, if it names one."""
    here = (each for each in found if each.person)
    named = (e for e in here if e.person and asked.answer in ("same", f"number:{e.person.number}"))
    return next((each.token for each in named), None)


@about("answer")
def require_answer(asked: Question) -> None:
    """Refuses a question that has no answer, for a caller that is shown no preview."""
    if not asked.answer:
        raise UnansweredError(asked)


def require_unknown(store: Store, name: str, answer: str) -> None:
    """Refuses the name of somebody who is here or was removed, unless the answer is "new"."""
    if found := resemblances(store, Newcomer(name)):
        require_answer(question(name, name, found, {ALL: NEW} if answer == NEW else {}, False))
