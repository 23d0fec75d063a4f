"""Holds what a visitor has shown against the store as it is at this moment, and has it decided."""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from edge.access.authorise import Claim, authorise, may_be
from edge.access.decision import Decision
from edge.access.enrolment import Invitee
from edge.access.keypad import CODE_DIGITS, split_entry
from edge.access.lock import is_fresh
from edge.access.messages import Message
from edge.access.observation import CropMaker, FaceCredential
from edge.access.person import Person
from edge.access.policy import Policy
from edge.access.reasons import Reason
from edge.access.rules import Account, bar_to_enrolment
from edge.access.session import Attempt
from edge.access.throttling import TokenBucket
from edge.config import Config
from edge.hardware.clock import WallClock
from edge.recognition.recogniser import NETWORKS
from edge.store import hashing
from edge.store.invitations import PREFIX_DIGITS
from edge.store.situation import read_situation
from edge.store.store import Store
from edge.store.throttles import INVITATIONS, KEYPAD, Throttle

MAX_CHECK_SECONDS = 8.0  # after which whoever typed a PIN may have left
FREE_CARDS, CARD_REFILL_SECONDS = 10, 10.0  # unknown ones
REMEMBERED_CARDS = 3  # as many as a wallet shows to the reader


class Checked(NamedTuple):
    attempt: Attempt
    decision: Decision
    proof: str | None = None  # the PIN's hash or the card that a grant rests on
    invitee: Invitee | None = None
    free_card: str | None = None  # it is nobody's, and was not lost


class _Candidates(NamedTuple):
    """These are the people whose PIN this should be.

    Each `kind` is counted apart, so that no guess made in one way delays somebody who comes in
    another.
    """

    kind: str  # "face" (a certain one), "likely", "card", "number" or "prompt"
    accounts: Sequence[Account]

    @property
    def named(self) -> Person | None:
        """A wrong guess is logged against this person."""
        known = self.accounts and self.kind in ("face", "card", "number")
        return self.accounts[0].person if known else None

    def secret(self, account: Account) -> str:
        """A new PIN starts a new count."""
        pin = hashlib.sha256(f"{account.person.token} {account.pin_hash}".encode())
        return f"{self.kind} {pin.hexdigest()[:24]}"

    def throttle(self, store: Store) -> Throttle:
        """All numbers that belong to nobody share one count of wrong guesses."""
        secrets = [self.secret(account) for account in self.accounts] or [self.kind]
        return store.throttles.of(secrets, KEYPAD, exempt=self.kind not in ("number", "prompt"))


class Checker:
    def __init__(
        self,
        config: Config,
        clock: WallClock,
        now: Callable[[], float] = time.monotonic,
        *,
        dry_run: bool = False,
        lock_answers: Callable[[], bool] = lambda: True,
    ) -> None:
        """A `dry_run` counts no guess and spends no PIN."""
        self._config, self._clock, self._now, self._dry_run = config, clock, now, dry_run
        self._lock_answers = lock_answers
        self._unknown_cards = TokenBucket(FREE_CARDS, CARD_REFILL_SECONDS)
        self._refused_cards: deque[str | None] = deque(maxlen=REMEMBERED_CARDS)

    def check(self, store: Store, attempt: Attempt) -> Checked:
        store.revision()  # which fails if the store has been deleted or replaced
        if attempt.digits and len(attempt.digits) == CODE_DIGITS:
            return self._check_invitation(store, attempt, attempt.digits)
        holder = store.people.with_card(attempt.card) if attempt.card else None
        if attempt.tapped and (wait := self._card_wait(attempt, holder)):
            return Checked(attempt, Decision(attempt.time, Reason.TOO_MANY_CARDS, wait=wait))
        if attempt.card and not holder:
            free = attempt.card if store.credentials.is_free(attempt.card) else None
            return Checked(attempt, Decision(attempt.time, Reason.UNKNOWN_CARD), free_card=free)
        candidates = _Candidates("card", [holder]) if holder else _seen(store, attempt.face)
        if attempt.digits is not None:
            return self._check_entry(store, attempt, candidates)
        face = attempt.face if attempt.face and is_fresh(attempt.face.time, attempt.time) else None
        claim = Claim(attempt.time, tuple(candidates.accounts), face, card=bool(holder))
        decision = self._authorise(store, claim, self._clock())
        if decision.reason is Reason.PIN_NEEDED and not self._dry_run:
            decision = replace(decision, wait=candidates.throttle(store).wait(self._now()))
        return Checked(attempt, decision, attempt.card)

    def _check_invitation(self, store: Store, attempt: Attempt, code: str) -> Checked:
        """Guesses at an invitation have a budget of their own, so they delay nobody's PIN."""

        def answer(reason: Reason, account: Account | None = None, detail: str = "") -> Checked:
            message = Message.WRONG_CODE if reason is Reason.WRONG_INVITATION else None
            person = account.person if account else None
            return Checked(attempt, Decision(self._now(), reason, person, detail, message=message))

        throttle = store.throttles.of([f"{INVITATIONS} {code[:PREFIX_DIGITS]}"], INVITATIONS)
        if not self._dry_run and (wait := throttle.admit(self._now())):
            return Checked(attempt, Decision(self._now(), Reason.TOO_MANY_GUESSES, wait=wait))
        found = store.invitations.with_code(code)
        if not (found and (account := store.people.get(found[0]))):
            return answer(Reason.WRONG_INVITATION)
        throttle.was_right()
        situation = read_situation(store, self._config, self._clock())
        if not situation.moment:
            return answer(Reason.CLOCK_UNSET, account, "with an invitation")
        if situation.moment.timestamp() >= found[1].until:
            return answer(Reason.WRONG_INVITATION, account, "it had run out")
        bar = bar_to_enrolment(account, situation.moment, situation.door)
        if bar := Reason.LOCKED_DOWN if situation.lockdown else bar:
            return answer(bar, account, "with an invitation")
        wants_face = self._config.door.uses_faces and not (account.faces or situation.faces_off)
        is_blind = wants_face and store.setup() != NETWORKS
        invitee = Invitee(account, code, may_pose=wants_face and not is_blind)
        detail = "no face is offered, since liveness needs the networks" * is_blind
        return answer(Reason.INVITED, account, detail)._replace(invitee=invitee)

    def _card_wait(self, attempt: Attempt, holder: Account | None) -> float:
        """A pause holds back a known card only where a guessed number would open the door."""
        wait = self._unknown_cards.wait(attempt.time)
        if holder:
            with_face = attempt.face and may_be(attempt.face, holder.person)
            return wait if Policy.CARD in self._config.door.policy and not with_face else 0
        is_new_guess = attempt.card not in self._refused_cards
        if is_new_guess and self._unknown_cards.take(attempt.time):
            self._refused_cards.append(attempt.card)
        return wait

    def _check_entry(self, store: Store, attempt: Attempt, shown: _Candidates) -> Checked:
        number, pin = split_entry(attempt.digits or "")
        if number is None and attempt.newcomer:
            # The PIN says which of the two has typed it, as it does for a face that is only likely.
            both = {each.person.token: each for each in _seen(store, attempt.newcomer).accounts}
            both |= {each.person.token: each for each in shown.accounts}
            checked = self._guess(store, attempt, _Candidates("likely", [*both.values()]), pin)
            if checked.decision.reason is not Reason.TOO_MANY_GUESSES:
                return checked
        if number is None and not shown.accounts:
            return Checked(attempt, self._pin_came_first())
        own = [each for each in shown.accounts if number in (None, each.person.number)]
        if own:
            return self._guess(store, attempt, shown._replace(accounts=own), pin)
        numbered = [each] if (each := store.people.numbered(number or 0)) else []
        if attempt.by_number or not shown.accounts:
            # With a certain face in view, this may be their slip, typed ahead of the prompt.
            kind = "prompt" if shown.accounts and shown.kind == "face" else "number"
            return self._guess(store, attempt, _Candidates(kind, numbered), pin)
        # At a prompt this is a guest's right entry, or else the owner's slip of the finger.
        if numbered and numbered[0].rules.pin_alone:
            checked = self._guess(store, attempt, _Candidates("prompt", numbered), pin)
            if checked.decision.person:
                return checked
        return self._guess(store, attempt, shown, None)

    def _pin_came_first(self) -> Decision:
        """Answers a PIN that came before any face or card. It is nobody's, so it is no guess."""
        if self._config.door.faces_first:
            return Decision(self._now(), Reason.FACE_NEEDED, message=Message.FACE_FIRST)
        return Decision(self._now(), Reason.CARD_NEEDED, message=Message.CARD_FIRST)

    def _guess(
        self, store: Store, attempt: Attempt, tried: _Candidates, pin: str | None
    ) -> Checked:
        throttle = None if self._dry_run else tried.throttle(store)

        def refuse(
            reason: Reason, person: Person | None, message: Message | None = None
        ) -> Checked:
            wait = throttle.wait(self._now()) if throttle else 0
            return Checked(
                attempt, Decision(self._now(), reason, person, wait=wait, message=message)
            )

        if throttle and throttle.admit(self._now()):
            return refuse(Reason.TOO_MANY_GUESSES, tried.named)
        owner = next((each for each in tried.accounts if _has_pin(each, pin)), None)
        # Other doors soon hear that a PIN is spent, so it cannot be given back if the pulse fails.
        would_be_wasted = owner and owner.pin_once and not self._lock_answers()
        current = store.people.get(owner.person.token) if owner else None  # those took a while
        if not (owner and current and current.pin_hash == owner.pin_hash):
            spent = any(_was_spent(store, each, pin) for each in tried.accounts)
            return refuse(Reason.WRONG_PIN, tried.named, Message.PIN_SPENT if spent else None)
        card = attempt.card in current.cards
        claim = Claim(
            attempt.time, (current,), attempt.face_of(current.person), card=card, pin=True
        )
        decision = self._authorise(store, claim, self._clock())
        if decision.reason is Reason.FACE_NEEDED:  # it stays a miss, or a PIN could be probed
            return refuse(decision.reason, decision.person)
        if throttle:
            throttle.was_right(tried.secret(owner))
        spends = decision.spends_pin and not self._dry_run
        if spends and would_be_wasted:
            return refuse(Reason.LOCK_FAULT, current.person)
        if spends and not store.credentials.spend_pin(current):
            return refuse(Reason.WRONG_PIN, tried.named, Message.PIN_SPENT)
        decided = min(self._now(), attempt.time + MAX_CHECK_SECONDS)
        return Checked(attempt, replace(decision, time=decided), current.pin_hash)

    def _authorise(self, store: Store, claim: Claim, moment: datetime | None) -> Decision:
        return authorise(claim, read_situation(store, self._config, moment))


def _seen(store: Store, face: FaceCredential | None) -> _Candidates:
    if not face:
        return _Candidates("likely", [])
    people = [face.certain] if face.certain else face.likely
    accounts = [account for each in people if (account := store.people.get(each.token))]
    return _Candidates("face" if face.certain else "likely", accounts)


def _was_spent(store: Store, account: Account, pin: str | None) -> bool:
    """Only somebody who knows a one-time PIN is told that it has been used."""
    if account.pin_hash:
        return False
    recorded = store.people.values(account.person.token).pin
    return _has_pin(account._replace(pin_hash=recorded.spent or recorded.hash), pin)


def _has_pin(account: Account, pin: str | None) -> bool:
    return bool(pin and account.pin_hash and hashing.matches(account.pin_hash, pin))


class LearningSample(NamedTuple):
    person: Person
    view: CropMaker
    proof: str


def sample_to_learn(checked: Checked) -> LearningSample | None:
    """Returns a face that its owner's PIN or card has just vouched for."""
    attempt, decision, proof, *_ = checked
    person = decision.person if decision.granted and attempt.session is not None else None
    face = attempt.face_of(person) if person else None
    if not (person and proof and face and face.view):
        return None
    return LearningSample(person, face.view, proof)
