"""`foveagate run`."""

import logging
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from logging.handlers import QueueHandler, QueueListener
from queue import Queue

from edge.cli.context import config_of, config_text_of, state_of, store_of
from edge.door.service import Service
from edge.errors import DamagedStoreError
from edge.hardware import sockets
from edge.hardware.cameras import camera_frames
from edge.hardware.locks import open_lock, require_kernel_timer
from edge.recognition.recogniser import NETWORKS

SWITCH_SECONDS = 0.001  # for which a busy thread may keep the GIL from the one that checks a PIN
log = logging.getLogger(__name__)


def run(arguments: Namespace) -> int:
    config = config_of(arguments)
    config.require_inputs()
    folder = state_of(arguments)
    # With a lost store the service still runs, for the exit button and to show the fault.
    with suppress(DamagedStoreError), store_of(arguments, create=True) as store:
        config.door.require_liveness(store.setup() == NETWORKS)
    with sockets.claim(folder) as runtime:
        if config.lock.kind == "kernel":
            require_kernel_timer(config.door.unlock_seconds)
        camera = partial(camera_frames, config.camera)
        service = Service(config, folder, camera, open_lock(config.lock))
        service.listen(runtime)
        if config.backup.folder:
            service.back_up(config.backup.folder, config_text_of(arguments))
        log.info("policy %s, %s lock", config.door.policy_text, config.lock.kind)
        run_service(service)
    return 0


def run_service(service: Service) -> None:
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], lambda *_: service.stop())
    sys.setswitchinterval(SWITCH_SECONDS)
    with _logging_in_background():
        service.run()


@contextmanager
def _logging_in_background() -> Iterator[None]:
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
