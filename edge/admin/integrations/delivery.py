"""Delivers the event log to each webhook, in order and at least once."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import tzinfo
from pathlib import Path

from edge.admin.reports import feed
from edge.errors import FoveagateError, InputError
from edge.store.integrations import Delivery
from edge.store.store import Store

WATCH_SECONDS = 2.0  # between two looks for a new webhook
POLL_SECONDS = 0.2  # between two looks for new events
FIRST_RETRY_SECONDS, MAX_RETRY_SECONDS = 1.0, 30.0
BATCH = 50
_STORE_FAULTS = FoveagateError, sqlite3.Error, OSError  # the console and the door report these
log = logging.getLogger(__name__)


@contextmanager
def delivering(folder: Path, zone: tzinfo | None) -> Iterator[None]:
    """Each webhook gets a thread, so that a receiver which is down delays no other."""
    stopping = threading.Event()

    def watch() -> None:
        threads: dict[str, threading.Thread] = {}
        while not stopping.is_set():
            threads = {id: thread for id, thread in threads.items() if thread.is_alive()}
            with suppress(*_STORE_FAULTS), closing(Store(folder, create=False)) as store:
                for id in store.webhooks.all().keys() - threads:
                    arguments = folder, id, zone, stopping
                    threads[id] = threading.Thread(target=_deliver, args=arguments, daemon=True)
                    threads[id].start()
            stopping.wait(WATCH_SECONDS)

    threading.Thread(target=watch, name="webhooks", daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


def _deliver(folder: Path, id: str, zone: tzinfo | None, stopping: threading.Event) -> None:
    """Delivers events until the webhook is removed or the store fails.

    The watcher then looks again.
    """
    from edge.admin.integrations import sending  # a door without a webhook needs no HTTP client

    with (
        suppress(*_STORE_FAULTS),
        closing(Store(folder, create=False)) as store,
        sending.client() as client,
    ):
        delivery, delay = store.webhooks.delivery(id), FIRST_RETRY_SECONDS
        while not stopping.is_set() and (webhook := store.webhooks.get(id)):
            store.revision()  # which fails if the store has been replaced
            events = feed.after(store, delivery.cursor, BATCH, zone, webhook.names)
            is_news = has_failed = False
            try:
                for event in events:
                    if event.type in webhook.types:
                        if not store.webhooks.get(id):
                            return
                        message = sending.Message(type=event.type, timestamp=event.time, data=event)
                        sending.send(client, webhook, event.id, message)
                        is_news, delay = True, FIRST_RETRY_SECONDS
                    delivery = Delivery(event.id)
            except InputError as error:
                has_failed = True
                if delivery.problem != str(error):
                    log.warning("the webhook %s is failing: %s", webhook.name, error)
                    since = delivery.failing_since or time.time()
                    is_news, delivery = True, Delivery(delivery.cursor, since, str(error))
            if is_news:  # events of other types are not worth a write to the SD card
                with suppress(sqlite3.OperationalError):  # a full disk must not stop deliveries
                    store.webhooks.set_delivery(id, delivery)
            if has_failed:
                stopping.wait(delay)
                delay = min(2 * delay, MAX_RETRY_SECONDS)
            elif not events:
                stopping.wait(POLL_SECONDS)
