"""Puts the pages together behind one gate, which is shut unless a page is named as public."""

import ipaddress
import secrets
import socket
import sqlite3
from urllib.parse import urlsplit

from flask import (
    Flask,
    Response,
    abort,
    g,
    jsonify,
    make_response,
    redirect,
    render_template,
    request,
    url_for,
)
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.exceptions import HTTPException

from edge.errors import FoveagateError, InputError
from edge.store.database import cause
from edge.web import backup, door, enrolment, events, login, people, screen, uploads, why
from edge.web.logins import Logins, current
from edge.web.site import Site, close_store, site

PUBLIC = {"static", "login.log_in", "login.set_up"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(served: Site, *, local: bool) -> Flask:
    """Only the app on loopback has the screen, whose video needs no login."""
    app = Flask("edge.web")
    app.secret_key = secrets.token_bytes(32)
    app.config.update(
        LOCAL=local,
        MAX_FORM_PARTS=uploads.MAX_PARTS,
        SESSION_COOKIE_NAME="foveagate" if local else "__Secure-foveagate",
        SESSION_COOKIE_PATH="/admin",
        SESSION_COOKIE_SAMESITE="Strict",
        SESSION_COOKIE_SECURE=not local,
        WTF_CSRF_TIME_LIMIT=None,  # the login expires instead
    )
    app.extensions |= {"site": served, "logins": Logins()}
    app.before_request(lambda: _check_host(local))
    app.before_request(_gate)
    csrf = CSRFProtect(app)  # after the gate, so that a stranger's upload is never parsed
    for part in login, door, people, enrolment, events, why, backup:
        app.register_blueprint(part.pages, url_prefix="/admin")
    if local:
        app.register_blueprint(csrf.exempt(screen.pages(served)))  # it takes JSON alone
    else:
        app.add_url_rule("/", "home", lambda: redirect(url_for("door.overview")))
    app.context_processor(lambda: {"login": g.get("login")})
    for kind in HTTPException, FoveagateError, sqlite3.Error, OSError:
        app.register_error_handler(kind, _refuse)
    app.after_request(_finish)
    app.teardown_request(close_store)
    return app


def _check_host(local: bool) -> None:
    """A foreign name may be a web page's trick for reaching this one. An address cannot be."""
    try:
        host = urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        abort(400)
    own = socket.gethostname()
    names = ["localhost"] if local else ["localhost", own, f"{own}.local", *site().config.web.names]
    try:
        known = ipaddress.ip_address(host).is_loopback or not local
    except ValueError:
        known = host in map(str.lower, names)
    if not known:
        abort(400, "This door does not go by that name; add it to names under [web].")


def _gate() -> ResponseReturnValue | None:
    public = request.endpoint in PUBLIC or request.blueprint == "screen"
    admitted = not public and current() is not None
    uploads.limit(admitted)
    if public or admitted or request.routing_exception:
        return None
    if request.method not in ("GET", "HEAD") or "X-Script" in request.headers:
        abort(401, "Your login has expired. Log in again.")
    return redirect(url_for("login.log_in"), 303)


def _refuse(error: Exception) -> ResponseReturnValue:
    if isinstance(error, CSRFError):
        status, text = 403, "This page is out of date. Reload it, and try again."
    elif isinstance(error, HTTPException):
        status = error.code or 500
        text = uploads.RULES if status == 413 else str(error.description)
    else:
        status = 400 if isinstance(error, InputError) else 503
        text = cause(error) if isinstance(error, sqlite3.Error) else str(error)
    if "X-Script" in request.headers or request.blueprint == "screen":
        return jsonify(error=text), status
    return make_response(render_template("error.html", text=text), status)


def _finish(response: Response) -> Response:
    if response.status_code == 303 and "X-Script" in request.headers:
        response.status_code, response.mimetype = 200, "application/json"
        response.data = jsonify(next=response.headers.pop("Location")).data
    response.headers.update(_HEADERS)
    return response
