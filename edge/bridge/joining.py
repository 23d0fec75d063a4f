"""How a door joins with a one-time code.

The code proves each side to the other. The door's key travels under a fresh exchange of keys,
so the code is of no use to somebody who learns it afterwards.
"""

import secrets
import ssl
import time
from contextlib import closing, suppress

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from pydantic import Field

from edge.admin.site.pairing import Invitation, invitation_key
from edge.bridge import broker
from edge.bridge.protocol import Model, Topics
from edge.config import MqttConfig
from edge.errors import FoveagateError, UsageError
from edge.formats.site_keys import (
    Code,
    NotAuthenticError,
    SiteKeys,
    certificate_digest,
    derive,
    seal,
    unseal,
)
from edge.hardware.mqtt import Account, Connected, Connection, Message, configured_account
from edge.store.store import Store

TOPICS = Topics("join")  # a newcomer does not know its site yet
WAIT_SECONDS = 15
_PUBLIC_KEY = 32  # bytes


class PrimarysBroker(Model):
    host: str
    password: bytes = Field(repr=False)
    certificate: str


class Membership(Model):
    primary: str
    public_key: bytes
    door: str
    number: int
    name: str
    door_key: bytes = Field(repr=False)
    broker: PrimarysBroker | None = None
    identities: tuple[str, ...] = ()  # of the stores of the doors that were there before


class _Welcome(Model):
    membership: Membership | None = None
    refusal: str = ""


def account_of(config: MqttConfig, number: int, at_primary: PrimarysBroker | None) -> Account:
    if not at_primary:
        return configured_account(config)
    host, port = config.primary or at_primary.host, config.primary_port
    return broker.account(host, port, number, at_primary.password, at_primary.certificate)


def ask_to_join(config: MqttConfig, code: Code, host: str | None) -> Membership:
    at_primary = _find_broker(code, config.primary or host, config.primary_port)
    private, visit = X25519PrivateKey.generate(), secrets.token_hex(16)
    request = seal(derive(code.secret, "code"), "request", private.public_key().public_bytes_raw())
    deadline, asked = time.monotonic() + WAIT_SECONDS, 0.0
    with closing(Connection(account_of(config, code.number, at_primary))) as connection:
        while (now := time.monotonic()) < deadline and not connection.problem:
            for event in connection.receive(0.1):
                if isinstance(event, Connected):
                    connection.subscribe(TOPICS.to_door(code.number, visit))
                elif isinstance(event, Message):
                    with suppress(ValueError):
                        membership = _open(event.payload, private, code)
                        return membership.model_copy(update={"broker": at_primary})
            if connection.is_up and now - asked > 1:
                connection.publish(TOPICS.from_door(code.number, visit), request)
                asked = now
    raise FoveagateError(
        connection.problem
        or "the primary does not answer. Check that its bridge is running, that both doors use "
        "the same broker, and that this is its latest code for this door"
    )


def answer(store: Store, keys: SiteKeys, request: Message, identities: list[str]) -> Message | None:
    """Answers a door that asks to join this primary.

    It answers again only to the door that used the code first.
    """
    *_, account, visit = request.topic.split("/")
    key = invitation_key(number := int(account.removeprefix("door")))
    if not (found := store.replication.get(key)):
        return None
    invitation = Invitation(**found)
    secret = bytes.fromhex(invitation.secret)
    try:
        theirs = unseal(derive(secret, "code"), "request", request.payload)
    except NotAuthenticError:
        return None  # it may be for another site on this broker
    doors = {door.token: door for door in store.doors.all()}
    if invitation.used_by not in (None, theirs.hex()):
        welcome = _Welcome(refusal="this code has been used already")
    elif time.time() > invitation.until or doors[invitation.door].expelled:
        welcome = _Welcome(refusal="this code has expired")
    else:
        with store.transaction():
            store.replication.set(key, invitation._replace(used_by=theirs.hex())._asdict())
        membership = Membership(
            primary=doors[store.doors.own()].name,
            public_key=keys.public_key,
            door=invitation.door,
            number=number,
            name=doors[invitation.door].name,
            door_key=keys.door_key(invitation.door),
            identities=(store.identity(), *identities),
        )
        welcome = _Welcome(membership=membership)
    private = X25519PrivateKey.generate()
    sealed = seal(_shared(private, theirs, secret), "welcome", welcome.to_bytes())
    return Message(TOPICS.to_door(number, visit), private.public_key().public_bytes_raw() + sealed)


def _open(reply: bytes, private: X25519PrivateKey, code: Code) -> Membership:
    key = _shared(private, reply[:_PUBLIC_KEY], code.secret)
    welcome = _Welcome.model_validate_json(unseal(key, "welcome", reply[_PUBLIC_KEY:]))
    if not welcome.membership:
        raise FoveagateError(f"{welcome.refusal}; run `foveagate doors invite` at the primary")
    return welcome.membership


def _shared(private: X25519PrivateKey, public: bytes, secret: bytes) -> bytes:
    return derive(private.exchange(X25519PublicKey.from_public_bytes(public)) + secret, "welcome")


def _find_broker(code: Code, host: str | None, port: int) -> PrimarysBroker | None:
    if not code.broker_password:
        return None
    if not host:
        raise UsageError("give the primary's address with --primary")
    try:
        certificate = ssl.get_server_certificate((host, port), timeout=WAIT_SECONDS)
    except (OSError, UnicodeError) as error:
        raise FoveagateError(f"the broker at {host}:{port} cannot be reached ({error})") from None
    if certificate_digest(certificate) != code.broker_digest:
        raise FoveagateError(f"the broker at {host}:{port} is not the one that made this code")
    return PrimarysBroker(host=host, password=code.broker_password, certificate=certificate)
