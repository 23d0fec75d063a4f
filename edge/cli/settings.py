"""The commands that show and change the settings."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from edge.cli import env
from edge.cli.asking import go_ahead, secret
from edge.cli.options import dry_run_option, foveagate, json_option
from edge.errors import FoveagateError, UsageError
from edge.terminal import note, result, say

if TYPE_CHECKING:
    from edge.admin.settings.plans import Plan

_PAIRS = "KEY VALUE [KEY VALUE]..."


@foveagate.group(invoke_without_command=True)
@json_option
def settings(as_json: bool) -> None:
    """Show or change the settings."""
    if click.get_current_context().invoked_subcommand:
        return
    from edge.admin.settings import plans
    from edge.config.keys import KEYS, as_typed

    config = plans.present(env.actor(), env.config_path())
    for name, key in KEYS.items():
        value = key.value(config)
        if key.applies_to(config):
            record = {"key": name, "value": value, "default": key.default, "label": key.about.label}
            result(as_json, record, f"{name:26} {' '.join(as_typed(value).split()) or '(not set)'}")


@settings.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True, metavar=_PAIRS)
@dry_run_option
def change(words: tuple[str, ...], dry_run: bool) -> None:
    """Change settings, and restart the door with them.

    If the door cannot start with a change, the change is taken back. Give keys that go together in
    one command. Separate the items of a list with commas, and give "" to unset a key. For a key
    that ends in _file, give a file whose contents are copied, or give - to type the password.

    \b
    For example:
      foveagate settings set door.policy face+pin,card reader.kind wiegand
    """
    plan = _plan(words)
    for each in plan.differences:
        say(f"{each.text}{' (this can weaken the door)' * each.weakens}")
    if not plan.differences:
        say("Nothing changes.")
    elif not dry_run:
        if plan.weakens:
            go_ahead("Go ahead?")
        apply(plan)


@settings.command()
@click.argument("words", nargs=-1, metavar=f"[{_PAIRS}]")
def test_broker(words: tuple[str, ...]) -> None:
    """Log in to the MQTT broker, with the saved settings or with these changes to them."""
    from edge.admin.settings.broker_trial import try_broker

    say(try_broker(env.actor(), _plan(words)))


def apply(plan: Plan) -> None:
    """Whoever may run this can edit the file too, so no admin's password is asked for."""
    from edge.admin.settings import changing
    from edge.admin.system.privileged import State

    with env.store(create=True) as store:
        outcome = changing.apply(store, env.actor(), plan, confirmed=True)
        outcome = changing.await_outcome(store, env.actor(), plan.path, outcome)
    if outcome.state in (State.TAKEN_BACK, State.APPLYING):
        raise FoveagateError(changing.outcome_in_words(outcome))
    note(changing.outcome_in_words(outcome))


def _plan(words: tuple[str, ...]) -> Plan:
    from edge.admin.settings import plans
    from edge.config import read_password
    from edge.config.keys import key_named

    if len(words) % 2:
        raise UsageError('give a value after each key, or "" to unset it')
    typed = dict(zip(words[::2], words[1::2], strict=True))
    for name, value in typed.items():
        if (about := key_named(name).about).file and value:
            if value == "-" and about.secret:
                typed[name] = secret(about.label.lower(), new=False)
            elif Path(value).is_file():
                typed[name] = read_password(Path(value))
            else:  # the value is not repeated, since it may be the password itself
                raise UsageError(
                    f"{name}: give a file that exists{', or - to type it' * about.secret}"
                )
    return plans.plan(env.actor(), env.config_path(), plans.Request(typed))
