"""A Shelly relay of generation 2 or later, which times each pulse itself."""

import logging
import math
import time
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel

from edge.access.lock import DELIVERY_SECONDS
from edge.config import Config, read_password
from edge.errors import HardwareError
from edge.hardware.tcp import DISCARD_ON_CLOSE

TIMER_TOLERANCE = 0.05  # seconds by which the relay may round a pulse's length
# The last two come from another kind of device, whose digest httpx cannot answer.
_FAILURES = httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, NotImplementedError
logging.getLogger("httpx").setLevel(logging.WARNING)  # or every request is logged


class _Settings(BaseModel):
    initial_state: str
    auto_on: bool = False


class _State(BaseModel):
    output: bool
    timer_duration: float | None = None

    def outlasts(self, seconds: float) -> bool:
        return self.output and (self.timer_duration or math.inf) > seconds + TIMER_TOLERANCE


class _Switched(BaseModel):
    was_on: bool


_Reply = TypeVar("_Reply", bound=BaseModel)


class ShellyLock:
    can_hold = True

    def __init__(self, config: Config) -> None:
        self._config, self._seconds = config.lock, config.door.unlock_seconds
        self._in_doubt = False  # a pulse was sent and not confirmed, so it may yet be carried out
        self._client: httpx.Client | None = None

    def __str__(self) -> str:
        return f"the Shelly at {self._config.host}"

    def pulse(self, seconds: float, deadline: float) -> None:
        # A relay that hangs would carry out a waiting request when it woke, so it answers first.
        self._require_safe_settings(deadline)
        sent, self._in_doubt = time.monotonic(), True
        self._call("Set", _Switched, deadline, on=True, toggle_after=f"{seconds:g}")
        state = self._call("GetStatus", _State, time.monotonic() + DELIVERY_SECONDS)
        if state.outlasts(seconds):
            raise HardwareError(f"{self} does not time its pulse; update its firmware")
        if not state.output and time.monotonic() - sent < seconds:
            raise HardwareError(f"{self} did not switch on; its own page may say why")
        self._in_doubt = False

    def end_pulse(self) -> None:
        self._call("Set", _Switched, time.monotonic() + DELIVERY_SECONDS, on=False)

    def check(self) -> None:
        """The state comes first, since a relay with unsafe settings is the likeliest to be on."""
        state = self._call("GetStatus", _State, deadline := time.monotonic() + DELIVERY_SECONDS)
        if state.outlasts(0 if self._in_doubt else self._seconds):
            self.end_pulse()
            raise HardwareError(f"{self} was on without an unlock, so the door has switched it off")
        self._in_doubt = False
        self._require_safe_settings(deadline)

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            client.close()

    def _require_safe_settings(self, deadline: float) -> None:
        settings = self._call("GetConfig", _Settings, deadline)
        if settings.initial_state != "off":
            raise HardwareError(
                f"{self} may switch on after a power cut, since its initial_state is "
                f'"{settings.initial_state:.20}"; in its settings, have it turn off at power-on'
            )
        if settings.auto_on:
            raise HardwareError(f'{self} switches on by itself; turn off its "Auto on" timer')

    def _call(self, method: str, reply: type[_Reply], deadline: float, **values: Any) -> _Reply:
        try:
            return reply.model_validate_json(self._get(method, values, deadline))
        except _FAILURES as error:
            self.close()  # a relay that has forgotten its nonce counts each use as a wrong password
            raise HardwareError(f"{self} {self._explain(error)}") from None

    def _get(self, method: str, values: dict[str, Any], deadline: float) -> bytes:
        def require_time(step: str, _: object) -> None:
            """Looking up a name, connecting and a new nonce can each use up the time."""
            if step.endswith("send_request_headers.started") and time.monotonic() >= deadline:
                raise httpx.TimeoutException(method)

        self._client = self._client or self._open_client()
        response = self._client.get(
            f"/rpc/Switch.{method}",
            params={"id": self._config.channel} | values,
            timeout=max(deadline - time.monotonic(), 0.01),
            extensions={"trace": require_time},
        )
        return response.raise_for_status().content

    def _open_client(self) -> httpx.Client:
        """The one client keeps its nonce, of which the relay has only 32 to give."""
        file = self._config.password_file
        return httpx.Client(
            base_url=f"http://{self._config.host}",
            auth=httpx.DigestAuth("admin", read_password(file)) if file else None,
            transport=httpx.HTTPTransport(socket_options=[DISCARD_ON_CLOSE]),
            trust_env=False,
        )

    def _explain(self, error: Exception) -> str:
        status = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else None
        if status == httpx.codes.UNAUTHORIZED:
            return "refuses this door; check lock.password_file in the settings"
        if status == httpx.codes.TOO_MANY_REQUESTS:
            return "is turning requests away, as it does for a while after a wrong password"
        if isinstance(error, httpx.TransportError | httpx.InvalidURL):
            return "is out of reach; check its power, its network and lock.host"
        return (
            "does not answer as a relay of generation 2 or later; check lock.host and lock.channel"
        )
