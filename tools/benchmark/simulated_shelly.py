"""Simulates a Shelly relay on loopback, following the maker's description of its API.

Like firmware 2.0, it wants a SHA-256 digest whose count rises from 1, and has 32 nonces to give.
"""

import hashlib
import json
import math
import secrets
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit
from urllib.request import parse_http_list, parse_keqv_list

REALM, MAX_NONCES = "shellyplus1-0123456789ab", 32


class SimulatedShelly:
    def __init__(self, password: str | None = None) -> None:
        self.password = password
        self.settings: dict[str, object] = {"initial_state": "off", "auto_on": False}
        self.pulses: list[list[float]] = []  # when each began, and when it ended or will end
        self.nonces: dict[str, int] = {}  # with the count last used
        self.awake = threading.Event()  # while it is clear, requests wait and are then carried out
        self.awake.set()
        self._timer: float | None = None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler_for(self))
        self.host = f"127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    @property
    def on(self) -> bool:
        return bool(self.pulses) and time.monotonic() < self.pulses[-1][1]

    def close(self) -> None:
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()

    def switch(self, on: bool, toggle_after: float | None = None) -> dict[str, object]:
        was_on, now, self._timer = self.on, time.monotonic(), toggle_after
        end = now + (toggle_after or math.inf) if on else now
        if was_on:
            self.pulses[-1][1] = end
        elif on:
            self.pulses.append([now, end])
        return {"was_on": was_on}

    def call(self, path: str, values: dict[str, Any]) -> dict[str, object] | None:
        match path, values.pop("id", None):
            case "/rpc/Switch.Set", 0:
                return self.switch(**values)
            case "/rpc/Switch.GetConfig", 0:
                return {"id": 0, **self.settings}
            case "/rpc/Switch.GetStatus", 0:
                timer = {"timer_duration": self._timer} if self.on and self._timer else {}
                return {"id": 0, "output": self.on, **timer}
        return None

    def accepts(self, authorization: str, uri: str) -> bool:
        given = parse_keqv_list(parse_http_list(authorization.removeprefix("Digest ")))
        nonce, count = given.get("nonce", ""), given.get("nc", "0")
        if nonce not in self.nonces or int(count, 16) <= self.nonces[nonce]:
            return False
        if not self.nonces[nonce] and int(count, 16) != 1:
            return False
        self.nonces[nonce] = int(count, 16)
        secret, request = _digest("admin", REALM, str(self.password)), _digest("GET", uri)
        return given["response"] == _digest(secret, nonce, count, given["cnonce"], "auth", request)


def _digest(*parts: str) -> str:
    return hashlib.sha256(":".join(parts).encode()).hexdigest()


def _handler_for(shelly: SimulatedShelly) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            shelly.awake.wait()
            address = urlsplit(self.path)
            values = {key: json.loads(value) for key, value in parse_qsl(address.query)}
            if not shelly.password or shelly.accepts(
                self.headers["Authorization"] or "", self.path
            ):
                reply = shelly.call(address.path, values)
                self._send(HTTPStatus.OK if reply else HTTPStatus.NOT_FOUND, reply)
            elif len(shelly.nonces) >= MAX_NONCES:
                self._send(HTTPStatus.TOO_MANY_REQUESTS)
            else:
                shelly.nonces[nonce := secrets.token_urlsafe(16) + "=="] = 0
                terms = f'qop="auth", realm="{REALM}", nonce="{nonce}", algorithm=SHA-256'
                self._send(HTTPStatus.UNAUTHORIZED, challenge=f"Digest {terms}")

        def handle(self) -> None:
            with suppress(ConnectionError):  # the door has given up
                super().handle()

        def log_message(self, *_: object) -> None:
            pass

        def _send(self, status: HTTPStatus, reply: object = None, challenge: str = "") -> None:
            self.send_response(status)
            if challenge:
                self.send_header("WWW-Authenticate", challenge)
            self.send_header("Content-Length", str(len(body := json.dumps(reply).encode())))
            self.end_headers()
            self.wfile.write(body)

    return Handler
