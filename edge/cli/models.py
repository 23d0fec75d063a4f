"""`foveagate models install`."""

from argparse import Namespace

from edge.admin.setups import install_networks
from edge.cli.context import actor, store_of
from edge.terminal import count, note, progress, say


def install(arguments: Namespace) -> int:
    with store_of(arguments, create=True) as store:
        rebuilt, doubts = install_networks(
            store, actor(), arguments.folder, lambda people: progress(people, "people")
        )
    for doubt in doubts:
        note(f"{doubt}; consider removing them and enrolling them again")
    say(f"{store.folder} uses the networks; {count(rebuilt, 'person', 'people')} rebuilt")
    say("A door that ran before the switch needs a restart, which systemd does by itself.")
    return 0
