"""The commands for logs, checks and logins."""

from pathlib import Path

from edge.cli.parser.arguments import Command, between, commands_of, flag, with_json


def add_commands(command: Command) -> None:
    events = command("events", "events:events", "list what happened at the door, oldest first")
    events.add_argument("--hours", help='only at these times of day: "22:00-06:00"')
    events.add_argument("--result", choices=["unlocked", "refused", "alarm", "note"])
    events.add_argument("--reason")
    form = events.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="one line of JSON for each event")
    form.add_argument("--csv", action="store_true", help="for a spreadsheet")

    audit = with_json(command("audit", "events:audit", "list what admins did, oldest first"))
    for log in events, audit:
        log.add_argument("--person", metavar="NAME")
        log.add_argument("--admin", metavar="NAME", help="only what this admin did")
        log.add_argument("--since", metavar="TIME", help='2027-03-01, or "2027-03-01 18:00"')
        log.add_argument("--until", metavar="TIME", help="a date alone includes that day")
        log.add_argument("--limit", type=between(0, 10**9), metavar="N", help="the last N alone")

    doctor = with_json(command("doctor", "doctor:doctor", "check each part, and say what to do"))
    flag(doctor, "--offline", "leave out the hardware and the clock")
    flag(doctor, "--spoof", "instead, try a print and a phone video at the door's camera")

    models = command("models", "", "install the networks that verify a live face")
    install = commands_of(models, "ACTION", required=True)(
        "install", "models:install", "fetch, check and convert them, and rebuild the templates"
    )
    install.add_argument(
        "--from", dest="folder", type=Path, metavar="DIR", help="the makers' files, if offline"
    )

    clock = command("clock", "clock:show", "show or set the time")
    setting = commands_of(clock, "ACTION", required=False)("set", "clock:set_", "it takes root")
    setting.add_argument("time", nargs="+", metavar="TIME", help='"2027-03-31 18:00"')
    flag(setting, "--sure", "even if that is over 30 days ahead")

    admin = command("admin", "admins:admin", "set a console password, or list the admins")
    admin.add_argument("name", nargs="?", metavar="NAME")
    instead = admin.add_mutually_exclusive_group()
    instead.add_argument("--remove", action="store_true", help="take their login away")
    instead.add_argument(
        "--code",
        action="store_true",
        help="show a one-time code that, in the browser, adds an admin or resets NAME's password",
    )
    instead.add_argument(
        "--role", choices=["admin", "operator"], help="an operator may only look and unlock"
    )
