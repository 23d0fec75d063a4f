"""The installer's command line."""

from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path

from firmware_config.board import ARCHITECTURES, DEBIANS

RTCS = ("none", "ds3231", "pi5", "pi5-rechargeable")
ROTATIONS = (0, 90, 180, 270)


def build_parser() -> ArgumentParser:
    parser = ArgumentParser("foveagate-setup", description="Turns this computer into a door.")
    commands = parser.add_subparsers(dest="command", required=True)

    def on_the_door(name: str, purpose: str) -> ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        command.add_argument("--dry-run", action="store_true", help="only say what would change")
        command.add_argument(
            "--root",
            type=Path,
            default=Path("/"),
            metavar="DIR",
            help="a scratch root, which has its own apt-get, systemctl and so on",
        )
        return command

    install = on_the_door("install", "set up, upgrade, or apply a changed configuration")
    add = install.add_argument
    add("--lan", action=BooleanOptionalAction, help="the console on your network; at first on")
    add("--relay-pin", type=int, choices=range(2, 28), metavar="GPIO", help="at first 17")
    add("--relay", choices=("active-high", "active-low"), help="at first active-high")
    add("--keypad", action=BooleanOptionalAction, help="a USB keypad; at first on")
    add("--screen", action=BooleanOptionalAction, help="a touch screen; at first off")
    add("--screen-rotation", type=int, choices=ROTATIONS, help="in degrees")
    add("--rtc", choices=RTCS, help="the battery clock; only pi5-rechargeable charges its cell")
    add(
        "--reader",
        choices=("none", "wiegand", "usb", "osdp"),
        help="the card reader; at first none",
    )
    add("--reader-device", metavar="PATH", help="of a USB reader, or of an OSDP reader's adapter")
    add("--reader-keypad", action=BooleanOptionalAction, help="the reader has keys for the PIN")
    add("--broker", action=BooleanOptionalAction, help="run Mosquitto here, for other doors")
    add("--networks", action=BooleanOptionalAction, help="verifier and liveness; at first on")

    on_the_door("rollback", "go back to the version before the last upgrade")

    uninstall = on_the_door("uninstall", "take the door out, and keep its people")
    uninstall.add_argument("--purge", action="store_true", help="erase people and configuration")

    bundle = commands.add_parser("bundle", help="make a folder that upgrades a door offline")
    bundle.add_argument("folder", type=Path)
    bundle.add_argument("--release", choices=DEBIANS, help="for this one alone")
    bundle.add_argument("--architecture", choices=ARCHITECTURES, default="arm64", help="the door's")
    for command in install, bundle:
        command.add_argument(
            "--networks-from", type=Path, metavar="DIR", help="the makers' files, not downloaded"
        )
    return parser
