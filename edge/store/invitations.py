"""Invitations to enrol at the door. A person's record holds only the hash of their code.

A follower holds what a member has given until its primary has settled it. The primary keeps one
such submission of each follower, until its own door has checked it.
"""

import secrets
import time
from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from edge.access.keypad import CODE_DIGITS
from edge.access.reasons import Reason
from edge.access.rules import Account, bar_to_enrolment
from edge.errors import InputError
from edge.store import hashing
from edge.store.audit import Action, Audit
from edge.store.connection import Connection, Repository
from edge.store.credentials import Credentials
from edge.store.doors import Doors
from edge.store.events import Event, Events
from edge.store.faces import Faces, Origin, StoredFace
from edge.store.people import People
from edge.store.records.subjects import Agreement, CardNumber, Invitation, Token, token_of
from edge.store.replication import Replication

ACTOR = "their invitation"  # in the audit trail
MAX_POSES, MAX_CROP_BYTES = 5, 200_000
# A code begins with the start of its owner's token, in decimal, so that few slow hashes are tried.
PREFIX_DIGITS, _PREFIX_HEX_DIGITS = 5, 4
_SECRET_DIGITS = CODE_DIGITS - PREFIX_DIGITS
_HELD, _RECEIVED, _SETTLED = "enrolment of ", "enrolment from ", "last enrolment "


def make_code(token: str) -> tuple[str, str]:
    """Gives a code for this person, and its hash. It is slow, so call it before a transaction."""
    prefix, secret = int(token[:_PREFIX_HEX_DIGITS], 16), secrets.randbelow(10**_SECRET_DIGITS)
    code = f"{prefix:0{PREFIX_DIGITS}}{secret:0{_SECRET_DIGITS}}"
    return code, hashing.slow_hash(code)


class Submission(BaseModel):
    """This is all that a member gave at a door. The code is the proof that they were invited."""

    model_config = ConfigDict(
        frozen=True, ser_json_bytes="base64", val_json_bytes="base64", defer_build=True
    )

    id: Token
    person: Token
    code: str = Field(max_length=CODE_DIGITS, repr=False)
    pin_hash: Annotated[str, AfterValidator(hashing.require_own_kind)]
    pin_alone: bool
    card: CardNumber | None
    faces: tuple[Annotated[bytes, Field(max_length=MAX_CROP_BYTES)], ...] = Field(
        max_length=MAX_POSES, repr=False
    )
    agreement: Agreement | None

    @model_validator(mode="after")
    def _faces_go_with_consent(self) -> Self:
        if bool(self.faces) != bool(self.agreement):
            raise ValueError("faces and consent go together")
        return self


Settled = tuple[Token, bool]  # a submission's id, and whether it was stored


class Invitations(Repository):
    def __init__(
        self,
        connection: Connection,
        people: People,
        faces: Faces,
        credentials: Credentials,
        doors: Doors,
        events: Events,
        audit: Audit,
    ) -> None:
        super().__init__(connection)
        self._people, self._faces, self._credentials = people, faces, credentials
        self._doors, self._events, self._audit = doors, events, audit
        self._notes = Replication(connection)

    def all(self) -> dict[str, Invitation]:
        """Gives those that are neither used nor revoked, by their owner's token."""
        subjects = self._column(
            """SELECT subject FROM records WHERE subject GLOB 'person:*'
            AND json_extract(fields, '$.invitation[1]') NOT NULL"""
        )
        found = {token: self._people.values(token).invitation for token in map(token_of, subjects)}
        return {token: invitation for token, invitation in found.items() if invitation}

    def with_code(self, code: str) -> tuple[str, Invitation] | None:
        """Finds an unused invitation and its owner's token, however old it is."""
        start = f"{int(code[:PREFIX_DIGITS]):0{_PREFIX_HEX_DIGITS}x}"
        for token in self._column("SELECT token FROM people WHERE token GLOB ?", f"{start}*"):
            invitation = self._people.values(token).invitation
            if invitation and hashing.matches(invitation.hash, code):
                return None if self._notes.get(_HELD + token) else (token, invitation)
        return None

    def proven_by(self, submission: Submission, moment: datetime) -> Invitation:
        """Raises an InputError unless the code is that of this very person. It is slow."""
        invitation = self._people.values(submission.person).invitation
        if not (invitation and hashing.matches(invitation.hash, submission.code)):
            raise InputError("the invitation is wrong, used or revoked")
        if moment.timestamp() >= invitation.until:
            raise InputError("the invitation had run out")
        return invitation

    def redeem(
        self, given: Submission, proven: Invitation, door: str | None, moment: datetime
    ) -> None:
        """Stores all that was given and uses the invitation up, or else raises an InputError."""
        token, day = given.person, moment.date()
        with self._db.transaction():
            account = self._require_welcome(given, proven, door or self._doors.own(), moment)
            self._people.set(token, invitation=None)
            self._credentials.set_pin(token, given.pin_hash, self._people.values(token).pin.once)
            parts = ["a PIN"]
            if given.faces:
                self._people.set(token, consent=day, agreement=given.agreement)
                self._faces.add(token, [StoredFace(0, c, day, Origin.CAMERA) for c in given.faces])
                parts.append("their face")
                if self._people.values(token).declined:
                    self._people.set(token, pin_alone=False, declined=False)
            elif given.pin_alone and not account.faces:
                if not account.rules.pin_alone:
                    self._people.set(token, pin_alone=True, declined=True)
                parts = ["a number and PIN, without a face"]
            if given.card:
                self._credentials.add_card(token, given.card)
                parts.append("a card")
            self._audit.add(ACTOR, Action.ENROLLED_AT_DOOR, token, " and ".join(parts))
            self._settle(given, door, Reason.ENROLLED, " and ".join(parts))

    def refuse(self, given: Submission, door: str, cause: str) -> None:
        with self._db.transaction():
            self._settle(given, door, Reason.NOT_ENROLLED, cause)

    # At a primary.

    def receive(self, door: str, given: Submission) -> None:
        """Keeps a follower's submission for the door to check, unless it is here or settled."""
        settled = self.settled(door)
        if not (settled and settled[0] == given.id) and not self._notes.get(_RECEIVED + door):
            with self._db.transaction():
                self._notes.set(_RECEIVED + door, given.model_dump_json())

    def received(self) -> dict[str, Submission]:
        """Gives what is yet to be checked, by the token of the door that sent it."""
        return self._submissions(_RECEIVED)

    def settled(self, door: str) -> Settled | None:
        settled = self._notes.get(_SETTLED + door)
        return (settled[0], settled[1]) if settled else None

    # At a follower.

    def hold(self, given: Submission) -> None:
        with self._db.transaction():
            self._notes.set(_HELD + given.person, given.model_dump_json())

    def next_held(self) -> Submission | None:
        return next(iter(self._submissions(_HELD).values()), None)

    def release(self, settled: Settled) -> None:
        """Forgets the submission that the primary has settled."""
        if (held := self.next_held()) and held.id == settled[0]:
            with self._db.transaction():
                self._notes.set(_SETTLED + self._doors.own(), settled)
                self._notes.drop(_HELD + held.person)

    def was_refused(self, given: Submission) -> bool:
        return self.settled(self._doors.own()) == (given.id, False)

    def _require_welcome(
        self, given: Submission, proven: Invitation, door: str, moment: datetime
    ) -> Account:
        values, account = self._people.values(given.person), self._people.get(given.person)
        if not account or values.invitation != proven:
            raise InputError("the invitation was used or revoked meanwhile")
        if bar := bar_to_enrolment(account, moment, door):
            raise InputError(bar.words.lower())
        if given.faces and values.faces:
            raise InputError("they have a face already")
        # What a follower has held back may be older than a withdrawal.
        held = given.agreement if door != self._doors.own() else None
        if held and self._people.withdrew_after(given.person, held.time):
            raise InputError("their consent has been withdrawn since")
        if given.card and not self._credentials.is_free(given.card):
            raise InputError("the card is somebody's, or was lost")
        return account

    def _settle(self, given: Submission, door: str | None, reason: Reason, detail: str) -> None:
        """The event is part of the transaction, so that no crash loses it."""
        account = self._people.get(given.person)
        token, number = (given.person, account.person.number) if account else (None, None)
        event = Event(time.time(), True, reason, token, number, None, detail)
        self._events.add_from(door, [event._replace(serial=secrets.randbits(48))])
        if door:
            self._notes.set(_SETTLED + door, (given.id, reason is Reason.ENROLLED))
            self._notes.drop(_RECEIVED + door)

    def _submissions(self, prefix: str) -> dict[str, Submission]:
        """Gives them in the order in which they came."""
        query = "SELECT key FROM bridge_state WHERE key GLOB ? ORDER BY rowid"
        texts = {key: self._notes.get(key) for key in self._column(query, f"{prefix}*")}
        return {
            key.removeprefix(prefix): Submission.model_validate_json(text)
            for key, text in texts.items()
            if text
        }
