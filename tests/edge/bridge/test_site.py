"""A primary and its followers: real bridges and stores on a real broker, with no doors behind."""

import secrets
import shutil
import time
from dataclasses import replace
from datetime import date, datetime

import pytest

from edge.access.calendar import Calendar, Closure
from edge.access.hours import parse_hours
from edge.access.rules import Group, Rules, refusal
from edge.admin import doors, membership, orders, people
from edge.bridge import joining, primary, records, subscriber
from edge.bridge.follower import Follower
from edge.bridge.protocol import Topics, bucket_of, unwrap, wrap
from edge.errors import FoveagateError
from edge.formats.site_keys import Code, SiteKeys, seal
from edge.store.events import Event, Filter
from edge.store.faces import Origin, StoredFace
from edge.store.limits import short_digest
from edge.store.templates import Templates
from tools.benchmark.simulated_site import until


def enrol(door, name, groups=(), once=False):
    store = door.store
    with store.transaction():
        token = store.people.add(name).token
        store.faces.add(token, [StoredFace(0, face_of(name), None, Origin.PHOTO)])
        Templates(store, "set-up").put(token, b"template", b"vector")
        store.credentials.set_pin(token, f"PIN of {name}", once)
        store.people.set_groups(token, [group.token for group in groups])
    return token


def face_of(name):
    return f"the face of {name}".encode() * 20


def group_at(primary, name, *places):
    group = Group(secrets.token_hex(16), name, doors=frozenset(d.store.doors.own() for d in places))
    primary.store.groups.save(group)
    return group


def settle(primary, *followers):
    until(lambda: all(follower.has_all_of(primary) for follower in followers))


def crops(door, token):
    return [face.crop for face in door.store.faces.of(token)]


def is_suspended(door, token):
    return door.store.people.get(token).rules.suspended


def view(door, name):
    return next(each for each in doors.overview(door.store, door.ask, None) if each.name == name)


def says(door, name, text):
    until(lambda: any(text in problem for problem in view(door, name).problems))


def on_disk(door):
    return b"".join(path.read_bytes() for path in door.folder.rglob("*") if path.is_file())


def member_of(door):
    return joining.Membership.model_validate(door.store.replication.get("membership"))


def topics(door):
    return Topics.of(member_of(door).public_key)


def readable_by(door, messages):
    """All that whoever has this door's card can get out of these messages."""
    member = member_of(door)
    state = subscriber._State.model_validate(door.store.replication.get("copy"))
    found = b""
    for topic, payload, _ in messages:
        found += payload
        if "/list/" in topic and not topic.endswith("manifest"):
            plain = unwrap(member.public_key, state.generation, state.site_key, topic, payload)
            if plain:
                _, _, receipt, content = records.unpack(plain, member)
                found += plain + receipt + (content.pack() if hasattr(content, "pack") else b"")
    return found


def withhold(mosquitto, topic):
    """With None, it passes everything on again."""
    acl = mosquitto.folder / "acl"
    acl.write_text(f"topic deny {topic or 'nothing'}\ntopic readwrite #\n")
    mosquitto.kill()
    mosquitto.configure(f"allow_anonymous true\nacl_file {acl}")
    mosquitto.start()


@pytest.fixture(autouse=True)
def no_wait_after_a_restore(monkeypatch):
    monkeypatch.setattr(primary, "RESTORE_WAIT_SECONDS", 0, raising=False)


@pytest.fixture
def front(make_door, mosquitto):
    door = make_door("Front")
    door.start()
    return door


@pytest.fixture
def follower(make_door, front):
    def make(name, primary=front):
        door = make_door(name)
        door.join(primary.invite(name))
        door.start()
        settle(primary, door)
        return door

    return make


def test_everything_on_the_list_reaches_a_follower_and_the_broker_reads_none_of_it(
    onlooker, front, follower
):
    group = Group(secrets.token_hex(16), "Night shift", parse_hours("Mon 22:00-06:00"))
    front.store.groups.save(group)
    ann = enrol(front, "Annabel", [group])
    back = follower("Back")
    bob = enrol(front, "Bobbington")
    front.store.credentials.add_card(bob, "1234567")
    front.store.people.set_rules(bob, Rules(last_day=date(2030, 1, 1)))
    front.store.settings.set("calendar", Calendar("DE", "BY").to_json())
    settle(front, back)

    assert back.store.people.all() == front.store.people.all()
    assert back.store.groups.all() == [group]
    assert back.store.settings.calendar().country == "DE"
    assert crops(back, ann) == [face_of("Annabel")]
    assert Templates(back.store, "set-up").template(ann) == b"template"
    until(lambda: view(front, "Back").up_to_date)
    assert view(front, "Back").problems == view(back, "Back").problems == []
    traffic = b"".join(each.topic.encode() + each.payload for each in onlooker.heard())
    assert len(onlooker.retained("foveagate/+/list/+/+")) == 3
    assert not any(word in traffic for word in [b"Annabel", b"Bobbington", b"Night", b"1234567"])
    with pytest.raises(FoveagateError, match="Front"):
        people.resume(back.store, "admin", ann)


def test_a_door_can_read_nothing_of_those_who_may_not_use_it(onlooker, front, follower):
    shed, lab = follower("Shed"), follower("Lab")
    chemists = group_at(front, "Chemists", lab)
    ann = enrol(front, "Annabel", [chemists])
    front.store.credentials.add_card(ann, "123456789")
    settle(front, shed, lab)
    secret = [face_of("Annabel"), b"PIN of Annabel", b"Annabel", b"123456789"]
    assert all(each in readable_by(lab, onlooker.heard()) for each in secret)
    secret.append(short_digest("123456789").encode())  # which is quickly undone by trying
    assert not any(each in readable_by(shed, onlooker.heard()) + on_disk(shed) for each in secret)
    assert shed.store.people.all() == []

    front.store.groups.save(replace(chemists, doors=frozenset([shed.store.doors.own()])))
    settle(front, shed, lab)
    assert crops(shed, ann) == [face_of("Annabel")]
    until(lambda: not any(each in on_disk(lab) for each in secret))


def test_erasing_reaches_the_followers_and_the_retained_record(onlooker, front, follower):
    ann, back = enrol(front, "Annabel"), follower("Back")
    topic = topics(back).record(ann)

    def retained():
        return readable_by(back, [(topic, onlooker.retained(topic)[topic], True)])

    assert face_of("Annabel") in retained()
    people.remove(front.store, "admin", ann)
    settle(front, back)
    assert back.store.people.all() == []
    assert b"Annabel" not in retained()
    until(lambda: b"Annabel" not in on_disk(back))


def test_names_and_cards_change_hands_and_a_group_is_replaced(front, follower):
    back = follower("Back")
    old = group_at(front, "Staff", back)
    ann, bob = enrol(front, "Ann", [old]), enrol(front, "Bob")
    front.store.credentials.add_card(ann, "7")
    settle(front, back)
    back.stop()
    for token, name in (ann, "Nobody"), (bob, "Ann"), (ann, "Bob"):
        front.store.people.rename(token, name)
    front.store.credentials.revoke_card("7", lost=False)
    front.store.credentials.add_card(bob, "7")
    front.store.people.set_groups(ann, [])
    front.store.groups.remove(old.token)
    front.store.people.set_groups(ann, [group_at(front, "Staff", back).token])
    back.start()
    settle(front, back)
    assert back.store.people.all() == front.store.people.all()
    assert back.store.groups.all() == front.store.groups.all()


def test_what_a_door_learns_and_its_lockdown_stay_its_own(front, follower):
    ann, back = enrol(front, "Ann"), follower("Back")
    for door in front, back:
        door.store.faces.add(ann, [StoredFace(0, door.folder.name.encode(), None, Origin.LEARNED)])
    orders.give_order(front.store, "admin", "Back", "lockdown", front.ask)
    people.rename(front.store, "admin", ann, "Anne")
    settle(front, back)
    assert crops(back, ann) == [face_of("Ann"), b"Back"]
    assert crops(front, ann) == [face_of("Ann"), b"Front"]
    assert [bool(door.store.settings.get("lockdown")) for door in (front, back)] == [False, True]


def test_a_one_time_pin_is_spent_at_every_door(front, follower):
    guest = enrol(front, "Guest", once=True)
    back, side = follower("Back"), follower("Side")
    back.stop()
    assert back.store.credentials.spend_pin(back.store.people.get(guest))
    people.rename(front.store, "admin", guest, "Visitor")  # so the old PIN is sent again
    back.start()
    until(lambda: not side.store.people.get(guest).pin_hash)
    assert not any(door.store.people.get(guest).pin_hash for door in (front, back))


def test_old_altered_and_forged_records_are_refused_and_noticed(onlooker, front, follower):
    ann, back = enrol(front, "Ann"), follower("Back")
    topic = topics(back).record(ann)
    old = onlooker.retained(topic)[topic]
    people.suspend(front.store, "admin", ann)
    settle(front, back)
    state = subscriber._State.model_validate(back.store.replication.get("copy"))
    plain = unwrap(member_of(back).public_key, state.generation, state.site_key, topic, old)
    later = plain.replace(b'"revision":', b'"revision":9', 1)
    with_site_key = old[:96] + seal(state.site_key, topic, later)
    with_own_key = wrap(SiteKeys(b"another secret"), state.generation, topic, later)

    for payload in old[:-1] + bytes([old[-1] ^ 1]), with_site_key, with_own_key, b"\0":
        for sent, noticed in (old, "an old record"), (payload, "an altered record"):
            onlooker.publish(topic, sent)
            says(front, "Back", noticed)
    assert is_suspended(back, ann)


def test_a_new_door_does_not_take_an_old_record(onlooker, front, follower):
    ann, back = enrol(front, "Ann"), follower("Back")
    topic = topics(back).record(ann)
    old = onlooker.retained(topic)[topic]
    people.suspend(front.store, "admin", ann)
    settle(front, back)
    onlooker.publish(topic, old, retain=True)
    side = follower("Side")
    assert is_suspended(side, ann)
    assert side.store.people.get(ann) == front.store.people.get(ann)
    assert onlooker.retained(topic)[topic] != old
    assert len(side.store.replication.receipts()) == 2


def test_a_withheld_record_is_noticed(mosquitto, front, follower, monkeypatch):
    monkeypatch.setattr(subscriber, "WITHHELD_SECONDS", 1)
    ann, back = enrol(front, "Ann"), follower("Back")
    withhold(mosquitto, topics(back).bucket(bucket_of(ann)))
    people.suspend(front.store, "admin", ann)
    says(front, "Back", "withholding")
    assert not view(front, "Back").up_to_date and not view(back, "Back").up_to_date


def test_what_is_allowed_later_never_reaches_somebody_whose_removal_is_withheld(
    mosquitto, front, follower
):
    mondays = parse_hours("Mon 08:00-18:00")
    staff = Group(secrets.token_hex(16), "Staff", mondays, on_holidays=False, on_closures=False)
    closed, tuesday, easter, monday = (datetime(2030, 4, day, 12) for day in (8, 9, 22, 29))
    front.store.groups.save(staff)
    calendar = Calendar("DE", None, (Closure(closed.date(), closed.date()),))
    front.store.settings.set("calendar", calendar.to_json())
    ann, back = enrol(front, "Ann", [staff]), follower("Back")
    while bucket_of(bob := enrol(front, secrets.token_hex(4), [staff])) == bucket_of(ann):
        pass
    settle(front, back)
    withhold(mosquitto, topics(back).bucket(bucket_of(ann)))
    people.remove(front.store, "admin", ann)

    def days_of(token, hours=None, calendar=None):
        with front.store.transaction():
            front.store.groups.save(replace(staff, name=secrets.token_hex(4), hours=hours))
            front.store.settings.set("calendar", calendar and calendar.to_json())
        until(lambda: back.store.groups.all()[0].name == front.store.groups.all()[0].name)
        account, calendar = back.store.people.get(token), back.store.settings.calendar()
        days = closed, tuesday, easter, monday
        return [day for day in days if not refusal(account, day, calendar, back.store.doors.own())]

    assert days_of(ann) == [monday]
    assert set(days_of(ann, mondays, Calendar("US"))) <= {monday}
    withhold(mosquitto, None)
    settle(front, back)
    assert len(days_of(bob)) == 4

    days_of(bob, mondays)
    withhold(mosquitto, topics(back).bucket(bucket_of(bob)))
    people.suspend(front.store, "admin", bob)
    assert days_of(bob, parse_hours("Tue 08:00-18:00")) == []


def test_a_suspension_waits_for_no_report_and_no_fetch(front, follower, monkeypatch):
    ann, back = enrol(front, "Ann"), follower("Back")
    monkeypatch.setattr(Follower, "tick", lambda *_: None)
    people.suspend(front.store, "admin", ann)
    until(lambda: is_suspended(back, ann))


def test_a_door_that_is_cut_off_says_since_when_and_catches_up_both_ways(
    mosquitto, front, follower
):
    ann, back = enrol(front, "Ann"), follower("Back")
    before = time.time()
    mosquitto.kill()
    for door in front, back:
        says(door, "Back", "cut off since")
        assert before - 30 < view(door, "Back").cut_off_since.timestamp() < time.time()
    people.suspend(front.store, "admin", ann)
    events = [Event(float(n), True, "recognised", ann, 1) for n in range(1200)]
    back.store.events.add(events, 10_000)
    assert not is_suspended(back, ann)
    mosquitto.start()  # with nothing retained
    until(lambda: view(front, "Back").up_to_date and front.store.events.last_id() == 1200)
    assert is_suspended(back, ann)
    got = [(each.time, each.name, each.door_name) for each in front.store.events.all(Filter())]
    assert got == [(each.time, "Ann", "Back") for each in events]

    front.store.events.drop_before(time.time())
    back.store.events.add([Event(5000, True, "bell")], 10_000)
    assert [each.time for each in until(lambda: list(front.store.events.all(Filter())))] == [5000]


def test_an_order_is_carried_out_once_and_an_unlock_never_late(
    onlooker, front, follower, monkeypatch
):
    back = follower("Back")
    assert orders.give_order(front.store, "Ida", "back", "unlock", front.ask) == "Back is unlocked."
    for topic, payload, _ in onlooker.heard("/door1/"):
        onlooker.publish(topic, payload)
    says(back, "Back", "an old answer")
    back.stop()
    monkeypatch.setattr(orders, "GRANT_SECONDS", 0.1)
    monkeypatch.setattr(orders, "ORDER_SECONDS", 0.2)
    for action, outcome in ("unlock", "will not unlock later"), ("lockdown", "as soon as"):
        with pytest.raises(FoveagateError, match=outcome):
            orders.give_order(front.store, "Ida", "Back", action, front.ask)
    assert view(front, "Back").waiting == ["lockdown"]
    back.start()
    until(lambda: not view(front, "Back").waiting)
    assert back.store.settings.get("lockdown")
    assert back.asked == [("unlock_for_primary", {"by": "Ida at Front"})]


def test_a_lockdown_is_never_ended_late(front, follower, monkeypatch):
    back = follower("Back")
    orders.give_order(front.store, "Ida", "Back", "lockdown", front.ask)
    monkeypatch.setattr("edge.bridge.follower.MAX_ORDER_DELAY_SECONDS", -1)  # each is held up
    monkeypatch.setattr(orders, "ORDER_SECONDS", orders.GRANT_SECONDS)
    with pytest.raises(FoveagateError, match="stays so"):
        orders.give_order(front.store, "Ida", "Back", "end_lockdown", front.ask)
    assert back.store.settings.get("lockdown") and view(front, "Back").waiting == []


def test_an_expelled_door_reads_nothing_new_and_its_successor_takes_its_place(
    onlooker, make_door, front, follower
):
    back, stolen = follower("Back"), follower("Shed")
    gardeners = group_at(front, "Gardeners", stolen)
    membership.expel(front.store, "admin", "Shed")
    ann, bob = enrol(front, "Annabel"), enrol(front, "Bobbington", [gardeners])
    stolen.store.events.add([Event(1, True, "bell")], 100)
    settle(front, back)
    assert crops(back, ann)
    seen = readable_by(stolen, onlooker.heard()) + on_disk(stolen)
    assert b"Annabel" not in seen and b"Bobbington" not in seen

    new = make_door("New shed")
    new.join(front.invite("Shed"))
    new.start()
    settle(front, new)
    assert crops(new, bob) == [face_of("Bobbington")]
    assert [each.name for each in doors.overview(front.store, front.ask, None)] == [
        "Front", "Back", "Shed",
    ]  # fmt: skip
    assert stolen.store.people.all() == [] and front.store.events.last_id() == 0


@pytest.mark.parametrize("means", ["backup", "image of the card"])
def test_a_restored_primary_takes_its_doors_back_and_keeps_what_they_know_revoked(
    means, onlooker, make_door, front, follower, tmp_path, restore_onto
):
    staff = Group(secrets.token_hex(16), "Staff")
    front.store.groups.save(staff)
    names = "Kept", "Suspended", "Removed", "New PIN", "Lost card", "Faceless", "Missed"
    kept, suspended, removed, new_pin, lost_card, faceless, missed = (
        enrol(front, name, [staff]) for name in names
    )
    front.store.credentials.add_card(lost_card, "7")
    back, stolen = follower("Back"), follower("Shed")
    if means == "backup":
        new = make_door("New card")
        restore_onto(front.store, new.folder)
    else:
        front.stop()
        shutil.copytree(front.folder, tmp_path / "New card")
        new = make_door("New card")
        front.start()

    late = follower("Late")
    newcomer = enrol(front, "Newcomer")
    back.store.events.add([Event(1, True, "recognised", kept, 1)], 100)
    people.suspend(front.store, "admin", suspended)
    people.remove(front.store, "admin", removed)
    people.erase_faces(front.store, "admin", faceless)
    front.store.credentials.set_pin(new_pin, "another")
    front.store.credentials.revoke_card("7")
    front.store.groups.save(replace(staff, hours=parse_hours("Mon 08:00-10:00")))
    membership.expel(front.store, "admin", "Shed")
    settle(front, back, late)
    back.stop()
    stolen.stop()
    people.suspend(front.store, "admin", missed)  # which only the late door hears of
    settle(front, late)
    late.stop()
    front.stop()

    new.start()
    back.start()
    settle(new, back)
    assert is_suspended(back, suspended) and not is_suspended(back, missed)
    late.start()
    until(lambda: is_suspended(back, missed))
    settle(new, back, late)
    for door in new, back, late:
        get = door.store.people.get
        assert get(kept).pin_hash and crops(door, kept) and not is_suspended(door, kept)
        assert is_suspended(door, suspended) and is_suspended(door, missed)
        assert not (get(removed) or get(newcomer) or crops(door, faceless))
        assert get(new_pin).pin_hash != "PIN of New PIN" and not get(lost_card).cards
        assert door.store.groups.all()[0].hours.text == "Mon 08:00-10:00"
    assert [each.name for each in doors.overview(new.store, new.ask, None)] == [
        "Front", "Back", "Late",
    ]  # fmt: skip
    assert [each.name for each in new.store.events.all(Filter())] == ["Kept"]
    topic = topics(back).record(newcomer)
    assert len(onlooker.retained(topic)[topic]) < len(face_of("Newcomer")) + 200


def test_a_restored_primary_hears_the_others_before_it_trusts_a_door(
    onlooker, make_door, front, follower, restore_onto, monkeypatch
):
    back, stolen, new = follower("Back"), follower("Shed"), make_door("New card")
    restore_onto(front.store, new.folder)
    membership.expel(front.store, "admin", "Shed")
    settle(front, back)
    back.stop()
    front.stop()

    monkeypatch.setattr(primary, "RESTORE_WAIT_SECONDS", 3600)
    ann = enrol(new, "Annabel")
    new.start()
    reports = len(onlooker.heard("/from/door2/"))
    until(lambda: len(onlooker.heard("/from/door2/")) > reports + 3)
    assert crops(follower("Side", new), ann)  # a door that it has invited itself need not wait
    back.start()
    until(lambda: new.store.doors.all()[2].expelled)
    monkeypatch.setattr(primary, "RESTORE_WAIT_SECONDS", 0)
    settle(new, back)
    assert crops(back, ann)
    assert b"Annabel" not in readable_by(stolen, onlooker.heard()) + on_disk(stolen)


def test_a_restored_primary_gets_all_events_of_a_door_that_kept_running(
    make_door, front, follower, restore_onto
):
    back, new = follower("Back"), make_door("New card")
    restore_onto(front.store, new.folder)
    back.store.events.add([Event(1, True, "bell")], 100)
    until(lambda: front.store.events.last_id())
    orders.give_order(front.store, "Ida", "Back", "unlock", front.ask)  # so it has had an answer
    front.stop()
    back.store.events.add([Event(2, True, "bell")], 100)
    new.start()
    until(lambda: new.store.events.last_id())
    assert [each.time for each in new.store.events.all(Filter())] == [1, 2]


def test_a_restore_under_a_running_bridge_is_noticed(front, follower, restore_onto, make_door):
    ann, back = enrol(front, "Ann"), follower("Back")
    copy = make_door("Copy")
    restore_onto(front.store, copy.folder)
    enrol(front, "Bob")
    people.suspend(front.store, "admin", ann)
    settle(front, back)
    restore_onto(copy.store, front.folder)
    settle(front, back)
    assert [(each.person.name, each.rules.suspended) for each in back.store.people.all()] == [
        ("Ann", True)
    ]
    with pytest.raises(FoveagateError, match="Front"):
        restore_onto(copy.store, back.folder)


def test_a_code_works_once_and_for_an_hour(make_door, front, monkeypatch):
    monkeypatch.setattr(joining, "WAIT_SECONDS", 2)
    door, replaced = make_door("Back"), front.invite("Back")
    code = front.invite("Back")
    with pytest.raises(FoveagateError, match="latest code"):
        door.join(replaced)
    monkeypatch.undo()
    door.join(Code.parse(f" {code.text.lower().replace('-', ' ')}\n"))
    with pytest.raises(FoveagateError, match="used already"):
        make_door("Other").join(code)
    with pytest.raises(FoveagateError, match="there is a door called Back"):
        front.invite("BACK")
    with pytest.raises(FoveagateError, match="is called Front itself"):
        front.invite("front")
    monkeypatch.setattr(membership, "CODE_SECONDS", -1)
    with pytest.raises(FoveagateError, match="expired"):
        make_door("Side").join(front.invite("Side"))


def test_a_door_that_leaves_keeps_its_list_and_takes_no_more(front, follower):
    back = follower("Back")
    ann = enrol(front, "Ann", [group_at(front, "Here", back)])
    bob = enrol(front, "Bob", [group_at(front, "There", front)])
    settle(front, back)
    membership.leave(back.store, "admin")
    people.suspend(front.store, "admin", ann)
    people.rename(back.store, "admin", ann, "Anne")
    follower("Side")
    assert back.store.people.get(ann).may_use(back.store.doors.own())
    assert not back.store.people.get(bob)
    assert not is_suspended(back, ann) and doors.overview(back.store, back.ask, None) == []


def test_one_change_costs_the_same_however_many_people_there_are(onlooker, front, follower):
    ann, back = enrol(front, "Ann"), follower("Back")

    def cost():
        start = len(onlooker.heard("/list/"))
        people.rename(front.store, "admin", ann, secrets.token_hex(4))
        settle(front, back)
        return [len(each.payload) for each in onlooker.heard("/list/")[start:]]

    few = cost()
    with front.store.transaction():
        for number in range(1500):  # more than the broker would queue for one subscription
            front.store.people.add(f"Member {number}")
    settle(front, back, follower("Side"))
    assert cost() == few and len(few) == 2


def test_a_broker_that_comes_back_from_an_old_copy_is_brought_up_to_date(onlooker, front, follower):
    ann, back = enrol(front, "Annabel"), follower("Back")
    old = onlooker.retained("foveagate/#")
    people.remove(front.store, "admin", ann)
    settle(front, back)
    front.stop()
    for topic, payload in old.items():
        onlooker.publish(topic, payload, retain=True)
    front.start()
    topic = topics(back).record(ann)
    until(lambda: onlooker.retained(topic)[topic] != old[topic])
    assert b"Annabel" not in readable_by(back, [(topic, onlooker.retained(topic)[topic], True)])
    assert back.store.people.all() == []


def test_rubbish_on_every_topic_stops_neither_side(onlooker, front, follower):
    ann, back = enrol(front, "Ann"), follower("Back")
    places = {each.topic for each in onlooker.heard()}
    places |= {topics(back).under("list/x/y"), "foveagate/join/from/door²/x"}
    for topic in places:
        for payload in b"", b"{}", secrets.token_bytes(200), bytes(1 << 20):
            onlooker.publish(topic, payload, retain=True)
    people.suspend(front.store, "admin", ann)
    side = follower("Side")
    settle(front, back)
    assert is_suspended(back, ann) and is_suspended(side, ann)
    assert back.asked == front.asked == []
