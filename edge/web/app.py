"""Puts the pages together behind one gate, and turns each failure into a plain sentence."""

import re
import secrets
import sqlite3
from functools import cache
from wsgiref.types import WSGIApplication

from flask import Flask, Response, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect, generate_csrf
from markupsafe import Markup, escape
from werkzeug.exceptions import HTTPException
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from edge.admin.actors import NotAllowedError
from edge.admin.system.logins import RefusedError, ThrottledError
from edge.errors import FoveagateError, InputError
from edge.store.database import cause, is_damage
from edge.web import (
    attendance,
    backup,
    cards,
    confirming,
    door,
    doors,
    enrolment,
    events,
    gate,
    groups,
    guide,
    integrations,
    invitations,
    login,
    members,
    more,
    people,
    screen,
    settings,
    ticked,
    undo,
    uploads,
    why,
)
from edge.web.settings_form import with_labels
from edge.web.site import Site, by_script, close_store

API = "/api/v1"
_EVERYDAY = login, door, people, enrolment, events, why, backup, more, undo
_SETTING_UP = guide, settings, confirming
_WORKPLACE = members, ticked, groups, cards, attendance, doors, integrations, invitations
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_STATUSES = {NotAllowedError: 403, RefusedError: 403, ThrottledError: 429, InputError: 400}


def create_app(served: Site, *, local: bool) -> Flask:
    """Only the app on loopback has the screen, whose video needs no login."""
    app = Flask("edge.web")
    app.secret_key = secrets.token_hex(32)
    app.request_class = uploads.UploadRequest
    app.session_interface = gate.TimelessSessions()
    app.config.update(
        LOCAL=local,
        MAX_FORM_PARTS=uploads.MAX_PARTS,
        SESSION_COOKIE_NAME="foveagate" if local else "__Secure-foveagate",
        SESSION_COOKIE_PATH="/admin",
        SESSION_COOKIE_SAMESITE="Strict",
        SESSION_COOKIE_SECURE=not local,
        WTF_CSRF_TIME_LIMIT=None,  # the login expires instead
    )
    app.extensions |= {"site": served, "logins": {}}
    app.before_request(gate.check_host)
    app.before_request(gate.admit)
    csrf = CSRFProtect(app)  # after the gate, so that a stranger's upload is never parsed
    for part in *_EVERYDAY, *_SETTING_UP, *_WORKPLACE:
        app.register_blueprint(part.pages, url_prefix="/admin")
    if local:
        app.register_blueprint(csrf.exempt(screen.pages(served)))  # it takes JSON alone
    else:
        app.add_url_rule("/", "home", lambda: redirect(url_for("door.overview")))
    app.add_template_filter(with_code)
    app.context_processor(gate.page_context)
    for kind in HTTPException, FoveagateError, sqlite3.Error, OSError:
        app.register_error_handler(kind, _refuse)
    app.after_request(_finish)
    app.teardown_request(close_store)
    mounts = {API: _api(served, local)}
    app.wsgi_app = DispatcherMiddleware(app.wsgi_app, mounts)  # type: ignore[method-assign]
    return app


def _api(served: Site, local: bool) -> WSGIApplication:
    """The API is an app of its own, with no cookies, and is not imported until it is called."""

    @cache
    def loaded() -> Flask:
        from edge.web.api.app import create_api

        return create_api(served, local=local, prefix=API)

    return lambda environ, start_response: loaded()(environ, start_response)


def with_code(text: str | Exception) -> Markup:
    """A message has backticks round a command, and a page shows that as code. It calls a
    setting by its label.
    """
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(with_labels(str(text))))))


def _refuse(error: Exception) -> ResponseReturnValue:
    status, text = _in_words(error)
    text = with_labels(text)
    if by_script() or request.blueprint == "screen":
        # No other site can read the token, with which the script sends the form again.
        fresh = {"csrf_token": generate_csrf()} if isinstance(error, CSRFError) else {}
        return jsonify(error=text, reload=status == 401, **fresh), status
    return render_template("recover.html" if is_damage(error) else "error.html", text=text), status


def _in_words(error: Exception) -> tuple[int, str]:
    match error:
        case CSRFError():
            return 403, "This page is out of date. Reload it, and try again."
        case HTTPException() if "description" in vars(error):  # or it is the library's own
            return error.code or 500, str(error.description)
        case HTTPException(code=413):
            return 413, uploads.RULES
        case HTTPException(code=404 | 405 as status):
            return status, "There is no such page here."
        case HTTPException(code=400):
            return 400, "The form was not complete. Reload the page, and try again."
        case HTTPException():
            return error.code or 500, "The console has met a fault, which its journal describes."
        case sqlite3.Error():
            return 503, cause(error)
        case OSError():
            return 503, f"The door's computer reports: {error.strerror or error}."
    return next((n for kind, n in _STATUSES.items() if isinstance(error, kind)), 503), str(error)


def _finish(response: Response) -> Response:
    if response.status_code == 303 and by_script():
        response.status_code, response.mimetype = 200, "application/json"
        response.data = jsonify(next=response.headers.pop("Location")).data
    response.headers.update(_HEADERS)
    return response
