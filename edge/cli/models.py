"""`foveagate models install`."""

from argparse import Namespace

from edge.admin.setups import outdated, rebuild
from edge.cli.context import store_of
from edge.cli.output import count, note, progress, say
from edge.models import install as networks
from edge.models.installed import FOLDER_NAME
from edge.recognition.verified import VerifiedRecogniser


def install(arguments: Namespace) -> int:
    with store_of(arguments, create=True) as store:
        networks.install(store.folder / FOLDER_NAME, arguments.folder)
        recogniser = VerifiedRecogniser(store.folder / FOLDER_NAME)
        people = outdated(store, recogniser)
        for doubt in rebuild(store, recogniser, progress(people, "people")):
            note(f"{doubt}; consider removing them and enrolling them again")
    say(f"{store.folder} uses the networks; {count(len(people), 'person', 'people')} rebuilt")
    say("A door that ran before the switch needs a restart, which systemd does by itself.")
    return 0
