"""The API's routes for groups."""

from typing import Annotated, cast

from pydantic import BaseModel, Field

from edge.access import rules
from edge.access.hours import parse_hours_or_none
from edge.admin.site import groups
from edge.errors import about
from edge.web.api.routes import (
    PEOPLE,
    READING,
    Body,
    HoursText,
    Input,
    Name,
    caller,
    checked,
    route,
    with_slashes,
)
from edge.web.site import store


class GroupPath(Input):
    name: Annotated[Name, checked(lambda name: groups.group_name(with_slashes(name)))]


class GroupChange(Body):
    """A key that is left out stays as it is, and null lifts a limit."""

    hours: HoursText | None = None
    doors: list[Name] | None = Field(default=None, max_length=100, description="Their names.")
    on_holidays: bool = False
    on_closures: bool = False


class Group(BaseModel):
    name: str
    hours: str | None
    doors: list[str] | None = Field(description="It is null for every door.")
    on_holidays: bool
    on_closures: bool


class Groups(BaseModel):
    groups: list[Group]


@route("GET", "/groups", READING)
def list_groups() -> Groups:
    """List the groups."""
    return Groups(groups=list(map(_group, groups.sizes(store()))))


@route("PUT", "/groups/<name>", PEOPLE)
def put_group(path: GroupPath, body: GroupChange) -> Group:
    """Add or change a group."""
    terms = body.model_dump(exclude_unset=True)
    if body.hours:
        terms["hours"] = parse_hours_or_none(body.hours)
    if body.doors is not None:
        with about("doors"):
            terms["doors"] = groups.doors_named(store(), body.doors)
    return _group(groups.save_group(store(), caller(), path.name, cast(groups.GroupTerms, terms)))


@route("DELETE", "/groups/<name>", PEOPLE)
def remove_group(path: GroupPath) -> None:
    """Remove a group that has no members."""
    with about("name"):
        groups.remove_group(store(), caller(), path.name)


def _group(group: rules.Group) -> Group:
    return Group(
        name=group.name,
        hours=group.hours.text if group.hours else None,
        doors=groups.door_names(store(), group),
        on_holidays=group.on_holidays,
        on_closures=group.on_closures,
    )
