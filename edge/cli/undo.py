"""The command that takes a change back."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from edge.cli import env
from edge.cli.asking import go_ahead
from edge.cli.options import dry_run_option, either, flag, foveagate, json_option
from edge.terminal import note, result, say

if TYPE_CHECKING:
    from edge.admin.previews import Preview


@foveagate.command()
@click.argument("id", type=click.IntRange(1, 1 << 62), required=False)
@flag("--list", "list_them", help="List the changes that can be undone, oldest first.")
@dry_run_option
@json_option
def undo(id: int | None, list_them: bool, dry_run: bool, as_json: bool) -> None:
    """Take back a change of the last 30 days."""
    from edge.admin import undo as undoing
    from edge.admin.reports.audit import as_line
    from edge.admin.reports.event_log import audit_record

    either("id", "list_them", required=True)
    either("id", "as_json")
    zone = env.usable_config().clock.zone
    with env.store() as store:
        if id is None:
            for entry in (found := undoing.changes(store, env.actor())):
                record = {"id": entry.change, **audit_record(entry, zone)}
                result(as_json, record, f"{entry.change:4}  {as_line(entry, zone)}")
            if not found:
                note("There is nothing to undo.")
            return
        plan = undoing.plan(store, env.actor(), id)
        say("\n".join([as_line(plan.change, zone), *lines_of(plan.preview), *plan.left]))
        if not dry_run:
            go_ahead("Undo this?")
            say("\n".join([*undoing.undo(store, env.actor(), plan), "It is undone."]))


def lines_of(preview: Preview) -> list[str]:
    return [*map(" ".join, preview.people), *preview.others]


def tell_how_to_undo(change: int | None) -> None:
    if change:
        note(f"To undo this: foveagate undo {change}")
