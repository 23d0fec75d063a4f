"""The commands that back up and restore."""

from pathlib import Path

from edge.cli.parser.arguments import Command, commands_of, flag


def add_commands(command: Command) -> None:
    backup = command("backup", "backup:backup", "write people, rules and configuration, encrypted")
    backup.add_argument("file", nargs="?", type=Path, metavar="FILE")
    flag(backup, "--automatic", "instead, set the passphrase of the backups on a USB stick")
    restore = command("restore", "backup:restore", "put a backup in place of what is here")
    restore.add_argument("file", type=Path, metavar="FILE", help="or the folder of a kept store")
    flag(restore, "--dry-run", "only show what it would change")

    snapshot = command(
        "snapshot", "snapshot:take", "copy the store and go back to it; for the installer"
    )
    step = commands_of(snapshot, "STEP", required=True)
    take = step("take", "snapshot:take", "copy the store as it is, and print its set-up")
    catch_up = step(
        "catch-up", "snapshot:catch_up", "give an older version's copy today's people and limits"
    )
    put_back = step("put-back", "snapshot:put_back", "put a copy in place of the store")
    adopt = step("adopt", "snapshot:adopt", "upgrade the store, and take a copy's templates")
    for each in take, adopt, catch_up, put_back:
        each.add_argument("copy", type=Path, metavar="FOLDER")
    put_back.add_argument("keep", type=Path, metavar="KEEP", help="the folder for today's store")
