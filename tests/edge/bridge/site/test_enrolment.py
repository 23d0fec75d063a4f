"""What a member gives at a follower is stored by the primary, and only with proof."""

import secrets
from datetime import UTC, datetime

import pytest
from sites import ADMIN
from wired_site import Wire, WiredDoor

from edge.admin.people import accounts, invitations
from edge.door.enrolling import Registrar
from edge.store import hashing
from edge.store.events import Filter
from edge.store.invitations import Submission
from edge.store.records.subjects import Agreement


class Site:
    def __init__(self, folder, primary, recogniser):
        self.front, self.wire = WiredDoor(primary), Wire()
        self.back = WiredDoor(folder / "back").join(self.front, "Back")
        self._registrar = Registrar(primary, lambda: datetime.now(UTC), lambda: recogniser)

    def invite(self, name):
        token = self.front.store.people.add(name).token
        return token, invitations.invite(self.front.store, ADMIN, token).code.replace(" ", "")

    def send(self, token, code, faces=()):
        """Gives the primary's event."""
        given = Submission(
            id=secrets.token_hex(16),
            person=token,
            code=code,
            pin_hash=hashing.slow_hash("402917"),
            pin_alone=not faces,
            card=None,
            faces=faces,
            agreement=Agreement(1, "en", "words") if faces else None,
        )
        self.back.store.invitations.hold(given)
        self.wire.settle(self.front, self.back)
        found = self.back.store.invitations.with_code(code)
        assert not found or found[0] != token  # so it cannot be used twice meanwhile
        assert not self.back.store.people.get(token).pin_hash
        self.front.close()  # as a restart of the primary would
        self.front.open()
        self._registrar.take_received()
        self.wire.settle(self.front, self.back)
        assert not (
            self.back.store.invitations.next_held() or self.front.store.invitations.received()
        )
        return self.front.store.events.newest(Filter(), 1)[0]


@pytest.fixture
def site(tmp_path, store, state, recogniser):
    made = Site(tmp_path, state, recogniser)
    yield made
    made.front.close()
    made.back.close()


def faces_of(store, name):
    return tuple(store.faces.pictures(store.people.named(name)[0].person.token).values())


def test_a_face_from_a_follower_reaches_both_doors_with_its_consent(site, store):
    faces = faces_of(store, "cy")
    store.people.remove(store.people.named("cy")[0].person.token)
    token, code = site.invite("eve")
    event = site.send(token, code, faces)
    assert (event.reason, event.name, event.door_name) == ("enrolled", "eve", "Back")
    for door in site.front, site.back:
        values = door.store.people.values(token)
        assert (len(values.faces), values.agreement.wording, values.invitation) == (
            5,
            "words",
            None,
        )
        assert door.store.people.get(token).faces == 5


def test_a_stolen_follower_enrols_nobody_whose_code_it_lacks(site, store):
    (eve, code), (victim, _) = site.invite("eve"), site.invite("victim")
    faces = faces_of(store, "cy")
    for token, proof in (victim, code), (victim, "0" * 16):
        event = site.send(token, proof, faces)
        assert (event.reason, "wrong" in event.detail) == ("not_enrolled", True)
    # A follower may not know the person whose face it is, so the primary looks again.
    assert "somebody who is enrolled" in site.send(eve, code, faces).detail
    assert "cy" not in site.send(eve, code, faces).detail
    assert site.send(eve, code, (b"no picture",)).reason == "not_enrolled"
    assert [store.people.get(each).faces for each in (eve, victim)] == [0, 0]
    assert site.send(eve, code).reason == "enrolled"


def test_a_face_that_arrives_after_a_withdrawal_is_refused(site, store):
    faces = faces_of(store, "cy")
    store.people.remove(store.people.named("cy")[0].person.token)
    token, code = site.invite("eve")
    accounts.erase_faces(site.front.store, ADMIN, token)
    assert "withdrawn" in site.send(token, code, faces).detail
