"""The worker that stores what people give at the door, here or at a follower."""

import secrets
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from edge.access.enrolment import Enrolment, Saved
from edge.door.posing import ENROLLED_ALREADY
from edge.door.supervisor import EXPECTED, Pause, SharedStore, cause_of, open_store
from edge.errors import InputError
from edge.hardware.clock import WallClock
from edge.recognition.recogniser import Recogniser
from edge.recognition.same_person import doubles
from edge.store import hashing
from edge.store.credentials import random_pin
from edge.store.faces import Origin
from edge.store.invitations import Submission
from edge.store.records.subjects import Agreement
from edge.store.store import Store
from edge.training.intake import crop_face
from edge.training.setups import gallery_cache, keep_template, recogniser_of

LOOK_SECONDS = 0.5  # between looks for what the followers have sent
PRIMARY_SECONDS = 12.0  # for which a member waits for the primary's answer


class Registrar:
    def __init__(
        self, folder: Path, clock: WallClock, recogniser: Callable[[], Recogniser | None]
    ) -> None:
        self._folder, self._clock, self._recogniser = folder, clock, recogniser
        self._finished: SimpleQueue[Enrolment] = SimpleQueue()

    def offer(self, enrolment: Enrolment) -> None:
        self._finished.put(enrolment)

    def run(self, post: Callable[[Saved], None], pause: Pause) -> None:
        with closing(SharedStore(self._folder)) as shared:
            while True:
                pause(0)
                with suppress(Empty):
                    post(self.save(self._finished.get(timeout=LOOK_SECONDS), pause))
                with suppress(*EXPECTED), shared.opened() as store:  # it is tried again
                    if store.invitations.received():
                        self.take_received()

    def save(self, enrolment: Enrolment, pause: Pause) -> Saved:
        made = "" if enrolment.pin else random_pin()
        submission, waits = _submission(enrolment, enrolment.pin or made), False
        try:
            with open_store(self._folder, self._clock) as store:
                if store.doors.primary_name():
                    waits = _send_to_primary(store, submission, pause)
                else:
                    self._redeem(store, submission, None)
        except EXPECTED as error:
            return Saved(enrolment.session, cause_of(error))
        return Saved(enrolment.session, pin=made, waits=waits)

    def take_received(self) -> None:
        """Settles what the followers have sent. While the clock is not trusted, that waits."""
        with open_store(self._folder, self._clock) as store:
            for door, submission in store.invitations.received().items() if self._clock() else ():
                try:
                    self._redeem(store, submission, door)
                except InputError as error:
                    store.invitations.refuse(submission, door, str(error))

    def _redeem(self, store: Store, submission: Submission, door: str | None) -> None:
        """`door` is the follower that sent it. Nothing is done with a face before the proof."""
        if not (moment := self._clock()):
            raise InputError("the clock is not set")
        invitation = store.invitations.proven_by(submission, moment)
        if not submission.faces:
            store.invitations.redeem(submission, invitation, door, moment)
            return
        recogniser = self._recogniser() or recogniser_of(store)
        views = [
            crop_face(crop, "a pose", Origin.CAMERA, recogniser).views for crop in submission.faces
        ]
        if doubles(views, gallery_cache(store, recogniser).gallery()):
            raise InputError(ENROLLED_ALREADY)
        template = recogniser.train(views)
        with store.transaction():
            store.invitations.redeem(submission, invitation, door, moment)
            keep_template(store, recogniser, submission.person, template)


def _submission(enrolment: Enrolment, pin: str) -> Submission:
    agreement = None
    if enrolment.faces and enrolment.agreed_in:
        from edge.languages.catalogues import language  # which loads slowly

        say = language(enrolment.agreed_in).say
        wording = "\n".join(say(sentence) % enrolment.values for sentence in enrolment.notice)
        agreement = Agreement(time.time(), enrolment.agreed_in, wording)
    return Submission(
        id=secrets.token_hex(16),
        person=enrolment.invitee.account.person.token,
        code=enrolment.invitee.code,
        pin_hash=hashing.slow_hash(pin),
        pin_alone=enrolment.needs_pin_alone,
        card=enrolment.card,
        faces=enrolment.faces,
        agreement=agreement,
    )


def _send_to_primary(store: Store, submission: Submission, pause: Pause) -> bool:
    """Leaves it for the bridge, and says whether it is still on its way after a while."""
    store.invitations.hold(submission)
    deadline = time.monotonic() + PRIMARY_SECONDS
    while store.people.values(submission.person).pin.hash != submission.pin_hash:
        if store.invitations.was_refused(submission):
            raise InputError("the primary refused it, and its events say why")
        if time.monotonic() > deadline:
            return True
        pause(0.1)
    return False
