"""Changing and inspecting the doors of a site."""

import secrets

from edge.access.rules import Group
from edge.admin.site import doors
from edge.bridge import joining, records, subscriber
from edge.bridge.protocol import Topics, unwrap
from edge.store.faces import Origin, StoredFace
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
