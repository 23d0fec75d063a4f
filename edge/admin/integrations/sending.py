"""Sends one signed message to a receiver on the local network."""

import re
import socket
from datetime import UTC, datetime
from ipaddress import ip_address, ip_network
from typing import Literal

import httpx
from pydantic import BaseModel
from standardwebhooks import Webhook

from edge.admin.reports.feed import DoorEvent
from edge.errors import InputError
from edge.hardware.tcp import tls_context
from edge.store.records.subjects import EventType, WebhookValues

TIMEOUT_SECONDS = 10
MAX_URL = 500
_LOCAL = "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "127.0.0.0/8", "fc00::/7", "::1/128"


class Message(BaseModel):
    """This is the body of a webhook. A test has no data."""

    type: EventType | Literal["test"]
    timestamp: str
    data: DoorEvent | None


class UndeliveredError(InputError):
    """The receiver has not accepted a message."""


def client() -> httpx.Client:
    """The client uses no proxy and follows no redirect, which could lead off the local network."""
    return httpx.Client(verify=tls_context(), trust_env=False, timeout=TIMEOUT_SECONDS)


def is_local(address: str) -> bool:
    return any(ip_address(address) in ip_network(network) for network in _LOCAL)


def locate(typed: str) -> tuple[httpx.URL, list[str]]:
    """Reads a webhook's address, and gives it with those of its host's addresses that are local."""
    try:
        url = httpx.URL(typed)
        is_sound = url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 1 << 16
    except (httpx.InvalidURL, UnicodeError):
        is_sound = False
    if not is_sound or url.userinfo or len(typed) > MAX_URL:
        raise InputError(
            "write the address like http://192.168.1.20:8000/door, without a user or a password, "
            f"and in {MAX_URL} characters at most"
        )
    try:
        found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except OSError:
        raise UndeliveredError(f"the name {url.host} is not known on this network") from None
    if not (addresses := [str(each[4][0]) for each in found if is_local(str(each[4][0]))]):
        raise UndeliveredError(f"{url.host} is not on the local network, which no webhook leaves")
    return url, addresses


def send(client: httpx.Client, webhook: WebhookValues, id: str, message: Message) -> None:
    """Connects to an address that it has just checked, since a name's addresses can change."""
    url, addresses = locate(webhook.url)
    body, now = message.model_dump_json(), datetime.now(UTC)
    headers = {
        "Host": url.netloc.decode(),
        "Content-Type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(webhook.secret).sign(id, now, body),
    }
    named = {"sni_hostname": url.raw_host.decode()}
    for address in addresses:
        try:
            with client.stream(  # so that the answer's body, however long, is never read
                "POST", url.copy_with(host=address), content=body, headers=headers, extensions=named
            ) as answer:
                if answer.is_success:
                    return
                raise UndeliveredError(f"{url.host} answered with the status {answer.status_code}")
        except httpx.HTTPError as error:
            cause = re.sub(r"^\[.*?\] ", "", str(error)) or type(error).__name__
    raise UndeliveredError(f"{url.host} cannot be reached ({cause})")
