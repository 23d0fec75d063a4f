"""Changing and inspecting the doors of a site."""

import secrets
import sqlite3
from contextlib import closing, suppress

from edge.access.rules import Group
from edge.admin.actors import full_admin
from edge.admin.backup import restoring
from edge.admin.site import doors
from edge.bridge import joining
from edge.bridge.protocol import Topics
from edge.formats.site_keys import NotAuthenticError, unseal
from edge.store.database import FILE_NAME
from edge.store.faces import Origin, StoredFace
from edge.store.templates import Templates
from tools.benchmark.simulated_site import until

ADMIN = full_admin("admin")


def enrol(door, name, groups=(), once=False):
    store = door.store
    with store.transaction():
        token = store.people.add(name, groups=[group.token for group in groups]).token
        store.faces.add(token, [StoredFace(0, face_of(name), None, Origin.PHOTO)])
        Templates(store, "set-up").put(token, b"template", b"vector")
        store.credentials.set_pin(token, f"PIN of {name}", once)
    return token


def copy_of(door, place):
    """Copies a door's store, which can then be restored like a backup."""
    place.mkdir()
    with closing(sqlite3.connect(place / FILE_NAME)) as copy:
        door.store.sql.backup(copy)
    return place


def restore(copy, folder):
    with restoring.from_folder(copy) as backup:
        plan = restoring.plan(folder, ADMIN, backup, None)
        return restoring.restore(folder, ADMIN, plan, lambda: None)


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
    """Gives all that whoever has this door's SD card can get out of these messages."""
    found = b""
    for topic, payload, _ in messages:
        found += payload
        with suppress(NotAuthenticError):
            found += unseal(member_of(door).door_key, topic, payload)
    return found
