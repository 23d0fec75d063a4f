"""The commands about people and their access."""

from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path

from edge.cli.parser.arguments import Command, between, flag, named, with_json


def add_commands(command: Command) -> None:
    _add_enrolment(command)
    _add_people(command)
    _add_access(command)
    _add_photos(command)


def _add_enrolment(command: Command) -> None:
    enrol = command("enrol", "enrol:enrol", "add a person, or more of their faces", "enroll")
    enrol.add_argument("name", nargs="?", metavar="NAME")
    enrol.add_argument("photos", nargs="*", type=Path, metavar="PHOTO")
    flag(enrol, "--camera", "take the photos at the door's own camera")
    _with_terms(enrol, "with a NAME, the first day; without one, a folder of people's folders")
    flag(enrol, "--new", "refuse a name that is enrolled already")

    gallery = command("import", "importing:import_", "take in a members' list, or a gallery")
    gallery.add_argument("file", type=Path, metavar="FILE", help="CSV, .xlsx or a gallery")
    gallery.add_argument("--photos", type=Path, metavar="DIR", help="named by name or by id")
    flag(gallery, "--suspend-missing", "suspend members who are no longer on the list")
    flag(gallery, "--dry-run", "only show what it holds, and change nothing")
    for each in gallery, enrol:
        flag(each, "--twin", "allow a face that is enrolled under another name; both need PINs")
        flag(each, "--same-person", "accept photos that look unlike the person's others")
    enrol.add_argument(
        "--pin",
        action=BooleanOptionalAction,
        help="make a PIN for whoever has none (default: on a terminal, if the door asks for PINs)",
    )
    _with_consent(enrol, "(default: today)")


def _add_people(command: Command) -> None:
    people = command("people", "people:people", "list who may enter, how and when")
    people.add_argument("search", nargs="*", metavar="WORD", help="a part of a name, or a number")
    form = people.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="one line of JSON for each person")
    form.add_argument("--csv", action="store_true", help="the members' list, as import reads it")

    rename = command("rename", "people:rename", "change a name, and keep everything else")
    rename.add_argument("name", metavar="OLD")
    rename.add_argument("new", metavar="NEW")

    faces = with_json(named(command("faces", "people:faces", "list a person's faces")))
    removal = faces.add_mutually_exclusive_group()
    removal.add_argument("--remove", type=between(1, 1 << 62), metavar="ID", help="erase this one")
    removal.add_argument(
        "--remove-learned", action="store_true", help="erase those that the door has learned"
    )

    remove = named(command("remove", "people:remove", "erase a person"))
    flag(remove, "--faces", "only their faces and consent; they keep their rules and PIN")
    export = named(command("export", "people:export", "write all that is held about a person"))
    export.add_argument("file", type=Path, metavar="FILE.zip")


def _add_access(command: Command) -> None:
    add = named(command("add", "access:add", "add a guest, who enters by number and PIN alone"))
    access = named(command("access", "access:access", "show or change when a person may enter"))
    for each in add, access:
        _with_terms(with_json(each), '2027-03-01, "2027-03-01 09:00", or none')
    flag(access, "--sure", "even if that last day is so long ago that their faces are erased")
    access.add_argument("--pin-alone", action=BooleanOptionalAction, help="enter without a face")
    flag(access, "--no-twin", "clear the mark that says that somebody else has their face")
    _with_consent(access, "")

    with_json(named(command("suspend", "access:suspend", "refuse a person")))
    with_json(named(command("resume", "access:resume", "end a suspension")))

    pin = with_json(command("pin", "access:pin", "make a new PIN, and show it once"))
    pin.add_argument("name", nargs="?", metavar="NAME")
    flag(pin, "--missing", "for everybody who has none")
    for each in add, pin:
        flag(each, "--once", "the PIN opens the door one time only")


def _add_photos(command: Command) -> None:
    identify = with_json(command("identify", "identify:identify", "say who is in each photo"))
    identify.add_argument("photos", nargs="+", metavar="PHOTO")

    explain = command("explain", "explain:explain", "say what the door would do, and why")
    explain.add_argument("photo", nargs="?", type=Path, metavar="PHOTO")
    flag(explain, "--camera", "judge whoever is at the door's camera")
    explain.add_argument("-o", "--output", type=Path, metavar="FILE.png", help="draw it too")
    explain.add_argument("--add-to", metavar="NAME", help="add this face to that person")
    flag(explain, "--same-person", "add it even if it looks unlike their other faces")


def _with_terms(parser: ArgumentParser, start_help: str) -> None:
    parser.add_argument("--hours", help='"Mon-Fri 08:00-18:00, Sat 22:00-06:00", or always')
    parser.add_argument("--from", dest="start", metavar="FROM", help=start_help)
    parser.add_argument(
        "--until", dest="end", metavar="UNTIL", help="the last day, a day and a time, or none"
    )
    parser.add_argument(
        "--group", dest="groups", action="append", metavar="GROUP", help="repeat it, or give none"
    )


def _with_consent(parser: ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--consent", metavar="DATE", help=f"when they agreed: a date, today or none {default}"
    )
