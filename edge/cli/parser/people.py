"""The commands about people and their access."""

from argparse import BooleanOptionalAction
from pathlib import Path

from edge.cli.parser.arguments import Command, flag, named, with_json


def add_commands(command: Command) -> None:
    enrol = command("enrol", "enrol:enrol", "add a person, or more of their faces", "enroll")
    enrol.add_argument("name", nargs="?", metavar="NAME")
    enrol.add_argument("photos", nargs="*", type=Path, metavar="PHOTO")
    enrol.add_argument(
        "--from", dest="folder", type=Path, metavar="DIR", help="one sub-folder a person"
    )
    flag(enrol, "--camera", "take the photos at the door's own camera")

    gallery = command("import", "enrol:import_", "take in a gallery from tools.build_gallery")
    gallery.add_argument("file", type=Path, metavar="FILE")
    flag(gallery, "--dry-run", "only show its date and its people")
    for each in gallery, enrol:
        flag(each, "--twin", "allow a face that is enrolled under another name; both need PINs")
        flag(each, "--same-person", "accept photos that look unlike the person's others")

    with_json(command("people", "people:people", "list who is enrolled"))
    remove = named(command("remove", "people:remove", "erase a person"))
    flag(remove, "--faces", "only their faces and consent; they keep their rules and PIN")
    export = named(command("export", "access:export", "write all that is held about a person"))
    export.add_argument("file", type=Path, metavar="FILE.zip")

    add = named(command("add", "access:add", "add someone who enters by number and PIN alone"))
    access = named(command("access", "access:access", "show or change when a person may enter"))
    for each in add, access:
        each.add_argument("--hours", help='"Mon-Fri 08:00-18:00, Sat 22:00-06:00", or always')
        each.add_argument("--from", dest="first_day", metavar="DATE", help="2027-03-01, or none")
        each.add_argument("--until", dest="last_day", metavar="DATE", help="the last day, or none")
        with_json(each)
    flag(access, "--sure", "even if that last day is so long ago that their faces are erased")
    access.add_argument("--pin-alone", action=BooleanOptionalAction, help="enter without a face")
    access.add_argument(
        "--consent", metavar="DATE", help="when it was given: a date, today or none"
    )

    for name, summary in {"suspend": "refuse a person", "resume": "end a suspension"}.items():
        each = with_json(named(command(name, "access:access", summary)))
        each.set_defaults(suspended=name == "suspend", consent=None)

    pin = with_json(command("pin", "access:pin", "make a new PIN, and show it once"))
    pin.add_argument("name", nargs="?", metavar="NAME")
    flag(pin, "--missing", "for everybody who has none")

    identify = with_json(command("identify", "identify:identify", "say who is in each photo"))
    identify.add_argument("photos", nargs="+", metavar="PHOTO")

    explain = command("explain", "explain:explain", "draw how a photo is judged")
    explain.add_argument("photo", type=Path, metavar="PHOTO")
    explain.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.png")
