"""The worker that learns faces and mends templates, outside the door's loop."""

import logging
import queue
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date, datetime
from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from edge.access.observation import CropMaker
from edge.access.person import Person
from edge.config import Config
from edge.errors import FoveagateError
from edge.recognition.cache import GalleryCache
from edge.recognition.recogniser import Recogniser
from edge.recognition.workers import keep_to_one_core
from edge.store.store import Store
from edge.training.learning import hours_until, learn
from edge.training.setups import gallery_cache, outdated, retrain

MAX_WAITING = 4  # visits, each of which holds a frame
MEND_SECONDS, CHECK_SECONDS = 60, 24 * 3600  # to look for missing templates, and damaged ones

log = logging.getLogger(__name__)


class _Visit(NamedTuple):
    person: Person
    view: CropMaker
    proof: str
    day: date | None
    time: float  # monotonic


class Learner:
    """It times visits by how long it has run, which no wrong or changed clock can lengthen."""

    def __init__(self, folder: Path, recogniser: Recogniser, config: Config) -> None:
        self._folder, self._recogniser, self._door = folder, recogniser, config.door
        self._visits: queue.Queue[_Visit] = queue.Queue(MAX_WAITING)
        self._started, self._learned_at = time.monotonic(), dict[str, float]()

    def offer(self, person: Person, view: CropMaker, proof: str, day: date | None) -> None:
        """Offers a live face that has just been let in, and never waits.

        `proof` is the hash of the PIN or the card that let it in.
        """
        if self._door.learn:
            with suppress(queue.Full):
                self._visits.put_nowait(_Visit(person, view, proof, day, time.monotonic()))

    def drain(self, recorded: datetime | None = None) -> int:
        """Learns from what has been offered, on this thread, and says how many faces it kept.

        No door was running for a recording, so it is timed by when it was `recorded`.
        """
        with self._opened() as (store, gallery):
            waiting = range(self._visits.qsize())
            return sum(self._learn(store, gallery(), self._visits.get(), recorded) for _ in waiting)

    def run(self, stop: threading.Event) -> None:
        keep_to_one_core()
        mend_at = check_at = time.monotonic() + MEND_SECONDS
        with self._opened() as (store, gallery):
            while not stop.is_set():
                try:
                    with suppress(queue.Empty):
                        visit = self._visits.get(timeout=0.2)
                        self._learn(store, gallery(), visit)
                    if (now := time.monotonic()) >= mend_at:
                        check, mend_at = now >= check_at, now + MEND_SECONDS
                        check_at = now + CHECK_SECONDS if check else check_at
                        self._mend(store, check, stop)
                except (FoveagateError, sqlite3.Error, OSError) as error:  # the door works without
                    log.warning("learning failed: %s", error)

    @contextmanager
    def _opened(self) -> Iterator[tuple[Store, Callable[[], GalleryCache]]]:
        """The gallery is loaded when it is first needed."""
        with closing(Store(self._folder, create=False)) as store:
            yield store, cache(partial(gallery_cache, store, self._recogniser))

    def _learn(
        self, store: Store, gallery: GalleryCache, visit: _Visit, recorded: datetime | None = None
    ) -> bool:
        person, view, proof, day, now = visit
        if not (crop := view()):
            return False
        security = self._door.security
        hours = (now - self._learned_at.get(person.token, self._started)) / 3600
        if recorded:
            hours = hours_until(recorded, store.faces.learned(person.token))
        if kept := learn(store, gallery.gallery(), security, person, crop, proof, day, hours):
            self._learned_at[person.token] = now
            log.info("learned a face of number %d", person.number)
        return kept

    def _mend(self, store: Store, damaged_too: bool, stop: threading.Event) -> None:
        if store.setup() == self._recogniser.setup:
            people = outdated(store, self._recogniser, damaged_too)
            retrain(store, self._recogniser, takewhile(lambda _: not stop.is_set(), people))
