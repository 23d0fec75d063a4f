"""Adding, testing and removing webhooks."""

import base64
import secrets
import time
from collections.abc import Collection
from datetime import tzinfo
from typing import NamedTuple

from edge.admin.actors import Actor
from edge.admin.changes import changing_here, require_admin
from edge.admin.integrations.tokens import ids_named
from edge.admin.reports.event_log import plain_time, stamp
from edge.errors import InputError
from edge.store.audit import Action
from edge.store.names import clean_name
from edge.store.records.subjects import EventType, WebhookValues
from edge.store.store import Store

MAX_WEBHOOKS = 10
USUAL_TYPES = tuple(each for each in EventType if each != EventType.NOTE)


class Webhook(NamedTuple):
    name: str
    url: str
    types: tuple[EventType, ...]
    names: bool
    problem: str | None  # since when deliveries have failed, and why


def add(
    store: Store,
    actor: Actor,
    name: str,
    url: str,
    types: Collection[EventType] = USUAL_TYPES,
    names: bool = False,
) -> str:
    """Gives the secret with which the receiver checks each message. It is shown only once."""
    from edge.admin.integrations import sending  # a door without a webhook needs no HTTP client

    require_admin(actor)
    name, url = clean_name(name), url.strip()
    if not types:
        raise InputError("a webhook needs at least one type of event")
    address, _ = sending.locate(url)
    secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    chosen = [each for each in EventType if each in types]

    def change() -> None:
        if ids_named(present := store.webhooks.all(), name):
            raise InputError(f"{name}: there is a webhook of that name already")
        if len(present) >= MAX_WEBHOOKS:
            raise InputError(f"a door may have {MAX_WEBHOOKS} webhooks at most")
        id = secrets.token_hex(16)
        store.webhooks.add(id, name=name, url=url, secret=secret, types=chosen, names=names)
        store.webhooks.pin_cursors()
        # The rest of the address may be a secret of the receiver's.
        detail = f"{name}, to {address.host}" + ", with names" * names
        store.audit.add(actor.name, Action.WEBHOOK_ADDED, detail=detail)

    changing_here(store, actor, change)
    return secret


def listed(store: Store, actor: Actor, zone: tzinfo | None) -> list[Webhook]:
    require_admin(actor)
    return [
        Webhook(each.name, each.url, each.types, each.names, _problem(store, id, zone))
        for id, each in store.webhooks.all().items()
    ]


def problems(store: Store, zone: tzinfo | None) -> list[str]:
    """Names each webhook whose deliveries are failing, and says why."""
    found = ((each.name, _problem(store, id, zone)) for id, each in store.webhooks.all().items())
    return [f"{name} has been {problem}" for name, problem in found if problem]


def remove(store: Store, actor: Actor, name: str) -> None:
    def change() -> None:
        for id in _named(store, name):
            store.webhooks.remove(id)
        store.ledger.rewrite()  # whose earlier lines have the address and the secret
        store.audit.add(actor.name, Action.WEBHOOK_REMOVED, detail=clean_name(name))

    changing_here(store, actor, change)


def send_test(store: Store, actor: Actor, name: str, zone: tzinfo | None) -> None:
    """Sends a message of the type "test" at once, and raises an error if it is not accepted."""
    from edge.admin.integrations import sending

    require_admin(actor)
    message = sending.Message(type="test", timestamp=stamp(time.time(), zone), data=None)
    with sending.client() as client:
        for webhook in _named(store, name).values():
            sending.send(client, webhook, f"test_{secrets.token_hex(8)}", message)


def _named(store: Store, name: str) -> dict[str, WebhookValues]:
    if not (ids := ids_named(present := store.webhooks.all(), name)):
        raise InputError(f"{name}: there is no webhook of that name")
    return {id: present[id] for id in ids}


def _problem(store: Store, id: str, zone: tzinfo | None) -> str | None:
    _, since, problem = store.webhooks.delivery(id)
    return f"failing since {plain_time(stamp(since, zone))}: {problem}" if since else None
