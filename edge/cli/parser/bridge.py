"""The commands for Home Assistant and for several doors."""

from edge.cli.parser.arguments import Command, commands_of, flag, named, with_json


def add_commands(command: Command) -> None:
    command("bridge", "bridge:bridge", "connect this door to Home Assistant and to other doors")
    doors = with_json(
        command("doors", "bridge:doors", "show or manage the doors that share a list")
    )
    action = commands_of(doors, "ACTION", required=False)
    named(action("invite", "bridge:invite", "make a one-time code with which a door can join"))
    join = action("join", "bridge:join", "follow the door that made this code")
    join.add_argument("code", metavar="CODE")
    join.add_argument("--primary", metavar="HOST", help="its address, if it runs the broker")
    flag(join, "--replace", "erase the people who are enrolled here")
    action("leave", "bridge:leave", "stop following, and keep the present list")
    named(action("expel", "bridge:expel", "shut a door out, and give the others a new key"))
    named(action("unlock", "bridge:unlock", "unlock a follower"))
    lockdown = named(action("lockdown", "bridge:lockdown", "lock a follower down"))
    flag(lockdown, "--end", "end its lockdown")
