"""The commands for Home Assistant and for several doors."""

import click

from edge.cli import env
from edge.cli.options import either, flag, foveagate, json_option
from edge.errors import FoveagateError, NotInstalledError
from edge.terminal import note, result, say


@foveagate.command()
def bridge() -> None:
    """Connect this door to Home Assistant and to other doors."""
    import signal
    import threading

    from edge.bridge.service import serve
    from edge.hardware.sockets import asker

    config, stopping = env.config(), threading.Event()
    with env.store() as store:
        folder = store.folder
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    serve(config, folder, asker(folder, "bridge"), stopping.is_set)


@foveagate.group(invoke_without_command=True)
@json_option
def doors(as_json: bool) -> None:
    """Show or manage the doors that share a list."""
    if click.get_current_context().invoked_subcommand:
        return
    from edge.admin.site import doors as admin

    zone = env.config("clock").clock.zone
    with env.store() as store:
        views = admin.overview(store, env.running_door(), zone)
        problem, primary = admin.bridge_status(store).problem, admin.place(store).primary
        expelled = admin.expelled(store)
    if not views:
        note("This door is on its own. `foveagate doors invite NAME` lets another follow it.")
    elif problem:
        note(f"Warning: {problem}.")
    for view in views:
        health, since = view.health, view.cut_off_since
        record = {
            "name": view.name,
            "role": view.role,
            "up_to_date": view.up_to_date,
            "cut_off_since": since and since.isoformat(timespec="seconds"),
            "lock": health and health.lock,
            "mode": health and health.mode,
            "problems": view.problems,
            "waiting": view.waiting,
            "version": view.version,
        }
        facts = [*([f"follows {primary}"] if primary else []), *view.facts, *view.problems]
        result(as_json, record, f"{view.name}: {'; '.join(facts)}")
    if expelled:
        note(f"Expelled: {', '.join(expelled)}.")


@doors.command()
@click.argument("name")
def invite(name: str) -> None:
    """Make a one-time code with which a door can join."""
    from edge.admin.site import pairing

    config = env.config("mqtt").mqtt
    with env.store(create=True) as store:
        command = pairing.invite(store, env.actor(), config, name)
    _start_bridge()
    note("Within an hour, run this at the other door. It works once.")
    say(command)


@doors.command()
@click.argument("code")
@click.option("--primary", metavar="HOST", help="The primary's address, if it runs the broker.")
@flag("--replace", help="Erase the people who are enrolled here.")
def join(code: str, primary: str | None, replace: bool) -> None:
    """Follow the door that made this code."""
    from edge.admin.site import pairing
    from edge.bridge.joining import ask_to_join
    from edge.formats.site_keys import Code

    config, parsed = env.config("mqtt").mqtt, Code.parse(code)
    with env.store(create=True) as store:
        pairing.require_free_to_join(store, replace)
        member = ask_to_join(config, parsed, primary)
        pairing.join(store, env.actor(), member.model_dump(mode="json"))
    _start_bridge()
    say(f"This door is now {member.name}, and follows {member.primary}.")


@doors.command()
def leave() -> None:
    """Stop following, and keep the present list.

    Expel this door at the primary too.
    """
    from edge.admin.site import pairing

    with env.store() as store:
        pairing.leave(store, env.actor())
    say("This door is on its own again, with the list that it had. Expel it at the primary too.")


@doors.command()
@click.argument("name")
def expel(name: str) -> None:
    """Shut a door out for good."""
    from edge.admin.site import pairing

    with env.store() as store:
        pairing.expel(store, env.actor(), name)
    say(f"{name} is expelled. {pairing.AFTER_EXPELLING}")


@doors.command()
@click.argument("name")
def unlock(name: str) -> None:
    """Unlock a follower.

    If it does not answer within a few seconds, it stays locked.
    """
    from edge.admin.site import orders

    with env.store() as store:
        say(orders.unlock(store, env.actor(), name, env.running_door()))


@doors.command()
@click.argument("name", required=False)
@flag("--all", "every_door", help="Do so at every door, including this one.")
@flag("--end", help="End the lockdown.")
def lockdown(name: str | None, every_door: bool, end: bool) -> int:
    """Lock down one door of the site, or all of them.

    A door that is cut off does so when it is back.
    """
    from edge.admin.site import orders

    either("name", "every_door", required=True)
    with env.store() as store:
        text, is_done = orders.set_lockdown(store, env.actor(), name, not end)
    (say if is_done else note)(text)
    return int(not is_done)


def _start_bridge() -> None:
    """A failure here must not hide what has been done, such as a code that is shown once."""
    from edge.admin.system.privileged import Privileged

    try:
        Privileged(env.config_path()).start_bridge()
    except NotInstalledError:
        note("Keep `foveagate bridge` running here.")
    except FoveagateError as error:
        note(f"The bridge did not start: {error}")
