"""The commands for groups, holidays and closure dates."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from edge.cli import env
from edge.cli.options import flag, foveagate, json_option
from edge.errors import UsageError
from edge.terminal import count, note, result, say

if TYPE_CHECKING:
    from edge.access import rules
    from edge.store.store import Store


@foveagate.command()
@json_option
def groups(as_json: bool) -> None:
    """List the groups."""
    from edge.admin.site.groups import sizes

    with env.store() as store:
        for each, members in sizes(store).items():
            _show(store, each, members, as_json)


@foveagate.command()
@click.argument("name")
@click.option("--hours", help='Its hours, such as "Mon-Fri 08:00-18:00", or always.')
@click.option(
    "--holidays/--no-holidays", default=None, help="Its members may enter on public holidays."
)
@click.option(
    "--closures/--no-closures", default=None, help="Its members may enter on closure dates."
)
@click.option(
    "--door",
    "doors",
    multiple=True,
    metavar="NAME",
    help="A door that its members may use, or all. Repeat it for several.",
)
@click.option("--rename", metavar="NEW", help="Give it another name.")
@flag("--remove", help="Remove it, once it has no members.")
@json_option
def group(
    name: str,
    hours: str | None,
    holidays: bool | None,
    closures: bool | None,
    doors: tuple[str, ...],
    rename: str | None,
    remove: bool,
    as_json: bool,
) -> None:
    """Make, change or remove a group."""
    from edge.access.hours import parse_hours_or_none
    from edge.admin.site import groups

    with env.store(create=not remove) as store:
        if remove:
            groups.remove_group(store, env.actor(), name)
            say(f"The group {name} is removed.")
            return
        terms = groups.GroupTerms()
        if rename is not None:
            terms["name"] = rename
        if hours is not None:
            terms["hours"] = parse_hours_or_none(hours)
        if doors:
            terms["doors"] = groups.doors_named(store, list(doors))
        if holidays is not None:
            terms["on_holidays"] = holidays
        if closures is not None:
            terms["on_closures"] = closures
        known = {each.token: members for each, members in groups.sizes(store).items()}
        saved = groups.save_group(store, env.actor(), name, terms)
        _show(store, saved, known.get(saved.token, 0), as_json)
    if saved.token not in known:  # or a slip in the name would look like a change to a group
        note("This is a new group.")


class _TakesRanges(click.Command):
    """Click gives an option a fixed number of words, so the days after one become its lines."""

    def parse_args(self, context: click.Context, words: list[str]) -> list[str]:
        joined: list[str] = []
        for word in words:
            if joined[-2:-1] in (["--close"], ["--reopen"]) and not word.startswith("-"):
                joined[-1] += f"\n{word}"
            else:
                joined.append(word)
        return super().parse_args(context, joined)


@foveagate.command(cls=_TakesRanges)
@click.option("--country", help="A code such as DE, or none.")
@click.option("--region", help="A state or province such as BY, or none.")
@click.option("--close", metavar="DATE [LAST]", help="Close on one day, or from it to the last.")
@click.option("--reopen", metavar="DATE [LAST]", help="Open on those days after all.")
@json_option
def holidays(
    country: str | None, region: str | None, close: str | None, reopen: str | None, as_json: bool
) -> None:
    """Show or set holidays and closure dates."""
    from edge.access.rules import parse_day
    from edge.admin.site import groups

    closed = [parse_day(day) for day in close.split("\n")] if close is not None else []
    reopened = [parse_day(day) for day in reopen.split("\n")] if reopen is not None else []
    if max(len(closed), len(reopened)) > 2:
        raise UsageError("--close and --reopen take one day, or a first and a last")
    moved = country or region
    with env.store(create=bool(moved or closed)) as store:
        if moved:
            country = country or groups.overview(store, env.actor()).calendar.country
            groups.set_country(store, env.actor(), country, region)
        if closed:
            groups.close(store, env.actor(), closed[0], closed[-1])
        if reopened:
            groups.reopen(store, env.actor(), reopened[0], reopened[-1])
        calendar = groups.overview(store, env.actor()).calendar
    coming = groups.coming_holidays(calendar, env.today())
    lines = [f"{day}  {name}" for day, name in coming.items()] or ["No public holidays are set."]
    lines += [f"Closed {closure}." for closure in calendar.closures]
    lines += ["These days keep out the members of groups, unless their group may enter on them."]
    record = calendar.to_json() | {"holidays": {str(day): name for day, name in coming.items()}}
    result(as_json, record, "\n".join(lines))


def _show(store: Store, group: rules.Group, members: int, as_json: bool) -> None:
    from edge.admin.site import groups

    record = {
        "name": group.name,
        "members": members,
        "hours": group.hours and group.hours.text,
        "holidays": group.on_holidays,
        "closures": group.on_closures,
        "doors": groups.door_names(store, group),
    }
    size = count(members, "member", "members")
    result(as_json, record, f"{group.name} ({size}): {groups.group_in_words(store, group)}")
