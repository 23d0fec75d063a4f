"""Describes the installer's command line."""

from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path

from firmware_config.board import ARCHITECTURES, DEBIANS

RTCS = ("none", "ds3231", "pi5", "pi5-rechargeable")
ROTATIONS = (0, 90, 180, 270)


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        "foveagate-setup",
        description="Turn this computer into a door. The installer remembers its options. In the "
        "project's folder, run it as `python3 -m firmware_config`.",
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def on_the_door(name: str, purpose: str) -> ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        command.add_argument("--dry-run", action="store_true", help="only say what would change")
        command.add_argument(
            "--root",
            type=Path,
            default=Path("/"),
            metavar="DIR",
            help="test in this scratch folder, which has its own apt-get, systemctl and so on",
        )
        return command

    install = on_the_door("install", "set up, upgrade, or apply a changed configuration")
    add = install.add_argument
    add(
        "--lan",
        action=BooleanOptionalAction,
        help="open the console to your network, as a new door does",
    )
    add(
        "--relay-pin",
        type=int,
        choices=range(2, 28),
        metavar="GPIO",
        help="the relay's GPIO number, which is 17 at first",
    )
    add(
        "--relay",
        choices=("active-high", "active-low"),
        help="the kind of relay, which is active-high at first",
    )
    add(
        "--keypad",
        action=BooleanOptionalAction,
        help="the door has a USB keypad, as is assumed at first",
    )
    add(
        "--screen",
        action=BooleanOptionalAction,
        help="the door has a touch screen, for which cage, Chromium and fonts are installed",
    )
    add(
        "--screen-rotation",
        type=int,
        choices=ROTATIONS,
        help="turn the picture and the touches anticlockwise by this many degrees",
    )
    add(
        "--rtc",
        choices=RTCS,
        help="the battery clock. Only pi5-rechargeable charges the cell, so never use it with "
        "any cell but Raspberry Pi's rechargeable one",
    )
    add(
        "--reader",
        choices=("none", "wiegand", "usb", "osdp"),
        help="the kind of card reader, which is none at first",
    )
    add(
        "--reader-device",
        metavar="PATH",
        help="the path of a USB reader, or of an OSDP reader's adapter",
    )
    add("--reader-keypad", action=BooleanOptionalAction, help="the reader has keys for the PIN")
    add("--broker", action=BooleanOptionalAction, help="run Mosquitto here, for other doors")
    add(
        "--networks",
        action=BooleanOptionalAction,
        help="install the neural networks, as is done at first. Without them, the door misses more "
        "faces and cannot tell a face from a photograph",
    )

    on_the_door("rollback", "go back to the version before the last upgrade")

    uninstall = on_the_door("uninstall", "take the door out, and keep its people")
    uninstall.add_argument(
        "--purge", action="store_true", help="erase the people and the settings too"
    )

    purpose = "make a folder that upgrades a door offline"
    bundle = commands.add_parser("bundle", help=purpose, description=purpose)
    bundle.add_argument("folder", type=Path, help="the folder to make")
    bundle.add_argument(
        "--release", choices=DEBIANS, help="bundle for this release alone, which halves the size"
    )
    bundle.add_argument(
        "--architecture",
        choices=ARCHITECTURES,
        default="arm64",
        help="the door's processor, which is arm64 by default",
    )
    for command in install, bundle:
        command.add_argument(
            "--networks-from",
            type=Path,
            metavar="DIR",
            help="take the networks' files from this folder, and do not download them",
        )
    return parser
