"""What every page works with."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from flask import current_app, g

from edge.admin.capture import Guide
from edge.admin.setups import recogniser_of
from edge.config import Config, config_text
from edge.errors import InputError
from edge.hardware.sockets import Ask
from edge.recognition.cache import GalleryCache
from edge.recognition.recogniser import Recogniser
from edge.store.people import Store

BUSY_SECONDS = 20


@dataclass
class Site:
    config: Config
    config_path: Path | None
    folder: Path
    screen: Ask
    admin: Ask
    guide: Guide | None = None  # of the capture in progress
    _recogniser: Recogniser | None = None
    _working: threading.Lock = field(default_factory=threading.Lock)

    def config_text(self) -> str | None:
        return config_text(self.config_path) if self.config_path else None

    @contextmanager
    def cache(self) -> Iterator[GalleryCache]:
        """For one request at a time, so that photos take one core and little memory."""
        if not self._working.acquire(timeout=BUSY_SECONDS):
            raise InputError("the console is busy with other photos; try again in a moment")
        try:
            if not self._recogniser or self._recogniser.setup != store().setup():
                self._recogniser = recogniser_of(store())
            yield GalleryCache(store(), self._recogniser)
        finally:
            self._working.release()


def site() -> Site:
    return current_app.extensions["site"]


def store() -> Store:
    """This request's own connection."""
    if "store" not in g:
        g.store = Store(site().folder, patience=10)
    return g.store


def close_store(error: BaseException | None) -> None:
    if opened := g.pop("store", None):
        opened.close()
