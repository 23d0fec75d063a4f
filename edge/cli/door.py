"""The commands that run the door, unlock it, and set its mode."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edge.cli import env
from edge.cli.options import PATH, either, flag, foveagate, json_option
from edge.errors import DamagedStoreError, FoveagateError, UsageError
from edge.terminal import note, result, say

if TYPE_CHECKING:
    from edge.door.service import Service

SWITCH_SECONDS = 0.001  # for which a busy thread may keep the GIL from the one that checks a PIN


@foveagate.command()
def run() -> None:
    """Guard the door."""
    import logging

    from edge.admin.system.networks import setup_of
    from edge.door.service import Service
    from edge.hardware import sockets
    from edge.hardware.cameras import camera_frames
    from edge.hardware.locks import lock_of
    from edge.hardware.sticks import backup_folder
    from edge.recognition.recogniser import NETWORKS

    config = env.config()
    config.require_inputs()
    folder = env.state()
    # With a lost store the service still runs, for the exit button and to show the fault.
    with suppress(DamagedStoreError), env.store(create=True) as store:
        config.door.require_liveness(setup_of(store) == NETWORKS)
    with sockets.claim(folder) as runtime:
        lock = lock_of(config)
        if config.lock.is_wired:  # a network lock may be back in a moment, so its fault is shown
            lock.check()
        camera = partial(camera_frames, config.camera)
        service = Service(config, folder, camera, lock)
        service.listen(runtime)
        service.back_up(backup_folder(config.backup.folder), env.config_path())
        log = logging.getLogger(__name__)
        log.info("policy %s, %s lock", config.door.policy_text, config.lock.kind)
        run_service(service)


@foveagate.command()
def web() -> None:
    """Serve the screen, the console and the API, and send the webhooks."""
    import signal

    from edge.admin.integrations.delivery import delivering
    from edge.hardware.sockets import asker
    from edge.hardware.systemd import notify
    from edge.web.server import serving
    from edge.web.site import Site

    config = env.config()
    os.nice(19)  # the door comes first
    folder = env.state()
    with suppress(DamagedStoreError), env.store(create=True):
        pass  # the console shows a lost store, and restores it
    lines = asker(folder, "screen"), asker(folder, "admin")
    site = Site(config, env.config_path(), folder, *lines)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        port = stack.enter_context(serving(site, config.web.port, local=True))
        note(f"The screen is at http://127.0.0.1:{port}/ and the console at /admin.")
        if config.web.lan:
            port = stack.enter_context(serving(site, config.web.lan_port, local=False))
            note(f"The console is on the network too: https, port {port}.")
        stack.enter_context(delivering(folder, config.clock.zone))
        notify("READY=1")
        signal.pause()


@foveagate.command()
@flag("--arm", help="Set up the kernel's timer for the lock instead. This takes root.")
def lock(arm: bool) -> None:
    """Set the relay to locked, as after a crash.

    The service runs this by itself.
    """
    from edge.hardware.locks import arm_kernel_timer, lock_of

    config = env.config(only=None if arm else "lock")
    if not arm:
        with closing(lock_of(config)) as relay:
            relay.end_pulse()
    elif config.lock.kind == "kernel":
        arm_kernel_timer(config.door.unlock_seconds)


@foveagate.command()
@click.argument("file", type=PATH)
def region(file: Path) -> None:
    """Save a network camera's whole view as a JPEG, by which to choose its region."""
    from edge.admin.system.region import ruled_picture
    from edge.files import replacing

    env.require_outside(file)
    camera = env.config("camera").camera
    with replacing(file) as output:
        output.write(ruled_picture(camera))
    edges = ", ".join(f"{edge:g}" for edge in camera.region)
    say(f"{file} is ruled in percent, and shows region = [{edges}] in green.")


@foveagate.command()
def pair_reader() -> None:
    """Give an OSDP reader the key of its secure channel.

    Stop the door first, and put the reader in its install mode.
    """
    from edge.admin.site.modes import health

    config = env.config("reader").reader
    if config.kind != "osdp":
        raise UsageError("only an OSDP reader is paired; choose one in the settings")
    if health(env.running_door()):
        raise FoveagateError(
            "the door is using the reader; run `sudo systemctl stop foveagate` first"
        )
    from edge.hardware.readers.osdp import pair_reader

    pair_reader(config)
    say(f"The reader has the key in {config.key_file}.")


@foveagate.command()
def unlock() -> None:
    """Unlock the running door once."""
    from edge.admin.site import modes

    with env.store() as store:
        modes.unlock(store, env.actor(), env.running_door())


@foveagate.command()
@click.argument("minutes", type=float, required=False)
@flag("--end", help="End the hold or, if there is none, the present unlock hours.")
def hold(minutes: float | None, end: bool) -> None:
    """Keep the running door unlocked for a time.

    A hold lasts 24 hours at most. Use it only with a strike that is rated for continuous duty.
    """
    from edge.admin.site import modes

    either("minutes", "end", required=True)
    with env.store() as store:
        if minutes is None:
            modes.release(store, env.actor(), env.running_door())
            if modes.health(env.running_door()).get("unlock_hours") == "begun":
                note("The hold has ended, and the unlock hours go on. Run this again to end them.")
            else:
                note("The door is no longer held open.")
        else:
            modes.hold(store, env.actor(), env.running_door(), minutes * 60)
            note(f"The door stays unlocked for {minutes:g} min.")


@foveagate.command()
@flag("--end", help="End the lockdown.")
def lockdown(end: bool) -> None:
    """Let nobody in at this door. The exit button still works."""
    from edge.admin.site import doors, modes

    with env.store(create=True) as store:
        modes.set_lockdown(store, env.actor(), not end)
        place = doors.place(store)
    note(
        "The lockdown has ended."
        if end
        else "Only the exit button opens the door, until you run `foveagate lockdown --end`."
    )
    if place.name and not place.primary:
        note("That is for this door alone. For every door, use `foveagate doors lockdown --all`.")
    if not modes.health(env.running_door()):  # which also shows up a mistyped --state
        note(f"No door is running with the store in {env.state()}.")


@foveagate.command()
def faces_on() -> None:
    """Turn faces on again, after Home Assistant or the API has turned them off."""
    from edge.admin.site import modes

    with env.store() as store:
        modes.set_faces_off(store, env.actor(), False)
    note("Faces are on.")


@foveagate.command()
@click.argument("hours", required=False)
@flag("--off", help="Have no unlock hours.")
def unlock_hours(hours: str | None, off: bool) -> None:
    """Show or set when the door stays unlocked.

    HOURS is like "Mon-Fri 09:00-17:00". In these hours the door stays unlocked once somebody has
    been let in.
    """
    from edge.admin.site import modes

    either("hours", "off")
    changes = off or hours is not None
    with env.store(create=changes) as store:
        if changes:
            modes.set_unlock_hours(store, env.actor(), env.usable_config(), hours)
        stored = modes.stored(store).unlock_hours
    text = f"Unlock hours: {stored.text}, from when somebody has come in." if stored else None
    say(text or "There are no unlock hours.")
    if stored and not env.clock()():
        note("The clock is not trusted, so the door stays locked; run `foveagate clock set`.")


@foveagate.command()
@json_option
def mode(as_json: bool) -> None:
    """Say whether the door is held open or locked down."""
    from edge.access.modes import Mode
    from edge.admin.site import modes

    with env.store() as store:
        locked_down, hours, faces_off = modes.stored(store)
    health = modes.health(env.running_door())
    held = health.get("mode") in (Mode.HOLD_OPEN, Mode.UNLOCK_HOURS)
    now = Mode.LOCKDOWN if locked_down else Mode(health["mode"]) if held else Mode.NORMAL
    seconds, fire_alarm = health.get("hold_seconds", 0), health.get("fire_alarm", False)
    record = {
        "mode": now,
        "hold_seconds": seconds,
        "unlock_hours": hours.text if hours else None,
        "unlock_hours_now": health.get("unlock_hours"),
        "faces_off": faces_off,
        "fire_alarm": fire_alarm,
        "running": bool(health),
    }
    lines = {
        "The door is in its normal mode.": now is Mode.NORMAL,
        "The door is in lockdown.": now is Mode.LOCKDOWN,
        f"The door is held open for {math.ceil(seconds / 60)} min more.": now is Mode.HOLD_OPEN,
        "The door is unlocked until its unlock hours end.": now is Mode.UNLOCK_HOURS,
        f"Unlock hours: {record['unlock_hours']}.": hours,
        "They are waiting for the first person.": health.get("unlock_hours") == "waiting",
        "They were ended early.": health.get("unlock_hours") == "ended",
        "Faces are turned off; `foveagate faces-on` turns them on again.": faces_off,
        "The fire alarm is active.": fire_alarm,
        "The door's service is not running.": not health,
    }
    result(as_json, record, "\n".join(line for line, shown in lines.items() if shown))


def run_service(service: Service) -> None:
    import signal

    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], lambda *_: service.stop())
    sys.setswitchinterval(SWITCH_SECONDS)
    with _logging_in_background():
        service.run()


@contextmanager
def _logging_in_background() -> Iterator[None]:
    """Writes the log from another thread, so that a stalled reader cannot hold the door open."""
    import logging
    from logging.handlers import QueueHandler, QueueListener
    from queue import Queue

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
