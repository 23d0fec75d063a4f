"""The commands that own the lock."""

import logging
import signal
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from logging.handlers import QueueHandler, QueueListener
from queue import Queue

from edge.access.policy import require_usable
from edge.cli.context import config_of, store_of
from edge.cli.output import progress
from edge.config import Config
from edge.hardware.cameras import camera_frames
from edge.hardware.locks import open_lock
from edge.kiosk import Kiosk
from edge.recognition.enrolment import outdated, rebuild
from edge.recognition.recogniser import Recogniser
from edge.recognition.roster import Roster
from edge.service import Service
from edge.store.people import Store

log = logging.getLogger(__name__)


def run(arguments: Namespace) -> int:
    config = config_of(arguments)
    require_usable(config.door.policy)
    with store_of(arguments, create=True) as store:
        guard(config, store, Recogniser())
    return 0


def lock(arguments: Namespace) -> int:
    open_lock(config_of(arguments).lock).close()
    return 0


def guard(config: Config, store: Store, recogniser: Recogniser) -> None:
    relay = open_lock(config.lock)  # first, since a crash may have left it on
    rebuild(store, recogniser, progress(outdated(store, recogniser), "people"))
    kiosk = Kiosk(config.door, recogniser, Roster(store, recogniser))
    service = Service(camera_frames(config.camera), kiosk, relay, config.door.unlock_seconds)
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], lambda *_: service.stop())
    log.info(
        "policy %s, %s lock, %d enrolled", config.door.policy, config.lock.kind, len(store.people())
    )
    with _logging_aside():
        service.run()


@contextmanager
def _logging_aside() -> Iterator[None]:
    """Writes the log from another thread, so that a stalled reader cannot hold the door open."""
    root = logging.getLogger()
    handlers = root.handlers
    records: Queue[logging.LogRecord] = Queue()
    listener = QueueListener(records, *handlers)
    root.handlers = [QueueHandler(records)]
    listener.start()
    try:
        yield
    finally:
        listener.stop()
        root.handlers = handlers
