"""Puts the API together behind its tokens and limits, and turns each failure into JSON."""

import math
import sqlite3
import threading
import time
from collections import defaultdict
from typing import Any

from flask import Flask, Request, Response, abort, current_app, g, jsonify, request
from flask_openapi3.models.info import Info
from flask_openapi3.models.server import Server
from flask_openapi3.openapi import OpenAPI
from pydantic import ValidationError
from pydantic_core import from_json
from werkzeug.exceptions import HTTPException, TooManyRequests

from edge import __version__
from edge.access.throttling import TokenBucket
from edge.admin.actors import NotAllowedError
from edge.admin.changes import NoSuchPersonError, require_primary
from edge.admin.integrations import tokens
from edge.admin.integrations.sending import Message
from edge.admin.people.identity import UnansweredError
from edge.errors import ConflictError, DamagedStoreError, FoveagateError, InputError
from edge.hardware.clock import Clock
from edge.store.database import cause
from edge.web import gate
from edge.web.api import door, groups, people  # noqa: F401  (importing them adds their routes)
from edge.web.api.routes import PEOPLE, Fault, Problem, routes, scopes_of
from edge.web.site import Site, close_store, site, store

MAX_BYTES = 64 << 10
MAX_FAULTS = 20  # that one answer lists
BURST, CALLS_A_SECOND = 20_000, 50  # for each token; the burst is the longest members' list
_DESCRIPTION = (
    f"A body is JSON of {MAX_BYTES >> 10} kB at most. Each token may make {BURST:,} calls at once, "
    f"and then {CALLS_A_SECOND} a second. Each call needs one of the scopes that it lists."
)
# Any other refusal is a 409. Clients retry a 503, and an unlock must not happen minutes late.
_STATUSES = {
    tokens.BadTokenError: 401,
    NotAllowedError: 403,
    NoSuchPersonError: 404,
    ConflictError: 409,
    InputError: 422,
    DamagedStoreError: 503,
}


class _Request(Request):
    def get_json(self, *_: Any, **__: Any) -> Any:
        """An empty body stands for one without keys, and the content type does not matter."""
        try:  # unlike the standard parser, this refuses half a Unicode character
            body = from_json(self.get_data() or b"{}")
        except ValueError as error:
            abort(400, f"the body is not JSON: {error}")
        return body if isinstance(body, dict) else abort(400, "the body must be a JSON object")


def create_api(served: Site, *, local: bool, prefix: str) -> Flask:
    app = OpenAPI(
        "edge.web.api",
        info=Info(title="Foveagate", version=__version__, description=_DESCRIPTION),
        servers=[Server(url=prefix)],
        security_schemes={"token": {"type": "http", "scheme": "bearer"}},
        validation_error_model=Problem,
        validation_error_callback=_invalid,
        doc_ui=False,
        static_folder=None,
    )
    app.request_class, app.url_map.merge_slashes = _Request, False
    app.config.update(LOCAL=local, MAX_CONTENT_LENGTH=MAX_BYTES)
    buckets: dict[str, TokenBucket] = defaultdict(lambda: TokenBucket(BURST, 1 / CALLS_A_SECOND))
    app.extensions |= {"site": served, "buckets": buckets, "turn": threading.Lock()}
    app.register_api(routes)
    document = _with_webhooks(app.api_doc)
    app.add_url_rule("/openapi.json", "document", lambda: jsonify(document))
    app.before_request(gate.check_host)
    app.before_request(_admit)
    for kind in HTTPException, FoveagateError, sqlite3.Error, OSError:
        app.register_error_handler(kind, _refuse)
    app.after_request(_finish)
    app.teardown_request(_end)
    return app


def _admit() -> None:
    if not (scopes := scopes_of.get(request.endpoint or "")):
        return
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    secret = secret.strip() if scheme.lower() == "bearer" else ""
    g.actor = tokens.actor_of(store(), secret, scopes, Clock(site().config.clock)())
    bucket, now = current_app.extensions["buckets"][g.actor.name], time.monotonic()
    if not bucket.take(now):
        text = f"after {BURST:,} calls, a token may make {CALLS_A_SECOND} a second"
        raise TooManyRequests(text, retry_after=math.ceil(bucket.wait(now)))
    request.get_data()  # now, so that a slow sender holds up nobody else
    if scopes == PEOPLE and request.method != "GET":
        require_primary(store())
        # Writers queue here, in turn. In SQLite they would race, and leave the door no gap.
        g.turn = current_app.extensions["turn"]
        g.turn.acquire()


def _end(error: BaseException | None) -> None:
    if turn := g.pop("turn", None):
        turn.release()
    close_store(error)


def _invalid(error: ValidationError) -> Response:
    faults = [
        Fault(
            field=".".join(map(str, each["loc"])) or None,
            cause=str(each["ctx"]["error"]) if each["type"] == "value_error" else each["msg"],
        )
        for each in error.errors()[:MAX_FAULTS]
    ]
    return _problem(422, faults)


def _refuse(error: Exception) -> Response:
    status, text = _in_words(error)
    field = error.field if isinstance(error, FoveagateError) else None
    answers = error.choices if isinstance(error, UnansweredError) else None
    response = _problem(status, [Fault(field=field, cause=text)], answers)
    if isinstance(error, HTTPException):  # such as Allow and Retry-After
        response.headers.extend(each for each in error.get_headers() if each[0] != "Content-Type")
    return response


def _in_words(error: Exception) -> tuple[int, str]:
    match error:
        case HTTPException(code=413):
            return 413, f"a body may have {MAX_BYTES >> 10} kB at most"
        case HTTPException():
            return error.code or 500, str(error.description)
        case sqlite3.Error():
            return 503, cause(error)
        case OSError():
            return 503, f"the door's computer reports: {error.strerror or error}"
    return next((n for kind, n in _STATUSES.items() if isinstance(error, kind)), 409), str(error)


def _problem(status: int, faults: list[Fault], answers: dict[str, str] | None = None) -> Response:
    text = "; ".join(f"{each.field}: {each.cause}" if each.field else each.cause for each in faults)
    body = Problem(error=text, faults=faults, answers=answers).model_dump_json()
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return Response(body, status, headers, mimetype="application/json")


def _finish(response: Response) -> Response:
    response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
    return response


def _with_webhooks(document: dict[str, Any]) -> dict[str, Any]:
    """The models within a message are in the document already, as those of the events."""
    schema = Message.model_json_schema(ref_template="#/components/schemas/{model}")
    del schema["$defs"]
    post = {
        "summary": "An event, signed as Standard Webhooks has it.",
        "requestBody": {"content": {"application/json": {"schema": schema}}},
        "responses": {"2XX": {"description": "Any other answer has it sent again."}},
    }
    return document | {"webhooks": {"event": {"post": post}}}
