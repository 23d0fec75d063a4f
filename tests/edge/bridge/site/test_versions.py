"""Doors of different versions say which one to upgrade, and agree again once both are."""

import json
import tarfile
from contextlib import closing

import pytest
from sites import ADMIN, crops, enrol, face_of, member_of, topics
from wired_site import Wire, WiredDoor

from edge.admin.people import accounts
from edge.bridge import follower, replica
from edge.bridge.protocol import VERSION
from edge.formats.site_keys import seal
from edge.hardware.mqtt import Message
from edge.store.events import Event, Filter


@pytest.fixture
def doors(root, tmp_path, stack):
    """The first version of the bridge left these two in agreement.

    Ann, Bob and Cy have the cards 11, 22 and 33. Back has learned a face of Ann, and has sent its
    two events to Front, which has one of its own.
    """
    with tarfile.open(root / "tests/samples/two-doors-3.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return [stack.enter_context(closing(WiredDoor(tmp_path / name))) for name in ("Front", "Back")]


def test_a_primary_names_an_older_follower_and_clears_the_old_list(doors):
    front, back = doors
    member, record = member_of(back), topics(back).under("list/1/record")
    outbox = topics(back).from_door(member.number, member.door)
    report = Message(outbox, seal(member.door_key, outbox, json.dumps({"revision": 1}).encode()))
    sent = front.step([report, Message(record, b"a face", True)], 0)
    assert "older version, so upgrade it" in front.role.statuses(0)[member.door].mismatch
    assert Message(record, b"", True) in sent


def test_a_follower_names_an_older_primary(doors):
    front, back = doors
    back.take([Message(topics(back).under("list/manifest"), b"its manifest", True)], 0)
    assert "the primary runs an older version" in back.role.status.mismatch
    Wire().settle(front, back)
    assert not back.role.status.mismatch


def test_both_name_the_primary_when_a_follower_is_newer_still(doors, monkeypatch):
    front, back = doors
    monkeypatch.setattr(follower, "VERSION", VERSION + 1)
    monkeypatch.setattr("edge.bridge.protocol.VERSION", VERSION + 1)
    Wire().round(front, back)
    assert "the primary runs an older version" in back.role.status.mismatch
    assert "upgrade this door" in front.role.statuses(0)[member_of(back).door].mismatch


@pytest.mark.parametrize("holdings", [0, replica.MAX_HOLDINGS])
def test_upgraded_doors_lose_nothing_and_no_card_fails_meanwhile(doors, holdings, monkeypatch):
    monkeypatch.setattr(replica, "MAX_HOLDINGS", holdings)  # so that it takes many reports, or one
    (front, back), wire = doors, Wire()
    ann, _, cy = (each.person.token for each in front.store.people.all())
    accounts.suspend(front.store, ADMIN, ann)
    accounts.remove(front.store, ADMIN, cy)
    enrol(front, "Dee")
    back.store.events.add([Event(1.7e9 + 3, True, "bell")], 100)
    for _ in range(12):
        wire.round(front, back)
        assert back.store.people.with_card("22")
    wire.settle(front, back)
    assert back.store.people.all() == front.store.people.all() and back.store.people.count() == 3
    assert crops(back, ann) == [face_of("Ann"), b"learned"]
    assert [each.time - 1.7e9 for each in front.store.events.all(Filter())] == [1, 2, 3, 100]
