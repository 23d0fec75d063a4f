"""A lock that gets one message through the broker for each grant, and locks again by itself."""

import time

from edge.access.lock import DELIVERY_SECONDS
from edge.config import Config
from edge.errors import HardwareError
from edge.hardware.mqtt import Connected, Connection, Fetched, Input, Message, configured_account

EXPIRY_SECONDS = 2  # a broker counts whole seconds, so a message of one might expire at once
POLL_SECONDS = 0.05


class MqttLock:
    can_hold = False  # nothing says how long it stays open, or closes it early

    def __init__(self, config: Config) -> None:
        self._broker, self._topic = config.mqtt, str(config.lock.topic)
        self._message = Message(self._topic, config.lock.payload.encode())
        self._connection: Connection | None = None

    def __str__(self) -> str:
        return f"the topic {self._topic} at {self._broker.host}"

    def pulse(self, seconds: float, deadline: float) -> None:
        # A broker that hangs would pass a waiting message on when it woke, so it answers first.
        connection = self._answering_connection(deadline)
        connection.publish(self._topic, self._message.payload, expiry=EXPIRY_SECONDS)
        cause = f"did not pass the message on; let this door read and write {self._topic}"
        # It cannot be taken back, so giving up sooner would log a fault for a door that opens.
        self._require(self._message, connection, time.monotonic() + DELIVERY_SECONDS, cause)

    def end_pulse(self) -> None:
        pass

    def check(self) -> None:
        self._answering_connection(time.monotonic() + DELIVERY_SECONDS)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.abort()

    def _answering_connection(self, deadline: float) -> Connection:
        connection = self._connection or Connection(configured_account(self._broker))
        self._connection = connection  # a slow attempt to connect goes on for the next call
        if not (connection.is_up or self._hears(Connected(), connection, deadline)):
            raise HardwareError(connection.problem or connection.about("does not answer"))
        connection.fetch(unused := f"{self._topic}/foveagate")
        self._require(Fetched(unused), connection, deadline, "does not answer")
        return connection

    def _require(self, wanted: Input, connection: Connection, deadline: float, cause: str) -> None:
        if not self._hears(wanted, connection, deadline):
            self.close()
            raise HardwareError(connection.problem or connection.about(cause))

    def _hears(self, wanted: Input, connection: Connection, deadline: float) -> bool:
        while (left := deadline - time.monotonic()) > 0:
            inputs = connection.receive(min(left, POLL_SECONDS))
            if Connected() in inputs:
                connection.subscribe(self._topic)
            if wanted in inputs:
                return time.monotonic() < deadline
        return False
