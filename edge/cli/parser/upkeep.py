"""The commands for logs, checks and logins."""

from pathlib import Path

from edge.cli.parser.arguments import Command, between, commands_of, flag, with_json


def add_commands(command: Command) -> None:
    events = command("events", "events:events", "list what happened at the door, oldest first")
    events.add_argument("--person", metavar="NAME")
    events.add_argument("--since", metavar="TIME", help='2027-03-01, or "2027-03-01 18:00"')
    events.add_argument("--until", metavar="TIME", help="a date alone includes that day")
    events.add_argument("--result", choices=["unlocked", "refused", "alarm", "note"])
    events.add_argument("--reason")
    events.add_argument("--limit", type=between(0, 10**9), metavar="N", help="the last N alone")
    form = events.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="one line of JSON for each event")
    form.add_argument("--csv", action="store_true", help="for a spreadsheet")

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

    admin = command("admin", "web:admin", "set a console password, or list the admins")
    admin.add_argument("name", nargs="?", metavar="NAME")
    flag(admin, "--remove", "instead, take their login away")
    flag(admin, "--code", "instead, show a one-time code that sets a password in the browser")
