"""Setting the clock, on which people's hours and dates depend."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import available_timezones

from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.admin.system.privileged import Privileged
from edge.config import ClockConfig
from edge.errors import FoveagateError
from edge.hardware.clock import Clock, local_now, set_clock, system_zone
from edge.store.audit import Action
from edge.store.store import Store

MAX_LEAP, MAX_DRIFT, CLOSE_ENOUGH = timedelta(days=30), timedelta(minutes=5), timedelta(seconds=5)


def set_time(
    state: Path, actor: Actor, moment: datetime, setter: Callable[[datetime], None] | None = None
) -> None:
    """It takes root, or a `setter` that asks root. An unwritable store does not stop it."""
    require_admin(actor)
    detail = f"from {local_now(moment.tzinfo):%Y-%m-%d %H:%M} to {moment:%Y-%m-%d %H:%M}"
    (setter or set_clock)(moment)
    with suppress(FoveagateError, sqlite3.Error), closing(Store(state, create=False)) as store:
        store.audit.add(actor.name, Action.CLOCK_SET, detail=detail)


def adjust(
    state: Path, actor: Actor, config_path: Path | None, config: ClockConfig, moment: datetime
) -> None:
    """Sets the clock for the console, which must ask root. One that is trusted and right stays."""
    require_admin(actor)
    if abs(moment - local_now()) > CLOSE_ENOUGH or not Clock(config)():
        set_time(state, actor, moment.astimezone(config.zone), Privileged(config_path).set_clock)


def risks(clock: Clock, moment: datetime, is_typed: bool) -> list[str]:
    """Says why a move of the clock should be confirmed. A device's own time has no typing error."""
    now, then = local_now(clock.zone), moment.astimezone(clock.zone)
    ahead = timedelta(seconds=then.timestamp() - now.timestamp())
    move = f"The clock will move from {now:%Y-%m-%d %H:%M} to {then:%Y-%m-%d %H:%M}"
    if leap := leap_warning(ahead) if is_typed or clock() else None:
        return [f"{move}, and {leap}."]
    if abs(ahead) > MAX_DRIFT and clock():
        return [f"{move}, although it was set by {clock.authority()}."]
    return []


def leap_warning(ahead: timedelta) -> str | None:
    if ahead <= MAX_LEAP:
        return None
    return (
        f"that is {ahead.days} days ahead of the clock; a date too late erases old events and the "
        "faces of people whose access has ended"
    )


def zone_change(config: ClockConfig, zone: str | None) -> dict[str, str]:
    """Gives the setting that makes the door go by this zone, unless it does already."""
    is_new = zone in available_timezones() and zone != str(config.zone or system_zone())
    return {"clock.zone": str(zone)} if is_new else {}
