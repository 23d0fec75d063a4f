"""The commands for groups, holidays, cards and the monthly report."""

from argparse import BooleanOptionalAction

from edge.cli.parser.arguments import Command, flag, named, with_json


def add_commands(command: Command) -> None:
    with_json(command("groups", "groups:groups", "list the groups"))
    group = command("group", "groups:group", "make, change or remove a group")
    named(with_json(group))
    group.add_argument("--hours", help='"Mon-Fri 08:00-18:00", or always')
    for option, days in {"--holidays": "public holidays", "--closures": "closure dates"}.items():
        group.add_argument(option, action=BooleanOptionalAction, help=f"may enter on {days}")
    group.add_argument(
        "--door", dest="doors", action="append", metavar="DOOR", help="where it holds, or all"
    )
    group.add_argument("--rename", metavar="NEW")
    flag(group, "--remove", "instead, remove it once it has no members")

    holidays = command("holidays", "groups:holidays", "show or set holidays and closure dates")
    with_json(holidays).add_argument("--country", help="a code such as DE, or none")
    holidays.add_argument("--region", help="a state or province such as BY, or none")
    for option in "--close", "--reopen":
        holidays.add_argument(
            option, nargs="+", metavar="DATE", help="a day, or a first and a last"
        )

    card = with_json(command("card", "cards:card", "list, assign or revoke a person's cards"))
    named(card).add_argument("number", nargs="?", metavar="NUMBER")
    action = card.add_mutually_exclusive_group()
    action.add_argument("--tap", action="store_true", help="assign the next card at the reader")
    action.add_argument("--revoke", action="store_true", help="that card, or else all of theirs")

    report = command("report", "attendance:report", "sum up a month's entries and refusals")
    report.add_argument("month", nargs="?", metavar="MONTH", help="2027-03; this month by default")
    form = report.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="as one line of JSON")
    form.add_argument("--csv", action="store_true", help="each person by each day")
