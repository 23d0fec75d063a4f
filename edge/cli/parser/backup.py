"""The commands that back up and restore."""

from pathlib import Path

from edge.cli.parser.arguments import Command, flag


def add_commands(command: Command) -> None:
    backup = command("backup", "backup:backup", "write people, rules and configuration, encrypted")
    backup.add_argument("file", nargs="?", type=Path, metavar="FILE")
    flag(backup, "--automatic", "instead, set the passphrase of the backups on a USB stick")
    restore = command("restore", "backup:restore", "put a backup in place of what is here")
    restore.add_argument("file", type=Path, metavar="FILE", help="or the folder of a kept store")
    flag(restore, "--dry-run", "only show its date and its people")
