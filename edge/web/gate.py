"""The gate finds out who is logged in. What they may do is for each operation to decide.

The cookie holds only a key to a login in memory, so that logging out is final.
"""

import ipaddress
import secrets
import socket
import time
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, abort, current_app, g, redirect, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from itsdangerous import URLSafeSerializer

from edge import __version__
from edge.admin.site import doors
from edge.admin.system import logins
from edge.languages.catalogues import language
from edge.store.admins import Admin, Role
from edge.web import uploads
from edge.web.site import Login, by_script, site, store

IDLE_SECONDS, MAX_SECONDS = 30 * 60, 12 * 3600
PUBLIC = {"static", "login.log_in", "login.set_up", "backup.recover"}
RECOVERY = {"backup.page", "backup.upload", "backup.preview", "backup.answer", "backup.restore"}
RECOVERY |= {"backup.open_from_stick"}


class TimelessSessions(SecureCookieSessionInterface):
    """Flask dates its cookie, so setting the clock would end the login of whoever set it."""

    def get_signing_serializer(self, app: Flask) -> Any:
        return URLSafeSerializer(str(app.secret_key), self.salt, self.serializer)


def check_host() -> None:
    """A foreign name may be a web page's trick for reaching this one. An address cannot be."""
    try:
        host = urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        abort(400)
    own, local = socket.gethostname(), current_app.config["LOCAL"]
    names = ["localhost"] if local else ["localhost", own, f"{own}.local", *site().config.web.names]
    try:
        known = ipaddress.ip_address(host).is_loopback or not local
    except ValueError:
        known = host in map(str.lower, names)
    if not known:
        abort(400, "This door does not go by that name; add it to web.names in the settings.")


def admit() -> ResponseReturnValue | None:
    public = request.endpoint in PUBLIC or request.blueprint == "screen"
    g.login = None if public else _current()
    uploads.limit(g.login and g.login.admin)
    if public or request.routing_exception:
        return None
    if g.login is None:
        return _ask_to_log_in()
    g.follower = None if g.login.code else doors.place(store()).primary
    return None


def page_context() -> dict[str, object]:
    """Gives the values by which every template may show or hide things."""
    login, follower = g.get("login"), g.get("follower")
    manages = bool(login and login.admin.role == Role.ADMIN)
    return {
        "login": login,
        "manages": manages,
        "follower": follower,  # the primary's name, at a door that follows one
        "edits": manages and not follower,
        "has_reader": site().config.has_reader,
        "uses_faces": site().config.door.uses_faces,
        "demo": site().demo,
        "version": __version__,
        "languages": [language(code) for code in site().config.web.language],  # of visitors
    }


def begin(admin: Admin) -> ResponseReturnValue:
    """Logs in, and goes on to the page that was wanted."""
    wanted = session.get("wanted") or url_for("door.overview")
    _begin(admin, None)
    return redirect(wanted, 303)


def begin_recovery(code: str) -> None:
    """Begins a login that can only restore a backup, and only while the code is good."""
    _begin(Admin("(holder of a set-up code)", ""), code)


def end() -> None:
    _logins().pop(session.get("login", ""), None)
    session.clear()


def _begin(admin: Admin, code: str | None) -> None:
    current, now = _logins(), time.monotonic()
    for key in [key for key, login in current.copy().items() if _has_ended(login, now)]:
        current.pop(key, None)
    end()
    session["login"] = secrets.token_urlsafe()
    current[session["login"]] = Login(admin, now, now, code)


def _ask_to_log_in() -> ResponseReturnValue:
    if request.method not in ("GET", "HEAD") or by_script():
        abort(401, "Your login has ended. Log in again.")
    if "text/html" in request.headers.get("Accept", ""):  # and not a picture on a page
        session["wanted"] = request.full_path.rstrip("?")
    return redirect(url_for("login.log_in"), 303)


def _current() -> Login | None:
    login, now = _logins().get(session.get("login", "")), time.monotonic()
    if not login or _has_ended(login, now) or not _is_still_valid(login):
        return None
    polled = by_script() or request.endpoint == "door.camera"
    if request.method != "GET" or not polled:
        login.seen = now
    return login


def _is_still_valid(login: Login) -> bool:
    """A new password or role ends an admin's logins, and so does their removal."""
    if login.code:
        return request.endpoint in RECOVERY and logins.code_matches(site().folder, login.code)
    return logins.admin_named(store(), login.admin.name) == login.admin


def _has_ended(login: Login, now: float) -> bool:
    return now - login.seen >= IDLE_SECONDS or now - login.began >= MAX_SECONDS


def _logins() -> dict[str, Login]:
    return current_app.extensions["logins"]
