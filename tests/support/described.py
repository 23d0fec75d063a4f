"""Describes a store as plain JSON, in the same way for the released version and for this one."""

import hashlib
import json
from contextlib import closing

from edge.store.events import Filter
from edge.store.store import Store

_RULES = "first_day", "last_day", "first_time", "last_time", "suspended", "pin_alone"


def described(folder):
    with closing(Store(folder)) as store:
        everybody = [account.person.token for account in store.people.all()]
        found = {
            "people": {each.person.name: _person(store, each) for each in store.people.all()},
            "listed": [
                sorted(store.people.listed(everybody)),
                sorted(store.credentials.listed_cards(everybody)),
            ],
            "groups": list(map(_group, store.groups.all())),
            "calendar": repr(store.settings.calendar()),
            "doors": store.doors.all(),
            "follows": store.doors.primary_name(),
            "admins": store.admins.all(),
            "events": [event[:11] for event in store.events.all(Filter())],
            "audit": [(e.time, e.actor, e.action, e.name, e.detail) for e in store.audit.all()],
        }
    return json.loads(json.dumps(found, default=str))


def _person(store, account):
    faces = store.faces.of(account.person.token)
    return {
        "person": account.person,
        "member_id": account.member_id,
        "hours": account.rules.hours and account.rules.hours.text,
        **{rule: getattr(account.rules, rule) for rule in _RULES},
        "groups": list(map(_group, account.groups)),
        "pin": [account.pin_hash, account.pin_once],
        "cards": account.cards,
        "consent": account.consent_day,
        "faces": [(hashlib.sha256(each.crop).hexdigest(), each.day, each.origin) for each in faces],
    }


def _group(group):
    doors = None if group.doors is None else sorted(group.doors)
    hours = group.hours and group.hours.text
    return group.token, group.name, hours, doors, group.on_holidays, group.on_closures
