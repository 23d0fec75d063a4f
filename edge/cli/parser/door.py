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
    command("unlock", "lock:unlock", "unlock the running door once")
    lock = command("lock", "lock:lock", "set the relay to locked, as after a crash")
    flag(lock, "--arm", "instead, set up the kernel's timer for the lock; it takes root")

    replay = with_json(
        command("replay", "identify:replay", "try recorded visits on a simulated door")
    )
    replay.add_argument("--policy", choices=[policy.value for policy in Policy])
    replay.add_argument("--at", metavar="TIME", help='for people\'s hours: "2027-03-31 18:00"')
    replay.add_argument("visits", nargs="+", metavar="VISIT", help="a video or a folder of frames")
