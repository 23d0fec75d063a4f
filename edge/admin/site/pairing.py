"""Which doors belong to a site: inviting, joining, leaving and expelling."""

import re
import secrets
import socket
import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from edge.admin.actors import Actor
from edge.admin.changes import require_admin, require_primary
from edge.config import MqttConfig
from edge.errors import FoveagateError, InputError, UsageError
from edge.files import replacing
from edge.formats.site_keys import CODE_SECRET, MAX_DOORS, Code, SiteKeys, certificate_digest
from edge.store.audit import Action
from edge.store.doors import FOLLOWS_FILE, Door
from edge.store.names import clean_name, name_key
from edge.store.records.subjects import (
    CardValues,
    DoorValues,
    GroupValues,
    ModeValues,
    PersonValues,
    SiteValues,
)
from edge.store.replication import MEMBERSHIP
from edge.store.store import Store

CODE_SECONDS = 3600
AFTER_EXPELLING = (
    "It still holds the people who could use it, so if it was stolen, give them new PINs and "
    "cards. Make a new backup too, because the older ones still trust this door."
)


class Invitation(NamedTuple):
    door: str
    secret: str
    until: float
    used_by: str | None = None


def site_keys(store: Store) -> SiteKeys | None:
    """Gives the site's keys, or None unless this door is a primary."""
    secret = store.doors.secret()
    return SiteKeys(bytes.fromhex(secret)) if secret else None


def invitation_key(number: int) -> str:
    return f"invitation {number}"


def invite(store: Store, actor: Actor, config: MqttConfig, name: str) -> str:
    """Gives the command to run at the new door. The first invitation makes this door a primary."""
    require_admin(actor)
    require_primary(store, "do this there")
    if not (config.host or config.broker):
        raise UsageError(
            "several doors need a broker; turn on mqtt.broker in the settings, or set mqtt.host"
        )
    name, secret = clean_name(name), secrets.token_bytes(CODE_SECRET)
    with store.transaction():
        if not (keys := site_keys(store)):
            store.doors.set_own(store.doors.own(), (site_secret := secrets.token_bytes(32)).hex())
            store.records.forget(DoorValues)  # which a follower's backup has
            keys = SiteKeys(site_secret)
        store.doors.put(Door(store.doors.own(), clean_name(config.name), 0, False))
        door = _door_to_invite(store, name)
        invitation = Invitation(door.token, secret.hex(), time.time() + CODE_SECONDS)
        store.replication.set(invitation_key(door.number), invitation._asdict())
        store.audit.add(actor.name, Action.DOOR_INVITED, None, name)
    if not config.broker:
        return f"sudo foveagate doors join {Code(door.number, secret).text}"
    digest = certificate_digest(keys.broker_identity()[1])
    code = Code(door.number, secret, keys.broker_password(door.number), digest)
    return f"sudo foveagate doors join {code.text} --primary {socket.gethostname()}.local"


def expel(store: Store, actor: Actor, name: str) -> None:
    require_admin(actor)
    with store.transaction():
        door = door_named(store, name)
        if door.token == store.doors.own():
            raise InputError(f"{door.name} is the primary, which cannot be expelled")
        store.doors.put(door._replace(expelled=True))
        store.audit.add(actor.name, Action.DOOR_EXPELLED, None, door.name)


def read_invitation(pasted: str) -> tuple[Code, str | None]:
    """Gives the code, and any primary's address, from the command that `invite` gave."""
    # A phone may have turned the two hyphens into a dash.
    command = re.split(r"doors\s+join", pasted)[-1]
    code, *host = re.split(r"(?:--|[\u2013\u2014])primary[\s=]+", command)
    return Code.parse(code), next(iter("".join(host).split()), None)


def require_free_to_join(store: Store, replace_people: bool) -> None:
    if primary := store.doors.primary_name():
        raise FoveagateError(f"this door follows {primary}; run `foveagate doors leave` first")
    if any(door.number and not door.expelled for door in store.doors.all()) and site_keys(store):
        raise FoveagateError("other doors follow this one; expel them first")
    if store.people.count() and not replace_people:
        raise FoveagateError(
            "people are enrolled at this door, and the primary's list would take their place. "
            "Make a backup if you need them, and add --replace"
        )


def join(store: Store, actor: Actor, membership: Mapping[str, Any]) -> None:
    require_admin(actor)
    with store.transaction():
        mode, door = (
            store.records.get(ModeValues.subject(store.doors.own())),
            str(membership["door"]),
        )
        store.records.forget(
            PersonValues, CardValues, GroupValues, SiteValues, DoorValues, ModeValues
        )
        store.records.merge(ModeValues.subject(door), mode)
        store.doors.set_own(door, None)
        store.history.drop_all()
        store.replication.reset()
        store.replication.set(MEMBERSHIP, membership)
        store.ledger.rewrite()
        if store.identity() in membership["identities"]:  # its SD card was cloned from theirs
            store.renew_identity()
        store.audit.add(actor.name, Action.DOOR_JOINED, None, str(membership["primary"]))
    with replacing(store.folder / FOLLOWS_FILE) as file:
        file.write(str(membership["primary"]).encode())


def leave(store: Store, actor: Actor) -> None:
    """Decides nothing about people or groups, since a backup could carry that to the primary."""
    require_admin(actor)
    with store.transaction():
        if not (primary := store.doors.primary_name()):
            raise FoveagateError("this door does not follow another")
        store.doors.note_leaving()
        store.replication.reset()
        store.records.forget(DoorValues)
        store.ledger.rewrite()
        store.audit.add(actor.name, Action.DOOR_LEFT, None, primary)
    (store.folder / FOLLOWS_FILE).unlink(missing_ok=True)


def door_named(store: Store, name: str) -> Door:
    require_primary(store, "do this there")
    for door in store.doors.all():
        if name_key(door.name) == name_key(name) and not door.expelled:
            return door
    raise InputError(f"{name}: there is no such door; `foveagate doors` lists them")


def invitation_of(store: Store, door: Door) -> Invitation | None:
    """Gives None for the primary, and for a door that another SD card has invited."""
    found = store.replication.get(invitation_key(door.number))
    return Invitation(**found) if found and found["door"] == door.token else None


def is_invited(store: Store, door: Door) -> bool:
    """Says whether this door has been invited and has not joined yet."""
    invitation = invitation_of(store, door)
    return invitation is not None and not invitation.used_by


def _door_to_invite(store: Store, name: str) -> Door:
    """A new door takes the place of its expelled namesakes in every group."""
    doors = store.doors.all()
    namesakes = [door for door in doors if name_key(door.name) == name_key(name)]
    if door := next((door for door in namesakes if not door.expelled), None):
        if door.token == store.doors.own():
            raise InputError(f"this door is called {door.name} itself, so use another name")
        if not is_invited(store, door):
            raise InputError(f"there is a door called {door.name}; expel it, or use another name")
        return door
    if (number := max(door.number for door in doors) + 1) > MAX_DOORS:
        raise FoveagateError(f"a primary can invite {MAX_DOORS} doors in all")
    store.doors.put(door := Door(secrets.token_hex(16), name, number, False))
    for group in store.groups.all():
        if group.doors and group.doors & {old.token for old in namesakes}:
            store.groups.save(replace(group, doors=group.doors | {door.token}))
    return door
