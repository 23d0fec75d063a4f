"""The commands that run the door, or try it."""

from pathlib import Path

from edge.access.policy import Policy
from edge.cli.parser.arguments import Command, between, flag, with_json


def add_commands(command: Command) -> None:
    demo = command("demo", "demo:demo", "show the door at work, with a simulated lock")
    source = demo.add_mutually_exclusive_group()
    source.add_argument("--faces", type=Path, metavar="DIR", help="one sub-folder a person")
    source.add_argument(
        "--camera", type=between(0, 63), metavar="N", help="enrol whoever is at this webcam"
    )
    demo.add_argument(
        "--port", type=between(0, 65535), metavar="N", help="serve the screen and the console"
    )

    command("run", "door:run", "guard the door")
    command("web", "web:web", "serve the screen and the console")
    command("unlock", "modes:unlock", "unlock the running door once")
    hold = command("hold", "modes:hold", "keep the running door unlocked for a time")
    length = hold.add_mutually_exclusive_group(required=True)
    length.add_argument("minutes", nargs="?", type=float, metavar="MINUTES")
    length.add_argument("--end", action="store_true", help="lock now, in unlock hours too")
    lockdown = command("lockdown", "modes:lockdown", "let nobody in; the exit button still works")
    flag(lockdown, "--end", "end the lockdown")
    hours = command("unlock-hours", "modes:unlock_hours", "show or set when the door stays open")
    change = hours.add_mutually_exclusive_group()
    change.add_argument("hours", nargs="?", metavar="HOURS", help='like "Mon-Fri 09:00-17:00"')
    change.add_argument("--off", action="store_true", help="have no unlock hours")
    with_json(command("mode", "modes:mode", "say whether the door is held open or locked down"))
    command("pair-reader", "reader:pair", "give an OSDP reader the key of its secure channel")
    lock = command("lock", "lock:lock", "set the relay to locked, as after a crash")
    flag(lock, "--arm", "instead, set up the kernel's timer for the lock; it takes root")

    replay = with_json(
        command("replay", "replay:replay", "try recorded visits on a simulated door")
    )
    policies = [policy.value for policy in Policy]
    replay.add_argument("--policy", action="append", choices=policies, help="repeat it for a list")
    replay.add_argument("--pin", metavar="DIGITS", help="type this when the door asks for a PIN")
    replay.add_argument("--card", metavar="NUMBER", help="show this card as each visit begins")
    flag(replay, "--learn", "keep what the door would have learned")
    replay.add_argument("--at", metavar="TIME", help='for people\'s hours: "2027-03-31 18:00"')
    replay.add_argument("visits", nargs="+", metavar="VISIT", help="a video or a folder of frames")
