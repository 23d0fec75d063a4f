"""A primary and its followers in one thread, whose messages the test passes on by hand."""

import shutil
from datetime import UTC, datetime

from sites import ADMIN

from edge.admin.site import pairing
from edge.bridge.follower import Follower
from edge.bridge.joining import Membership
from edge.bridge.primary import Primary
from edge.bridge.protocol import REPORT_SECONDS
from edge.config import MqttConfig
from edge.hardware.mqtt import Connected, Message
from edge.store.store import Store


class Link:
    """It stands in for the connection to the broker, and keeps what is published."""

    is_up, is_unauthorised = True, False

    def __init__(self):
        self.sent = []

    def publish(self, topic, payload, retain=False):
        self.sent.append(Message(topic, payload, retain))

    def subscribe(self, topics):
        pass

    fetch = subscribe


class WiredDoor:
    def __init__(self, folder):
        self.folder = folder
        self.open()

    def open(self):
        self.store = Store(self.folder, clock=lambda: datetime.now(UTC))
        self.role, self.link = None, Link()

    def close(self):
        self.store.close()

    def image(self, place):
        """Shuts the door down, copies its SD card, and starts it again."""
        self.close()
        shutil.copytree(self.folder, place)
        self.open()
        return place

    def put_back(self, image):
        self.close()
        shutil.rmtree(self.folder)
        shutil.copytree(image, self.folder)
        self.open()

    def join(self, primary, name):
        pairing.invite(primary.store, ADMIN, MqttConfig(broker=True, name="Front"), name)
        keys, door = pairing.site_keys(primary.store), pairing.door_named(primary.store, name)
        member = Membership(
            primary="Front",
            public_key=keys.public_key,
            door=door.token,
            number=door.number,
            name=name,
            door_key=keys.door_key(door.token),
        )
        pairing.join(self.store, ADMIN, member.model_dump(mode="json"))
        self.role = None
        return self

    def take(self, messages, now):
        """The bridge ignores the messages that are not for it."""
        if not self.role:
            store, member = self.store, self.store.replication.get("membership")
            self.role = (
                Follower(store, Membership.model_validate(member), self.link, None, 1)
                if member
                else Primary(store, pairing.site_keys(store), self.link, {})
            )
            self.role.take(Connected(), now)
        for message in messages:
            self.role.take(message, now)

    def step(self, messages, now):
        """Gives what the bridge sends after it has taken these messages."""
        self.take(messages, now)
        self.role.tick(now)
        sent, self.link.sent = self.link.sent, []
        return sent


class Wire:
    def __init__(self):
        self.now = 0.0

    def round(self, primary, *followers):
        """Has each follower report once and take the answer. It gives all the messages."""
        self.now += REPORT_SECONDS + 1
        messages = primary.step([], self.now)
        reports = [each for door in followers for each in door.step(messages, self.now)]
        answers = primary.step(reports, self.now)
        for door in followers:
            door.take(answers, self.now)
        return messages + reports + answers

    def settle(self, primary, *followers):
        """Goes on until both sides have said "up to date" twice running."""
        messages, calm = [], 0
        for _ in range(30):
            messages += self.round(primary, *followers)
            seen = primary.role.statuses(self.now)
            current = [
                door.role.status.current and seen[door.store.doors.own()].current
                for door in followers
            ]
            if (calm := (calm + 1) * all(current)) == 2:
                return messages
        raise AssertionError("the doors do not come to agree")
