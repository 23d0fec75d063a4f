"""What every page works with: the door's site, the request's store and the admin's login."""

import itertools
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from flask import Response, current_app, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin.actors import Actor
from edge.admin.system.networks import setup_of
from edge.admin.undo import last_change
from edge.config import Config, config_text
from edge.errors import InputError
from edge.hardware.clock import Clock, local_now
from edge.hardware.sockets import Ask
from edge.recognition.recogniser import Recogniser
from edge.store.admins import Admin
from edge.store.store import Store
from edge.training.capture import Guide
from edge.training.setups import recogniser_of

BUSY_SECONDS = 20


@dataclass
class Site:
    config: Config
    config_path: Path | None
    folder: Path
    screen: Ask
    admin: Ask
    demo: str | None = None  # the line with which every page of the demo says that it is one
    _recogniser: Recogniser | None = None
    _working: threading.Lock = field(default_factory=threading.Lock)

    def config_text(self) -> str | None:
        return config_text(self.config_path) if self.config_path else None

    @contextmanager
    def recogniser(self) -> Iterator[Recogniser]:
        """Lends the recogniser to one request at a time.

        Photos then take one core and little memory.
        """
        if not self._working.acquire(timeout=BUSY_SECONDS):
            raise InputError("the console is busy with other photos; try again in a moment")
        try:
            if not self._recogniser or self._recogniser.setup != setup_of(store()):
                self._recogniser = recogniser_of(store())
            yield self._recogniser
        finally:
            self._working.release()


class Notice(NamedTuple):
    kind: str
    text: str
    change: int | None  # which the notice offers to undo


@dataclass
class Login:
    admin: Admin
    began: float
    seen: float
    code: str | None = None  # the set-up code that stands for an admin while the store is damaged
    notices: list[Notice] = field(default_factory=list)  # each is shown once
    held: dict[str, Any] = field(default_factory=dict)  # between two steps, and never on the card
    guide: Guide | None = None  # of the capture in progress

    def take_notices(self, keep: bool = False) -> list[Notice]:
        """A page that goes on by itself keeps them for the next, or nobody could read them."""
        if by_script():  # a page that refreshes itself does not show them
            return []
        notices, self.notices = self.notices, self.notices if keep else []
        return notices


def site() -> Site:
    return current_app.extensions["site"]


def store() -> Store:
    """Gives this request's own connection to the store."""
    if "store" not in g:
        g.store = Store(site().folder, timeout=10, clock=Clock(site().config.clock))
    return g.store


def close_store(error: BaseException | None) -> None:
    if opened := g.pop("store", None):
        opened.close()


def download(pieces: Iterable[bytes] | Iterable[str], name: str, mimetype: str) -> Response:
    """Sends a file that is made as it goes. The request's store stays open until its end."""
    headers = {"Content-Disposition": f"attachment; filename={name}"}
    response = Response(pieces, mimetype=mimetype, headers=headers)
    response.call_on_close(store().close)
    g.pop("store")
    return response


def csv_download(lines: Iterable[str], name: str) -> Response:
    def chunks(rest: Iterator[str]) -> Iterator[str]:
        yield "\ufeff"  # or Excel misreads every accent
        while chunk := "".join(itertools.islice(rest, 1000)):
            yield chunk

    return download(chunks(iter(lines)), name, "text/csv")


def login() -> Login:
    """Gives this request's login, which only the pages behind the gate have."""
    return g.login


def actor() -> Actor:
    return Actor(login().admin.name, login().admin.role)


def tell(text: str, kind: str = "done", change: int | None = None) -> None:
    """Shows this on the next page. The other kinds are "warning" and "problem".

    A notice of what was done offers to undo the change that this request has made.
    """
    if kind == "done" and "store" in g:
        change = change or last_change(store())
    login().notices.append(Notice(kind, text, change))


def typed_answers() -> dict[str, str]:
    """Gives a form's answers on who somebody is, by the keys of their questions."""
    given = (each for each in request.form.items() if each[0].startswith("answer ") and each[1])
    return {name.removeprefix("answer "): answer for name, answer in given}


def done(text: str, endpoint: str) -> ResponseReturnValue:
    """Goes on to that page, which says what was done."""
    tell(text)
    return redirect(url_for(endpoint), 303)


def go_back(endpoint: str) -> ResponseReturnValue:
    """Returns to the page of the console that the form names as `back`, or else to `endpoint`."""
    back = request.form.get("back", "")
    return redirect(back if re.fullmatch(r"/admin[\w/#-]*", back) else url_for(endpoint), 303)


def today() -> date:
    return local_now(site().config.clock.zone).date()


def by_script() -> bool:
    return "X-Script" in request.headers
