"""`foveagate unlock`, `hold`, `lockdown`, `unlock-hours` and `mode`."""

import math
from argparse import Namespace

from edge.access.modes import Mode
from edge.admin import modes
from edge.cli.context import actor, clock_of, running_door, state_of, store_of, usable_config
from edge.terminal import note, result, say


def unlock(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        modes.unlock(store, actor(), running_door(arguments))
    return 0


def hold(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        if arguments.end:
            modes.release(store, actor(), running_door(arguments))
            note("The door is no longer held open.")
        else:
            modes.hold(store, actor(), running_door(arguments), arguments.minutes * 60)
            note(f"The door stays unlocked for {arguments.minutes:g} min.")
    return 0


def lockdown(arguments: Namespace) -> int:
    with store_of(arguments, create=True) as store:
        modes.set_lockdown(store, actor(), not arguments.end)
    note(
        "The lockdown has ended."
        if arguments.end
        else "Only the exit button opens the door, until you run `foveagate lockdown --end`."
    )
    if not modes.health(running_door(arguments)):  # which also shows up a mistyped --state
        note(f"No door is running with the store in {state_of(arguments)}.")
    return 0


def unlock_hours(arguments: Namespace) -> int:
    changes = arguments.off or arguments.hours is not None
    with store_of(arguments, create=changes) as store:
        if changes:
            modes.set_unlock_hours(store, actor(), usable_config(arguments), arguments.hours)
        hours = modes.unlock_hours(store)
    text = f"Unlock hours: {hours.text}, from when somebody has come in." if hours else None
    say(text or "There are no unlock hours.")
    if hours and not clock_of(arguments)():
        note("The clock is not trusted, so the door stays locked; run `foveagate clock set`.")
    return 0


def mode(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        locked_down, hours = modes.is_locked_down(store), modes.unlock_hours(store)
    health = modes.health(running_door(arguments))
    held = health.get("mode") in (Mode.HOLD_OPEN, Mode.UNLOCK_HOURS)
    now = Mode.LOCKDOWN if locked_down else Mode(health["mode"]) if held else Mode.NORMAL
    seconds, fire_alarm = health.get("hold_seconds", 0), health.get("fire_alarm", False)
    record = {
        "mode": now,
        "hold_seconds": seconds,
        "unlock_hours": hours.text if hours else None,
        "fire_alarm": fire_alarm,
        "running": bool(health),
    }
    lines = {
        "The door is in its normal mode.": now is Mode.NORMAL,
        "The door is in lockdown.": now is Mode.LOCKDOWN,
        f"The door is held open for {math.ceil(seconds / 60)} min more.": now is Mode.HOLD_OPEN,
        "The door is unlocked until its unlock hours end.": now is Mode.UNLOCK_HOURS,
        f"Unlock hours: {record['unlock_hours']}.": hours,
        "The fire alarm is active.": fire_alarm,
        "The door's service is not running.": not health,
    }
    result(arguments.json, record, "\n".join(line for line, shown in lines.items() if shown))
    return 0
