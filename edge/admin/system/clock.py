"""Setting the clock, on which people's hours and dates depend."""

import sqlite3
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.errors import FoveagateError
from edge.hardware.clock import local_now, set_clock
from edge.store.audit import Action
from edge.store.store import Store


def set_time(state: Path, actor: Actor, moment: datetime) -> None:
    """A store that cannot be written must not keep the clock wrong."""
    require_admin(actor)
    detail = f"from {local_now(moment.tzinfo):%Y-%m-%d %H:%M} to {moment:%Y-%m-%d %H:%M}"
    set_clock(moment)
    with suppress(FoveagateError, sqlite3.Error), closing(Store(state, create=False)) as store:
        store.audit.add(actor.name, Action.CLOCK_SET, detail=detail)
