"""All that is held about one person, for them to take away."""

import json
import zipfile
from datetime import datetime, tzinfo
from typing import Any, BinaryIO

from edge.access.rules import Account
from edge.admin.actors import Actor
from edge.admin.changes import account_of, require_admin
from edge.admin.reports.event_log import audit_record, csv_lines
from edge.store.audit import Action, AuditFilter
from edge.store.events import Filter
from edge.store.records.subjects import PersonValues
from edge.store.store import Store


def account_record(account: Account) -> dict[str, Any]:
    rules = account.rules
    record = {
        "name": account.person.name,
        "number": account.person.number,
        "faces": account.faces,
        "twin": bool(account.person.twin),
        "has_pin": bool(account.pin_hash),
        "pin_alone": rules.pin_alone,
        "hours": rules.hours and rules.hours.text,
        "from": rules.first_day and rules.first_day.isoformat(),
        "until": rules.last_day and rules.last_day.isoformat(),
        "suspended": rules.suspended,
        "consent": account.consent_day and account.consent_day.isoformat(),
    }
    where_set = {
        "from_time": rules.first_time and f"{rules.first_time:%H:%M}",
        "until_time": rules.last_time and f"{rules.last_time:%H:%M}",
        "lapsed": rules.lapsed,
        "pin_once": account.pin_once,
        "groups": [group.name for group in account.groups],
        "cards": list(account.cards),
        "id": account.member_id,
    }
    return record | {key: value for key, value in where_set.items() if value}


def export_person(
    store: Store, actor: Actor, token: str, zone: tzinfo | None, file: BinaryIO
) -> str | None:
    """Writes a zip file. Their template is left out, since it follows from their faces.

    With several doors it gives a note on what the others hold, and puts that in the file too.
    """
    require_admin(actor)
    account = account_of(store, token)
    store.audit.add(actor.name, Action.EXPORTED, token)
    events = "".join(csv_lines(store.events.all(Filter(person=token)), zone))
    changes = [audit_record(row, zone) for row in store.audit.all(AuditFilter(person=token))]
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("person.json", json.dumps(account_record(account), indent=2))
        consents = _consents(store.people.values(token), zone)
        archive.writestr("consent.json", json.dumps(consents, indent=2, ensure_ascii=False))
        archive.writestr("events.csv", events.encode("utf-8-sig"))
        archive.writestr("audit.json", json.dumps(changes, indent=2))
        listed = []
        for number, face in enumerate(store.faces.of(token), 1):
            archive.writestr(name := f"faces/{number}.jpg", face.crop)
            listed.append({"file": name, "day": face.day and str(face.day), "origin": face.origin})
        archive.writestr("faces.json", json.dumps(listed, indent=2))
        if note := _held_elsewhere(store):
            archive.writestr("not-included.txt", note)
    return note


def _consents(person: PersonValues, zone: tzinfo | None) -> dict[str, Any]:
    """An admin's record has only a day. The audit trail says who made it, and when."""
    at_the_door = person.agreement and {
        "time": datetime.fromtimestamp(person.agreement.time)
        .astimezone(zone)
        .isoformat("T", "seconds"),
        "way": "They typed their invitation at the door, and agreed on its screen.",
        "language": person.agreement.language,
        "wording": person.agreement.wording,
    }
    return {
        "in_force_since": person.consent and person.consent.isoformat(),
        "last_withdrawn": person.withdrawn and person.withdrawn.isoformat(),
        "given_at_the_door": at_the_door,
    }


def _held_elsewhere(store: Store) -> str | None:
    own = store.doors.own()
    if not (others := [door.name for door in store.doors.all() if door.token != own]):
        return None
    return (
        "This export lacks what other doors hold of this person: the faces that each has learned, "
        f"and its own logs. For those, export the person at these doors too: {', '.join(others)}."
    )
