"""A broker that alters, replays or delays."""

import secrets

import pytest
from sites import ADMIN, enrol, is_suspended, says, settle, topics, view

from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.admin.site import orders
from edge.errors import FoveagateError
from edge.formats.site_keys import seal
from tools.benchmark.simulated_site import until

IDA = full_admin("Ida")


def test_old_altered_and_forged_messages_are_refused_and_noticed(onlooker, front, follower):
    ann, back = enrol(front, "Ann"), follower("Back")
    answers = [each for each in onlooker.heard(back.store.doors.own()) if "/to/" in each.topic]
    topic, old, _ = max(answers, key=lambda each: len(each.payload))
    accounts.suspend(front.store, ADMIN, ann)
    settle(front, back)

    for payload in old[:-1] + bytes([old[-1] ^ 1]), seal(bytes(32), topic, b"{}"), b"\0":
        for sent, noticed in (old, "an old answer"), (payload, "an altered answer"):
            onlooker.publish(topic, sent)
            says(back, "Back", noticed)
    says(front, "Back", "an altered answer")
    assert is_suspended(back, ann)


def test_an_unlock_is_carried_out_once_and_never_late(onlooker, front, follower, monkeypatch):
    back = follower("Back")
    assert orders.unlock(front.store, IDA, "back", front.ask) == "Back is unlocked."
    for topic, payload, _ in onlooker.heard("/door1/"):
        onlooker.publish(topic, payload)
    says(back, "Back", "an old answer")
    back.stop()
    monkeypatch.setattr(orders, "GRANT_SECONDS", 0.1)
    monkeypatch.setattr(orders, "ANSWER_SECONDS", 0.2)
    with pytest.raises(FoveagateError, match="will not unlock later"):
        orders.unlock(front.store, IDA, "Back", front.ask)
    assert "as soon as" in orders.set_lockdown(front.store, IDA, "Back", True).text
    assert view(front, "Back").waiting == ["lockdown"]
    back.start()
    until(lambda: not view(front, "Back").waiting)
    assert back.store.doors.mode().lockdown
    assert back.asked == [("unlock_for_primary", {"by": "Ida at Front"})]


def test_an_unlock_that_the_broker_holds_up_is_dropped(front, follower, monkeypatch):
    back = follower("Back")
    monkeypatch.setattr("edge.bridge.follower.MAX_ORDER_DELAY_SECONDS", -1)
    monkeypatch.setattr(orders, "ANSWER_SECONDS", 1)
    with pytest.raises(FoveagateError, match="does not answer"):
        orders.unlock(front.store, IDA, "Back", front.ask)
    assert back.asked == []


def test_rubbish_on_every_topic_stops_neither_side(onlooker, front, follower):
    ann, back = enrol(front, "Ann"), follower("Back")
    places = {each.topic for each in onlooker.heard()}
    places |= {topics(back).under("list/manifest"), "foveagate/join/from/door²/x"}
    for topic in places:
        for payload in b"", b"{}", secrets.token_bytes(200), bytes(1 << 20):
            onlooker.publish(topic, payload, retain=True)
    accounts.suspend(front.store, ADMIN, ann)
    side = follower("Side")
    settle(front, back)
    assert is_suspended(back, ann) and is_suspended(side, ann)
    assert back.asked == front.asked == []
