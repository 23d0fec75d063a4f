"""A broker that alters, replays, withholds or delays."""

import secrets
from dataclasses import replace
from datetime import datetime

import pytest
from sites import (
    enrol,
    is_suspended,
    member_of,
    readable_by,
    says,
    settle,
    topics,
    view,
    withhold,
)

from edge.access.calendar import Calendar, Closure
from edge.access.hours import parse_hours
from edge.access.rules import Group, refusal
from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.admin.site import orders
from edge.bridge import subscriber
from edge.bridge.protocol import bucket_of, unwrap, wrap
from edge.errors import FoveagateError
from edge.formats.site_keys import SiteKeys, seal
from tools.benchmark.simulated_site import until


def test_old_altered_and_forged_records_are_refused_and_noticed(onlooker, front, follower):
    ann, back = enrol(front, "Ann"), follower("Back")
    topic = topics(back).record(ann)
    old = onlooker.retained(topic)[topic]
    accounts.suspend(front.store, full_admin("admin"), ann)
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
    accounts.suspend(front.store, full_admin("admin"), ann)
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
    accounts.suspend(front.store, full_admin("admin"), ann)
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
    accounts.remove(front.store, full_admin("admin"), ann)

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
    accounts.suspend(front.store, full_admin("admin"), bob)
    assert days_of(bob, parse_hours("Tue 08:00-18:00")) == []


def test_an_order_is_carried_out_once_and_an_unlock_never_late(
    onlooker, front, follower, monkeypatch
):
    back = follower("Back")
    assert (
        orders.give_order(front.store, full_admin("Ida"), "back", "unlock", front.ask)
        == "Back is unlocked."
    )
    for topic, payload, _ in onlooker.heard("/door1/"):
        onlooker.publish(topic, payload)
    says(back, "Back", "an old answer")
    back.stop()
    monkeypatch.setattr(orders, "GRANT_SECONDS", 0.1)
    monkeypatch.setattr(orders, "ORDER_SECONDS", 0.2)
    for action, outcome in ("unlock", "will not unlock later"), ("lockdown", "as soon as"):
        with pytest.raises(FoveagateError, match=outcome):
            orders.give_order(front.store, full_admin("Ida"), "Back", action, front.ask)
    assert view(front, "Back").waiting == ["lockdown"]
    back.start()
    until(lambda: not view(front, "Back").waiting)
    assert back.store.settings.get("lockdown")
    assert back.asked == [("unlock_for_primary", {"by": "Ida at Front"})]


def test_a_lockdown_is_never_ended_late(front, follower, monkeypatch):
    back = follower("Back")
    orders.give_order(front.store, full_admin("Ida"), "Back", "lockdown", front.ask)
    monkeypatch.setattr("edge.bridge.follower.MAX_ORDER_DELAY_SECONDS", -1)  # each is held up
    monkeypatch.setattr(orders, "ORDER_SECONDS", orders.GRANT_SECONDS)
    with pytest.raises(FoveagateError, match="stays so"):
        orders.give_order(front.store, full_admin("Ida"), "Back", "end_lockdown", front.ask)
    assert back.store.settings.get("lockdown") and view(front, "Back").waiting == []


def test_a_broker_that_comes_back_from_an_old_copy_is_brought_up_to_date(onlooker, front, follower):
    ann, back = enrol(front, "Annabel"), follower("Back")
    old = onlooker.retained("foveagate/#")
    accounts.remove(front.store, full_admin("admin"), ann)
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
    accounts.suspend(front.store, full_admin("admin"), ann)
    side = follower("Side")
    settle(front, back)
    assert is_suspended(back, ann) and is_suspended(side, ann)
    assert back.asked == front.asked == []
