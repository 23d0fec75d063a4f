"""Decides on a typed PIN."""

import math
import time
from collections.abc import Callable

from edge.access.decision import Decision, Person, Reason
from edge.access.keypad import Attempt
from edge.hardware.clock import WallClock
from edge.store import hashing
from edge.store.accounts import Account, Accounts
from edge.store.misses import KEYPAD, Throttle, pin_secret
from edge.store.people import Store

LONGEST_SECONDS = 8.0  # after which whoever typed it may have left


def check_pin(
    attempt: Attempt, store: Store, clock: WallClock, now: Callable[[], float] = time.monotonic
) -> Decision:
    accounts = Accounts(store)
    seen = [person.id for person in attempt.claimants]
    with_face = attempt.number in seen or (attempt.number is None and bool(seen))
    numbers = seen if attempt.number is None else [attempt.number]
    candidates = [account for number in numbers if (account := accounts.numbered(number))]
    suspect = candidates[0].person if len(candidates) == 1 else None
    if not numbers:  # it is nobody's PIN, so it is no guess
        return Decision(now(), Reason.FACE_NEEDED)

    # Twins share one count, and so do the numbers that are nobody's.
    counted = attempt.claimants[0] if with_face else suspect or Person(0, "")
    guard = Throttle(store, pin_secret(counted, with_face), KEYPAD, exempt=with_face)
    if wait := guard.admit(now()):
        return Decision(now(), Reason.TOO_MANY_GUESSES, suspect, detail=_in_words(wait))
    owner = next((each for each in candidates if _has_pin(each, attempt.pin)), None)
    if not owner:
        return Decision(now(), Reason.WRONG_PIN, suspect)
    if not (with_face or owner.permission.pin_alone):  # and it stays a miss, or it could be probed
        return Decision(now(), Reason.FACE_NEEDED, owner.person)
    guard.was_right(clear=not (with_face and len(seen) > 1))  # or one twin could guess for ever

    current = accounts.numbered(owner.person.id)  # the hash took a while
    if not current or current.pin_hash != owner.pin_hash:
        return Decision(now(), Reason.WRONG_PIN)
    if not (with_face or current.permission.pin_alone):
        return Decision(now(), Reason.FACE_NEEDED, current.person)
    grant = Reason.FACE_AND_PIN if with_face else Reason.PIN_ALONE
    decided = min(now(), attempt.time + LONGEST_SECONDS)
    return Decision(decided, current.permission.refusal(clock()) or grant, current.person)


def _has_pin(account: Account, pin: str) -> bool:
    return account.pin_hash is not None and hashing.matches(account.pin_hash, pin)


def _in_words(seconds: float) -> str:
    return f"{math.ceil(seconds)} s" if seconds < 90 else f"{math.ceil(seconds / 60)} min"
