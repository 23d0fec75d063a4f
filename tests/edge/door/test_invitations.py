"""Enrolling by invitation, through the real controller, checker and store."""

import io
import json
import zipfile
from datetime import date

import pytest

from edge.access.cues import Cue
from edge.access.enrolment import AGREE, DECLINE, Posed, Shown
from edge.access.keypad import is_trivial
from edge.access.messages import Message
from edge.access.observation import Need
from edge.access.reasons import Reason
from edge.admin.actors import full_admin
from edge.admin.lists import single
from edge.admin.lists.comparison import compare
from edge.admin.people import invitations
from edge.admin.reports.person_export import export_person
from edge.door.enrolling import Registrar
from edge.formats.members import Member, MemberList
from edge.hardware.panel import Switch
from edge.store.credentials import random_pin
from edge.store.faces import StoredFace
from edge.store.records.subjects import Invitation

ADMIN, PIN = full_admin("test"), "402917"
READER = {"reader": {"kind": "wiegand"}}


@pytest.fixture
def invited(bench, monkeypatch, recogniser):
    """Makes a bench at which Eve, number 5, has an invitation and nothing else."""
    monkeypatch.setattr("edge.store.hashing.slow_hash", lambda secret: secret)
    monkeypatch.setattr("edge.store.hashing._HASHER", Lenient())

    def make(*arguments, live=True, **options):
        door = bench(*arguments, **options)
        monkeypatch.setattr("edge.door.checker.NETWORKS", "embedded" if live else "networks")
        door.people["eve"] = eve = door.store.people.add("eve")
        door.code = invitations.invite(door.store, ADMIN, eve.token).code.replace(" ", "")
        door.store.people.set(eve.token, invitation=Invitation(door.code, hours_on(door, 24)))
        door.eve = lambda: door.store.people.get(eve.token)
        door.registrar = Registrar(door.store.folder, door.clock, lambda: recogniser)
        return door

    return make


class Lenient:
    def check_needs_rehash(self, stored):
        return False


@pytest.fixture
def poses(store):
    """Gives the crops of a drawn person, whom no bench knows."""
    return tuple(store.faces.pictures(store.people.named("cy")[0].person.token).values())


def hours_on(door, hours):
    return door.clock().timestamp() + hours * 3600


def begin(door, language="en"):
    door.type(door.code)
    door.take(Shown(door.view().session, language))
    door.wait(1)


def pose(door, faces=(), cause=""):
    door.take(AGREE)
    door.take(Posed(door.status().posing_since, faces, cause))
    door.wait(1)


def save(door, *entries):
    for entry in (*entries, door.code[-6:]):
        door.type(entry)
    door.take(door.registrar.save(door.finished.pop(), None))
    door.wait(1)
    return door.view()


def test_agreeing_stores_the_face_with_the_words_that_were_shown_and_opens_nothing(invited, poses):
    door = invited(web={"language": ["en", "de"]}, retention={"face_days": 45})
    begin(door)
    door.take(Shown(door.view().session, "de"))
    pose(door, poses)
    assert save(door, PIN, PIN).lines == ("To come in, look at the camera",)
    eve = door.eve()
    assert (eve.faces, eve.pin_hash, eve.rules.pin_alone) == (5, PIN, False)
    assert (eve.consent_day, door.pulses()) == (date(2027, 3, 1), 0)
    assert [event.reason for event in door.store.events.after(0, 9)] == ["enrolled"]
    export_person(door.store, ADMIN, eve.person.token, None, file := io.BytesIO())
    given = json.loads(zipfile.ZipFile(file).read("consent.json"))["given_at_the_door"]
    assert (given["language"], "screen" in given["way"], len(given["time"])) == ("de", True, 25)
    assert all(each in given["wording"] for each in ("45 Tage", "widerrufen", "Nummer und PIN"))
    door.type("")
    door.type(door.code)
    assert door.view().text == Message.WRONG_CODE.view.text


def test_declining_gives_a_number_and_pin_that_work_only_in_their_hours(invited):
    door = invited()
    door.rules("eve", first_day=date(2027, 3, 2))
    begin(door)
    door.take(DECLINE)
    door.wait(1)
    view = save(door, "")
    assert "Your PIN is %(pin)s" in view.lines
    door.type("")
    for _ in range(2):
        door.type(view.values["number"] + view.values["pin"])
        door.noon = door.noon.replace(day=2)
        door.wait(1)
    assert door.events() == ["invited eve", "not_yet_valid eve", "pin_alone eve"]
    assert (door.eve().faces, door.eve().consent_day) == (0, None)


def test_a_free_card_takes_the_place_of_the_number_and_no_other_card_does(invited):
    door = invited(["face+pin", "card+pin"], **READER)
    door.store.credentials.revoke_card("102")
    begin(door)
    assert "a card" in door.view().lines[-1]
    door.take(DECLINE)
    for card, is_taken in (101, False), (102, False), (777, True):
        door.tap(card)
        assert (door.view().lines == ("Card accepted",)) == is_taken
    assert save(door, PIN, PIN).lines == ("To come in, show your card",)
    assert (door.eve().cards, door.eve().rules.pin_alone) == (("777",), False)


def test_a_pin_that_is_short_trivial_or_mistyped_is_asked_for_again(invited):
    door = invited(live=False)
    begin(door)
    assert "needs the networks" in door.log[0].detail
    for entries, said in (
        (["12"], "six digits"),
        (["123456"], "too easy"),
        ([PIN, "4"], "different"),
    ):
        for entry in entries:
            door.type(entry)
        assert (said in door.view().lines[0], door.finished) == (True, [])
    assert save(door, PIN, PIN).cue is Cue.ENROLLED


def test_trivial_pins_are_the_obvious_few():
    trivial = "000000 123456 654321 890123 121212 481481 481184 448811 102030 159753 147258"
    assert all(map(is_trivial, trivial.split()))
    assert 0 < sum(is_trivial(f"{pin:06}") for pin in range(0, 10**6, 97)) < 10**4 / 100
    assert not is_trivial(random_pin())


def test_every_failure_of_the_poses_looks_the_same_and_leaves_the_other_way(invited):
    door, views = invited(), []
    begin(door)
    for cause in "a picture", "somebody who is enrolled":
        pose(door, cause=cause)
        views.append(door.view())
    assert (views[0], views[0].cue) == (views[1], Cue.CONSENT)
    assert door.events()[1:] == ["not_enrolled eve"] * 2
    door.take(DECLINE)
    assert "Your number is %(number)s" in save(door, PIN, PIN).lines


def test_an_invitation_adds_no_face_to_somebody_who_has_one(invited, poses):
    door = invited()
    begin(door)
    pose(door, poses)
    token = door.eve().person.token
    door.store.faces.add(token, [StoredFace(0, b"theirs", None, "photo")])  # an admin was faster
    assert save(door, PIN, PIN).text == Message.NOT_SAVED.view.text
    begin(door)
    assert door.view().cue is Cue.NEW_PIN
    save(door, PIN, PIN)
    assert (door.eve().faces, door.eve().pin_hash, door.eve().rules.pin_alone) == (1, PIN, False)


@pytest.mark.parametrize("meanwhile", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        {"suspended": True},
        {"membership": "lapsed"},
        {"dates": (None, date(2027, 2, 1))},
        {"groups": ["0" * 32]},
        {"invitation": None},
        {"invitation": Invitation("another", 1e10)},
    ],
)
def test_nothing_is_stored_for_somebody_who_is_no_longer_welcome(invited, change, meanwhile):
    door = invited(live=False)
    if meanwhile:
        begin(door)
    door.store.people.set(door.eve().person.token, **change)
    if meanwhile:
        save(door, PIN, PIN)
    else:
        begin(door)
    assert (door.view().cue in (Cue.NO_ENTRY, Cue.HINT), door.eve().pin_hash) == (True, None)


def test_an_old_code_a_lockdown_and_an_unset_clock_begin_nothing(invited):
    door = invited()
    door.store.doors.set_mode(lockdown=True)
    begin(door)
    door.store.doors.set_mode(lockdown=False)
    for noon in door.noon.replace(day=3), None:
        door.noon = noon
        begin(door)
    refusals = [each for each in door.events() if each.endswith("eve")]
    assert refusals == ["locked_down eve", "wrong_invitation eve", "clock_unset eve"]


def test_guessing_is_throttled_and_delays_nobodys_pin(invited):
    door = invited()
    for guess in range(21):
        door.type(f"{70000 + guess}{'1' * 11}")
    assert door.view().cue is Cue.WAIT
    door.take("cancel")
    door.type("4444444")
    assert door.events()[-1] == "pin_alone dee"
    door = invited()
    for guess in range(3):
        door.type(f"{door.code[:5]}{guess:011}")
    door.type(door.code)
    assert door.view().cue is Cue.WAIT


def test_without_a_screen_nobody_agrees_and_the_admin_is_told(invited):
    door = invited()
    door.type(door.code)
    door.wait(2)
    door.take(AGREE)
    assert door.status().posing_since is None
    door.wait(4)
    assert (door.view().cue, "needs a screen" in door.log[-1].detail) == (Cue.NO_ENTRY, True)
    begin(door)
    assert door.view().cue is Cue.CONSENT


def test_a_double_tap_is_no_consent(invited):
    door = invited()
    door.type(door.code)
    door.take(Shown(door.view().session, "en"), AGREE, "cancel")
    assert door.view().cue is Cue.CONSENT


def test_it_lasts_while_they_read_and_ends_when_they_leave_or_in_an_emergency(invited):
    door = invited()
    begin(door)
    door.see(Reason.UNKNOWN, seconds=40)
    assert (door.view().cue, door.events()) == (Cue.CONSENT, ["invited eve"])
    door.wait(21)
    assert door.view().cue is Cue.HINT
    begin(door)
    door.take(Switch("fire_alarm", True))
    assert door.view().cue is Cue.FIRE_ALARM


def test_a_resident_gets_in_meanwhile_and_takes_nothing_over(invited):
    door = invited(["face", "card"], **READER)
    begin(door)
    door.see("ann", track=2)
    door.wait(3)
    door.tap(102)
    assert (door.events()[1:], door.view().cue) == (["recognised ann", "card bob"], Cue.CONSENT)


def test_every_face_is_judged_meanwhile_whoever_was_let_in_before(invited):
    door = invited("face")
    door.see("ann")
    door.wait(20)
    begin(door)
    door.see("bob", track=2, moved=False)
    assert (door.view().cue, door.status().need) == (Cue.CONSENT, Need.PROOF)


@pytest.mark.parametrize("by", ["face", "card"])
def test_a_resident_who_needs_the_keypad_gets_it_and_gives_their_pin_to_nobody(invited, by):
    door = invited(["face+pin", "card+pin"], live=False, **READER)
    door.see(Reason.UNKNOWN)
    begin(door)
    for seconds, cue in (0.1, Cue.NEW_PIN), (4.2, Cue.PIN):
        door.take("delete")
        door.see(Reason.UNKNOWN, seconds=seconds)
        door.see("ann", track=2, seconds=0.3) if by == "face" else door.tap(101)
        assert door.view().cue is cue
    door.type("111111")
    assert (door.events()[-1], door.eve().pin_hash) == (f"{by}_and_pin ann", None)


def test_a_member_who_looks_like_a_resident_may_still_read_and_decline(invited):
    door = invited()
    begin(door)
    door.see("ann", seconds=6)
    assert door.view().cue is Cue.CONSENT


@pytest.mark.parametrize("entries", [[], [DECLINE], [DECLINE, ""]])
def test_the_next_visitor_neither_finishes_it_nor_reads_the_pin(invited, entries):
    door = invited()
    begin(door)
    door.see(Reason.UNKNOWN)
    for entry in entries:
        door.take(entry) if entry else save(door, entry)
        door.wait(1)
    step = door.view().cue
    door.wait(1)
    door.see(Reason.UNKNOWN, track=2)  # they only looked away
    assert door.view().cue is step
    door.wait(6)
    door.see(Reason.UNKNOWN, track=3)
    assert door.view().cue not in (Cue.CONSENT, Cue.NEW_PIN, Cue.ENROLLED)


def test_whoever_steps_up_at_once_cannot_finish_it_without_the_code(invited, poses):
    door = invited()
    begin(door)
    pose(door, poses)
    for entry in PIN, PIN, PIN, door.code[-1]:
        door.type(entry)
    assert (door.view().lines, door.finished) == (("Please try again",), [])
    door.type(door.code[:6])
    assert (door.view().text, door.finished) == (Message.NOT_SAVED.view.text, [])
    assert door.events()[-1] == "not_enrolled eve"
    begin(door)  # the code still works for its owner, who may mistype it
    door.take(DECLINE)
    assert save(door, PIN, PIN, PIN).cue is Cue.ENROLLED


def look_for_the_code(door, first_seen=Reason.UNKNOWN):
    begin(door)
    if first_seen:
        door.see(first_seen)
    door.type("")
    door.wait(10)


@pytest.mark.parametrize("seen_as", [Reason.UNKNOWN, "eve"])  # she may have a face and no PIN
def test_they_may_look_away_to_find_their_code(invited, seen_as):
    look_for_the_code(door := invited(live=False), seen_as)
    door.see(seen_as, track=2, seconds=0.3)
    assert save(door).cue is Cue.ENROLLED


@pytest.mark.parametrize("away", [0, 6])
def test_whoever_has_looked_for_their_code_has_time_to_read_their_new_pin(invited, away):
    look_for_the_code(door := invited(live=False))
    door.see(Reason.UNKNOWN, track=2)
    save(door)
    door.wait(away)
    door.see("ann", track=2, seconds=6)  # as a resident's twin is seen
    assert door.view().cue is Cue.ENROLLED
    door.wait(6)
    door.see(Reason.UNKNOWN, track=3)
    assert door.view().cue is not Cue.ENROLLED


@pytest.mark.parametrize("first_seen", [Reason.UNKNOWN, None])
def test_a_resident_gets_the_keypad_at_the_last_step(invited, first_seen):
    look_for_the_code(door := invited(live=False), first_seen)
    door.see("ann", track=2, seconds=0.3)
    door.type("111111")
    assert (door.events()[-1], door.finished) == ("face_and_pin ann", [])


def put(door, columns, name="eve", **said):
    member, today = Member(name, "7", **said), door.clock().date()
    return single.put(door.store, ADMIN, door.config, today, member, frozenset(columns))


def test_a_list_takes_away_nothing_that_was_chosen_at_the_door(invited, poses):
    door = invited()
    token = door.eve().person.token
    door.store.people.set(token, member_id="7")
    begin(door)
    door.take(DECLINE)
    save(door, PIN, PIN)
    done = put(door, ["pin_alone"], pin_alone=False)
    assert (done.account.rules.pin_alone, "got at the door" in done.remarks[0]) == (True, True)
    door.type("")
    door.store.people.set(token, invitation=Invitation(door.code, hours_on(door, 24)))
    begin(door)
    pose(door, poses)
    save(door, PIN, PIN)
    done = put(door, ["consent"], consent=False)
    assert (done.account.faces, done.account.rules.pin_alone) == (5, False)
    assert "agreed at the door" in done.remarks[0]


def test_an_invitation_does_not_pass_to_a_newcomer_with_its_owners_id(invited):
    door = invited()
    owner = put(door, [], name="Fay Adams").account.person.token
    invitations.invite(door.store, ADMIN, owner)
    members = MemberList([Member("Zed Other", "7", row=2)], frozenset(["name", "id"]), [])
    found = compare(door.store, members, "list", date(2027, 3, 1), date.min, {})
    assert (len(found.questions), found.entries) == (1, [])
