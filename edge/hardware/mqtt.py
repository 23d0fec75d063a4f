"""One connection to the broker, driven by the caller's loop.

Everything goes at most once (QoS 0) in a clean session, so nothing is ever queued for later.
Whatever must arrive is asked for again by the layer above.
"""

import select
import socket
import ssl
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.subscribeoptions import SubscribeOptions

from edge.config import MqttConfig, read_password
from edge.errors import UsageError, in_words
from edge.hardware.tcp import DISCARD_ON_CLOSE, tls_context

KEEPALIVE_SECONDS = 15
RETRY_SECONDS = 1.0
MAX_MESSAGE = 32 << 20  # bytes; a person with the most faces allowed takes about a quarter
NO_BROKER = "no broker is set; give mqtt.host in the settings"
_UNAUTHORISED = 0x86, 0x87  # MQTT 5's codes for a bad password and for no authorisation
_LIVE_ONLY = SubscribeOptions(
    retainAsPublished=True, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND
)


@dataclass(frozen=True)
class Account:
    host: str
    port: int
    tls: ssl.SSLContext | None
    username: str | None = None
    password: str | None = field(default=None, repr=False)


class Connected(NamedTuple):
    """A session has started, in which nothing is subscribed to yet."""


class Message(NamedTuple):
    topic: str
    payload: bytes
    retained: bool = False


class Fetched(NamedTuple):
    """The broker has sent all that it retains under these topics."""

    topics: str


Input: TypeAlias = Connected | Message | Fetched


def configured_account(config: MqttConfig) -> Account:
    if not config.host:
        raise UsageError(NO_BROKER)
    config.require_usable()
    password = read_password(config.password_file) if config.password_file else None
    tls = _trusting(config.ca_file) if config.tls else None
    return Account(config.host, config.port, tls, config.username, password)


def _trusting(ca_file: Path | None) -> ssl.SSLContext:
    try:
        return tls_context(ca_file)
    except ssl.SSLError:
        raise UsageError(f"{ca_file}: not a certificate in PEM form") from None
    except OSError as error:
        raise UsageError(f"{ca_file}: {error.strerror}") from None


def pinned(certificate: str) -> ssl.SSLContext:
    """Trusts this one certificate, at whatever address it is found."""
    context = tls_context(certificate=certificate)
    context.check_hostname = False
    return context


class Connection:
    def __init__(self, account: Account, client_id: str = "", will: Message | None = None) -> None:
        self.problem: str | None = None  # why the last attempt or session ended
        self.is_unauthorised = False  # the broker has last refused the account
        self._account = account
        self._inputs: list[Input] = []
        self._fetches: dict[int | None, str] = {}
        self._next_try = 0.0
        self._attempt = threading.Thread()  # to connect, which can hang for seconds
        client = self._client = Client(
            CallbackAPIVersion.VERSION2, client_id, protocol=MQTTv5, reconnect_on_failure=False
        )
        client.on_connect, client.on_message = self._on_connect, self._on_message
        client.on_socket_open, client.on_unsubscribe = self._on_open, self._on_unsubscribe
        client.username_pw_set(account.username, account.password)
        if account.tls:
            client.tls_set_context(account.tls)
        if will:
            client.will_set(will.topic, will.payload, retain=will.retained)

    @property
    def is_up(self) -> bool:
        return self._client.socket() is not None and self._client.is_connected()

    def receive(self, seconds: float) -> list[Input]:
        """Gives the events that have come, and waits `seconds` at most for one."""
        if self._attempt.is_alive():
            self._attempt.join(seconds)
        elif self._client.socket() is None and time.monotonic() < self._next_try:
            time.sleep(seconds)
        elif self._client.socket() is None:
            self._attempt = threading.Thread(target=self._connect, daemon=True)
            self._attempt.start()
        elif self._exchange(seconds):
            self.problem = self.problem or self.about("has closed the connection")
        inputs, self._inputs = self._inputs, []
        return inputs

    def publish(
        self, topic: str, payload: bytes | str, retain: bool = False, expiry: int | None = None
    ) -> None:
        """The broker drops a message that it has not passed on within `expiry` seconds."""
        limits = None
        if expiry:
            limits = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
            limits.MessageExpiryInterval = expiry
        if self.is_up:
            self._client.publish(topic, payload, retain=retain, properties=limits)

    def subscribe(self, topics: str) -> None:
        """Subscribes to what is published from now on.

        A message for retaining is still marked as such.
        """
        self._client.subscribe(topics, options=_LIVE_ONLY)

    def fetch(self, topics: str) -> None:
        """Asks for the retained messages, which `Fetched` follows."""
        self._client.subscribe(topics)
        self._fetches[self._client.unsubscribe(topics)[1]] = topics

    def close(self) -> None:
        """Drops the connection without a goodbye, so that the broker publishes the will."""
        if self._attempt.is_alive():
            self._attempt.join()
        if link := self._client.socket():
            link.close()

    def abort(self) -> None:
        """Closes without waiting, and drops whatever has not reached the broker."""
        if link := self._client.socket():
            link.setsockopt(*DISCARD_ON_CLOSE)  # type: ignore[attr-defined]
            link.close()

    def _exchange(self, seconds: float) -> int:
        """Gives paho's error code. Its own loop needs loopback, which the door's unit forbids."""
        client = self._client
        link: Any = client.socket()
        decrypted = isinstance(link, ssl.SSLSocket) and link.pending()
        writers = [link] if client.want_write() else []
        readable, writable, _ = select.select([link], writers, [], 0 if decrypted else seconds)
        error = client.loop_read() if readable or decrypted else 0
        return error or (client.loop_write() if writable else 0) or client.loop_misc()

    def _connect(self) -> None:
        limits = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        limits.MaximumPacketSize = MAX_MESSAGE
        host, port = self._account.host, self._account.port
        try:
            self._client.connect(host, port, KEEPALIVE_SECONDS, clean_start=True, properties=limits)
        except ssl.SSLCertVerificationError as error:
            self.problem = self.about(
                f"has a certificate that is not trusted ({error.verify_message}); check mqtt.host "
                "and mqtt.ca_file"
            )
        except (ssl.SSLError, ConnectionResetError):
            self.problem = self.about("does not speak TLS there; check mqtt.port and mqtt.tls")
        except (OSError, UnicodeError) as error:
            self.problem = self.about(f"cannot be reached ({in_words(error)})")
        self._next_try = time.monotonic() + RETRY_SECONDS

    def about(self, what: str) -> str:
        return f"the broker at {self._account.host}:{self._account.port} {what}"

    def _on_open(self, _client: Client, _data: None, link: Any) -> None:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _on_connect(self, _client: Client, _data: None, _flags: Any, code: Any, _: Any) -> None:
        self.is_unauthorised = code.value in _UNAUTHORISED
        if code.is_failure:
            self.problem = self.about(f"refuses this door ({code})")
        else:
            self.problem = None
            self._fetches.clear()
            self._inputs.append(Connected())

    def _on_message(self, _client: Client, _data: None, message: MQTTMessage) -> None:
        if not message.dup:
            self._inputs.append(Message(message.topic, bytes(message.payload), message.retain))

    def _on_unsubscribe(self, _client: Client, _data: None, number: int, *_: Any) -> None:
        if topics := self._fetches.pop(number, None):
            self._inputs.append(Fetched(topics))
