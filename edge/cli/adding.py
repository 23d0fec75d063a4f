"""The commands that add people, from photos, a camera, a list or a gallery."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Unpack

import click

from edge.cli import env
from edge.cli.options import (
    PATH,
    TypedLayout,
    TypedTerms,
    answer_option,
    dry_run_option,
    either,
    flag,
    foveagate,
    json_option,
    namesake_option,
    same_person_option,
    terms_options,
    together,
)
from edge.errors import UsageError

twin_option = flag("--twin", help="Allow a face that another person has. Both then need PINs.")
_repeated = partial(click.option, multiple=True)
layout_options = together(
    click.option("--sheet", metavar="NAME", help="The sheet that holds the members."),
    _repeated(
        "--column",
        "columns",
        metavar="MEANING=HEADING",
        help='Say what a column means, such as until="Paid to". A meaning is one of the columns of '
        "a members' list, first_name, last_name, or inactive if yes keeps somebody out.",
    ),
    _repeated("--ignore-column", "ignored", metavar="HEADING", help="Do not read that column."),
    _repeated(
        "--value",
        "values",
        type=(str, str, click.Choice(["yes", "no"])),
        metavar="HEADING WORD yes|no",
        help="Whether that word lets somebody in, consents or allows.",
    ),
    _repeated(
        "--notation",
        "notations",
        nargs=2,
        metavar="HEADING NOTATION",
        help="How that column's cards are written.",
    ),
    click.option(
        "--date-order",
        type=click.Choice(["day-first", "month-first"]),
        help="How to read 03/04/2027.",
    ),
    click.option(
        "--hidden-rows", type=click.Choice(["read", "skip"]), help="What to do with hidden rows."
    ),
    click.option("--encoding", metavar="NAME", help="The encoding of a CSV file, such as cp1250."),
)
_LISTS = {".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods"}
_WORKBOOK = "xl/workbook.xml"


@foveagate.command()
@click.argument("name", required=False)
@click.argument("photos", type=PATH, nargs=-1, metavar="[PHOTO]...")
@flag("--camera", help="Take five poses at the door's own camera.")
@terms_options
@flag("--new", help="Refuse a name that is enrolled already.")
@namesake_option
@twin_option
@same_person_option
@click.option("--pin/--no-pin", default=None, help="Make a PIN for whoever has none.")
@click.option("--consent", metavar="DATE|today", help="The day on which they agreed.")
def enrol(
    name: str | None,
    photos: tuple[Path, ...],
    camera: bool,
    new: bool,
    namesake: bool,
    twin: bool,
    same_person: bool,
    pin: bool | None,
    **typed: Unpack[TypedTerms],
) -> int:
    """Add a person, or more of their faces.

    Without a NAME, --from is a folder with one sub-folder for each person, under their name.

    Enrol a face only if its owner agrees. Their consent is recorded with today's date, unless they
    have one already.

    On a terminal, whoever has no PIN is given one if the door asks for PINs. In a script, add --pin
    or run `pin --missing` afterwards.
    """
    from edge.cli import enrol

    people = enrol.photos_of(name, photos, camera, typed["start"])
    if name is None and namesake:
        raise UsageError("--namesake goes with a NAME")
    if name is None:
        typed["start"] = None  # it was the folder
    options = enrol.options_of(
        twin,
        same_person,
        pin,
        terms=env.terms(typed),
        new=new,
        namesake=namesake,
        bulk=name is None,
    )
    return enrol.enrol_people(name, people, options)


foveagate.add_command(enrol, "enroll")


@foveagate.command("import")
@click.argument("file", type=PATH)
@click.option("--photos", type=PATH, metavar="DIR", help="The members' photos, by name or by id.")
@flag("--consented", help="Everybody in the photos has agreed, if the list has no column consent.")
@flag("--lapse-missing", "--suspend-missing", help="Let members lapse if the list lacks them.")
@flag("--force", help="Go on, although over ten people and a third of the members would lapse.")
@flag("--invite", help="Then invite the members who have no face or PIN to enrol at the door.")
@layout_options
@json_option
@answer_option
@dry_run_option
@twin_option
@same_person_option
def import_(
    file: Path,
    photos: Path | None,
    consented: bool,
    lapse_missing: bool,
    force: bool,
    invite: bool,
    as_json: bool,
    answers: dict[str, str],
    dry_run: bool,
    twin: bool,
    same_person: bool,
    **layout: Unpack[TypedLayout],
) -> int:
    """Take in a members' list (CSV or .xlsx), or a gallery.

    A gallery is a file of people that `python -m tools.build_gallery DIR FILE` has prepared on a
    faster computer. Somebody who is enrolled already gains its new faces. A damaged file changes
    nothing.

    On a terminal, the door asks about whatever a list leaves open. In a script it stops, and names
    the option that answers. It remembers the answers for later lists, except the one on hidden
    rows.
    """
    if not _is_gallery(file):
        from edge.admin.enrolment.batch import Options
        from edge.cli.invitations import invite_members
        from edge.cli.members import Wishes, import_list

        either("invite", "as_json")  # a script follows the import with `invite --missing --json`
        wishes = Wishes(photos, consented, answers, lapse_missing, force, dry_run, as_json)
        status = import_list(file, layout, wishes, Options(twin=twin, same_person=same_person))
        if invite and not dry_run:
            invite_members()
        return status
    if any([photos, consented, lapse_missing, answers, force, invite, as_json, *layout.values()]):
        raise UsageError(
            "a gallery takes --dry-run, --twin and --same-person; the other options go only with "
            "a members' list"
        )
    from edge.cli.enrol import import_gallery, options_of

    return import_gallery(file, dry_run, options_of(twin, same_person, None, bulk=True))


def _is_gallery(path: Path) -> bool:
    """A damaged gallery counts too, so that the message speaks of a gallery."""
    import zipfile

    if not path.is_file():  # such as a pipe, which can be read only once
        return False
    with suppress(zipfile.BadZipFile, ValueError, RuntimeError), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        return "gallery.json" in names or not (_WORKBOOK in names or path.suffix.lower() in _LISTS)
    with path.open("rb") as file:
        return path.suffix.lower() not in _LISTS and file.read(4) == b"PK\3\4"
