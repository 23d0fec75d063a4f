"""Making, checking and revoking the API's tokens."""

import secrets
from collections.abc import Collection, Mapping
from datetime import date, datetime

from edge.admin.actors import Actor, NotAllowedError
from edge.admin.changes import changing_here, require_admin
from edge.errors import FoveagateError, InputError
from edge.store.audit import Action
from edge.store.names import clean_name, digest, name_key
from edge.store.records.subjects import Role, Scope, TokenValues, WebhookValues
from edge.store.store import Store

SCOPES = {
    Scope.READ: "It reads members, groups, guests, events and the door's state.",
    Scope.PEOPLE: "It reads the same, and changes members, groups, guests and invitations.",
    Scope.DOOR: "It reads the door's state, unlocks the door, and changes its modes.",
}


class BadTokenError(FoveagateError):
    """The caller has shown no token that works."""


def make(
    store: Store,
    actor: Actor,
    name: str,
    scopes: Collection[Scope],
    today: date,
    until: date | None = None,
) -> str:
    """Gives the token. This is the only time that it can be read."""
    require_admin(actor)
    name, secret = clean_name(name), f"fvg_{secrets.token_hex(32)}"
    if not scopes:
        raise InputError("a token needs at least one scope")
    if until and until < today:
        raise InputError(f"the token's last day, {until}, has passed already")

    def change() -> None:
        if ids_named(store.tokens.all(), name):
            raise InputError(f"{name}: there is a token of that name; revoke it, or choose another")
        store.tokens.add(_id(secret), name=name, scopes=sorted({*scopes}), until=until)
        detail = f"{name}, {in_words(store.tokens.all()[_id(secret)], today)}"
        store.audit.add(actor.name, Action.TOKEN_MADE, detail=detail)

    changing_here(store, actor, change)
    return secret


def listed(store: Store, actor: Actor) -> list[TokenValues]:
    require_admin(actor)
    return list(store.tokens.all().values())


def revoke(store: Store, actor: Actor, name: str) -> None:
    def change() -> None:
        if not (ids := ids_named(store.tokens.all(), name)):
            raise InputError(f"{name}: there is no token of that name")
        for id in ids:
            store.tokens.remove(id)
        store.audit.add(actor.name, Action.TOKEN_REVOKED, detail=clean_name(name))

    changing_here(store, actor, change)


def actor_of(store: Store, secret: str, scopes: Collection[Scope], now: datetime | None) -> Actor:
    """The token needs one of `scopes`. `now` is None while the clock is not trusted."""
    if not (token := store.tokens.get(_id(secret))):
        raise BadTokenError(
            "send a token that an admin has made and not revoked, as Authorization: Bearer TOKEN"
        )
    if token.until and not now:
        raise BadTokenError("this token has a last day, and the door's clock is not set")
    if token.until and now and token.until < now.date():
        raise BadTokenError(f"this token expired after {token.until}")
    if {*token.scopes}.isdisjoint(scopes):
        raise NotAllowedError(f"this call needs a token with the scope {' or '.join(scopes)}")
    role = Role.OPERATOR if token.scopes == (Scope.READ,) else Role.ADMIN
    return Actor(f"{token.name} (API)", role)


def in_words(token: TokenValues, today: date | None = None) -> str:
    text = f"with the scope{'s' * (len(token.scopes) > 1)} {' and '.join(token.scopes)}"
    if not token.until:
        return text
    return f"{text}, {'expired after' if today and token.until < today else 'until'} {token.until}"


def ids_named(among: Mapping[str, TokenValues | WebhookValues], name: str) -> list[str]:
    """Gives the ids of those with this name.

    Two can share one if a restore brought them together.
    """
    return [id for id, each in among.items() if name_key(each.name) == name_key(name)]


def _id(secret: str) -> str:
    """A token is stored as its hash. It is long and random, so a fast hash is enough."""
    return digest(secret.encode(errors="replace"))[:16].hex()
