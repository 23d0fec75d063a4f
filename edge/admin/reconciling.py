"""One person's rules from a backup's and this door's. They allow nothing that both refuse."""

import secrets
from datetime import date

from edge.formats.records import Saved

_SCHEDULE = {"hours", "first_day", "last_day"}


def rules_of(person: Saved) -> dict[str, object]:
    return person.model_dump(include={*_SCHEDULE, "suspended", "pin_alone", "pin_hash"})


def reconcile(saved: Saved, now: Saved, is_undo: bool) -> Saved:
    """`now` is the same person on this door, or else has their name."""
    is_same = now.token == saved.token
    marks = {"suspended": saved.suspended or now.suspended, "twin": saved.twin or now.twin}
    person = saved.model_copy(update=marks)
    if is_same and saved.history.startswith(now.history):  # the backup knows all that we do
        return person
    person.pin_alone &= now.pin_alone
    if is_same:
        later = now.model_dump(include={"pin_hash", "consent_day", "history"})
        person = person.model_copy(update=later)
    # What an undo lacks may have come from the restore that it is to undo.
    is_behind = is_same and now.history.startswith(saved.history) and not is_undo
    if is_behind and (_end(now) > _end(saved) or now.suspended < saved.suspended):
        return person.model_copy(update=rules_of(now))  # let back since, on these terms alone
    if _end(now) < (saved.first_day or date.min):
        person = person.model_copy(update=now.model_dump(include=_SCHEDULE))
    elif _end(now) < _end(saved):
        person.last_day = now.last_day
    if not is_behind:  # two cards' changes are joined, which no earlier backup knows
        person.history += secrets.token_hex(4)
    return person


def _end(person: Saved) -> date:
    return person.last_day or date.max
