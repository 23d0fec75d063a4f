"""The commands that check the door, and set its networks, clock and logins."""

from functools import partial
from pathlib import Path

import click

from edge.cli import env
from edge.cli.asking import secret
from edge.cli.options import PATH, either, flag, foveagate, json_option
from edge.errors import DamagedStoreError, UsageError
from edge.terminal import count, note, progress, result, say


@foveagate.command()
@flag("--offline", help="Leave out the hardware and the clock.")
@flag("--spoof", help="Try a print and a phone video at the door's camera instead.")
@click.option(
    "--try",
    "part",
    type=click.Choice(["camera", "keypad"]),
    help="Try this part of the running door instead, while you stand at it.",
)
@json_option
def doctor(offline: bool, spoof: bool, part: str | None, as_json: bool) -> int:
    """Check each part, and say what to do about a fault.

    It also times a drawn person's visit on this computer.
    """
    from edge.admin.system.checkup import checkup
    from edge.cli.spoof import spoof_check
    from edge.demo.drawing import draw_person
    from edge.door.timing import time_visit

    if part:
        return _try(part, as_json)
    if spoof:
        return spoof_check(as_json)
    config, status = env.config(), 0
    timer = partial(time_visit, [draw_person(1, shot) for shot in range(6)])
    with env.handed_back() as state:
        for finding in checkup(state, config, timer, offline):
            result(as_json, finding._asdict(), finding.line)
            status |= not finding.ok
    return status


@foveagate.command()
@click.option("--tick", multiple=True, metavar="ITEM", help="Tick this item off, in your name.")
@click.option("--untick", multiple=True, metavar="ITEM", help="Take its tick away.")
@json_option
def checklist(tick: tuple[str, ...], untick: tuple[str, ...], as_json: bool) -> None:
    """Show the commissioning checklist, with who ticked each item and when."""
    from edge.admin.commissioning import checklist as admin

    config = env.config()
    with env.store(create=bool(tick)) as store:
        if wanted := dict.fromkeys(tick, True) | dict.fromkeys(untick, False):
            admin.tick(store, env.actor(), config, wanted)
        for item in admin.items(store, env.actor(), config):
            when = item.time and item.time.isoformat(timespec="seconds")
            ticked = f" ({item.by}, {item.time:%Y-%m-%d %H:%M})" if item.by else ""
            line = f"[{'x' if item.by else ' '}] {item.key}: {item.text}{ticked}"
            result(as_json, item._asdict() | {"time": when}, line)


def _try(part: str, as_json: bool) -> int:
    import time

    from edge.admin.commissioning import trials
    from edge.training.setups import recogniser_of

    door = env.running_door()
    if part == "camera":
        note("Stand where a visitor would, and look at the camera.")
        with env.store() as store:
            tried = trials.try_camera(env.actor(), door, env.config(), recogniser_of(store))
    else:
        trials.start_keypad(env.actor(), door)
        said = None
        while (tried := trials.keypad_so_far(door)).passed is None:
            if said != (said := tried.text):
                note(said)
            time.sleep(0.5)
    turn = f" Set camera.rotation to {tried.rotation}." * (tried.rotation is not None)
    result(
        as_json, {"part": part, "ok": tried.passed, "text": tried.text + turn}, tried.text + turn
    )
    return int(not tried.passed)


@foveagate.command()
@click.argument("file", type=PATH)
def support(file: Path) -> None:
    """Write a ZIP file of the logs, Health and the settings, with no secret, name or face."""
    from edge.admin.system.support import download
    from edge.files import replacing

    env.require_outside(file)
    if file.exists():
        raise UsageError(f"{file} exists already; choose another name")
    with env.handed_back() as state, replacing(file) as output:
        output.write(download(state, env.actor(), env.config_path(), env.running_door()))
    file.chmod(0o644)  # or whoever used sudo could not send it
    say(f"{file}: written")


@foveagate.group()
def models() -> None:
    """Install the networks that verify a live face."""


@models.command()
@click.option(
    "--from",
    "folder",
    type=PATH,
    metavar="DIR",
    help="Take the makers' files from this folder, and download nothing.",
)
def install(folder: Path | None) -> None:
    """Fetch, check and convert the networks, and rebuild the templates.

    If it is cut off, the old set-up stays.
    """
    from edge.admin.system.networks import install_networks

    with env.store(create=True) as store:
        rebuilt, doubts = install_networks(
            store, env.actor(), folder, partial(progress, noun="people")
        )
    for doubt in doubts:
        note(f"{doubt}; consider removing them and enrolling them again")
    say(f"{store.folder} uses the networks; {count(rebuilt, 'person', 'people')} rebuilt")
    say("A door that ran before the switch needs a restart, which systemd does by itself.")


@foveagate.group(invoke_without_command=True)
def clock() -> None:
    """Show or set the time."""
    if not click.get_current_context().invoked_subcommand:
        _show_clock()


@clock.command("set")
@click.argument("time", nargs=-1, required=True)
@flag("--sure", help="Accept a time that is over 30 days ahead.")
def set_clock(time: tuple[str, ...], sure: bool) -> None:
    """Set the time, such as "2027-03-31 18:00". This takes root."""
    from edge.admin.system import clock
    from edge.hardware.clock import local_now, parse_moment

    zone = env.config("clock").clock.zone
    moment = parse_moment(" ".join(time), zone)
    if (leap := clock.leap_warning(moment - local_now(zone))) and not sure:
        raise UsageError(f"{leap}; if it is right, add --sure")
    with env.handed_back() as state:
        clock.set_time(state, env.actor(), moment)
    _show_clock()


def _show_clock() -> None:
    from edge.admin.system import diagnostics

    say(diagnostics.of_clock(env.config("clock")).text)


@foveagate.command()
@click.argument("name", required=False)
@flag("--remove", help="Take their login away.")
@flag(
    "--code",
    help="Show a code that adds an admin in the browser, once and within an hour. With NAME, "
    "it ends their password and lets them set a new one.",
)
@click.option(
    "--role", type=click.Choice(["admin", "operator"]), help="An operator may only look and unlock."
)
def admin(name: str | None, remove: bool, code: bool, role: str | None) -> None:
    """Set a password for the console, or list the admins."""
    from edge.admin.system import logins
    from edge.store.admins import Role

    either("remove", "code", "role")
    if not name and (remove or role):
        raise UsageError("--remove and --role need the admin's NAME")
    if code:
        say(_code(name))
        return
    with env.store(create=bool(name)) as store:
        if not name:
            admins = logins.admins(store, env.actor())
            names = [each.name + f" ({each.role})" * (each.role != Role.ADMIN) for each in admins]
            say("\n".join(names) or "There is no admin yet.")
        elif remove:
            logins.remove(store, env.actor(), name, last=True)
            say(f"{name}: no longer an admin")
        elif role and logins.admin_named(store, name):
            say(f"{name}: now an {logins.set_role(store, env.actor(), name, Role(role)).role}")
        else:
            password = secret("password", new=True)
            logins.set_password(store, env.actor(), name, password, Role(role) if role else None)
            say(f"{name}: password set")


def _code(name: str | None) -> str:
    from edge.admin.system import logins

    try:
        with env.store(create=True) as store:
            code = logins.new_code(store, env.actor(), name)
    except DamagedStoreError:
        with env.handed_back() as folder:
            code = logins.write_code(folder, name)
        return (
            f"{code}: the store is damaged; enter it at /admin within an hour, to restore a backup"
        )
    ended = "; any earlier password of that name no longer works" if name else ""
    return f"{code}: enter it at /admin/setup within an hour{ended}"
