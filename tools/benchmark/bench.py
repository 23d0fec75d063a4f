"""What every part works on: a state folder for each set-up and size, and the faces that visit."""

import shutil
from argparse import Namespace
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from edge.access.policy import Policy
from edge.cli.intake import trained
from edge.cli.output import Problems
from edge.config import DoorConfig
from edge.formats.gallery import Trained
from edge.models.installed import FOLDER_NAME
from edge.recognition.cache import GalleryCache
from edge.recognition.recogniser import Recogniser
from edge.recognition.verified import VerifiedRecogniser
from edge.store.people import Store
from edge.vision.photos import files_under
from tools.datasets import ENROLLED_PHOTOS, Subject, subjects_in
from tools.protocols.crowd import crowd_of
from tools.protocols.plans import clips_by_day
from tools.protocols.visits import fill

STILLS = ["faces96", "orl", "yale", "london", "gt"]
OUTSIDERS = 10  # the last people of the last set, who are in no gallery


class Door(NamedTuple):
    cache: GalleryCache
    size: int

    @property
    def config(self) -> DoorConfig:
        return DoorConfig(policy=Policy.FACE if self.cache.recogniser.is_live else Policy.CMQE)

    def __str__(self) -> str:
        return f"{self.cache.recogniser.setup}, {self.size:,} people"


class Bench:
    """A gallery holds the people of the clips, then those of the stills, then a synthetic crowd."""

    def __init__(self, arguments: Namespace, work: Path) -> None:
        self.faces: Path = arguments.faces
        self.networks: Path | None = arguments.networks
        self.peer: Path | None = arguments.peer_python
        self.yunet: Path | None = arguments.yunet
        self.sizes: list[int] = sorted(set(arguments.sizes))
        self.work, faces, networks = work, self.faces, self.networks
        days = clips_by_day(faces / "nuaa/live")
        clips = {
            name: [clip for day in each.values() for clip in day] for name, each in days.items()
        }
        self.clips = [clip for each in clips.values() for clip in each[1:]]
        subjects = [
            Subject(name, [], each[0][:ENROLLED_PHOTOS], [f for clip in each[1:] for f in clip])
            for name, each in clips.items()
        ]
        for name in STILLS:
            subjects += [s._replace(name=f"{name} {s.name}") for s in subjects_in(faces / name)]
        self.residents, self.outsiders = subjects[:-OUTSIDERS], subjects[-OUTSIDERS:]
        self.recognisers = [Recogniser(), *([VerifiedRecogniser(networks)] if networks else [])]
        self.doors = [door for each in self.recognisers for door in self._doors(each)]

    def close(self) -> None:
        for door in self.doors:
            door.cache.store.close()

    def doors_near(self, size: int) -> list[Door]:
        """One for each set-up."""
        nearest = min(self.sizes, key=lambda each: abs(each - size))
        return [door for door in self.doors if door.size == nearest]

    def _doors(self, recogniser: Recogniser) -> list[Door]:
        people: list[Trained] = []
        doors = []
        for size in self.sizes:
            folder = self.work / f"{recogniser.setup}-{recogniser.fingerprint[:8]}-{size}"
            with closing(Store(folder)) as store:
                if not store.people():
                    people = people or self._people(recogniser)
                    fill(store, people[:size], recogniser)
            if self.networks and recogniser.verifies:
                shutil.copytree(self.networks, folder / FOLDER_NAME, dirs_exist_ok=True)
            doors.append(Door(GalleryCache(Store(folder), recogniser), size))
        return doors

    def _people(self, recogniser: Recogniser) -> list[Trained]:
        photos = {each.name: each.enrolment for each in self.residents[: self.sizes[-1]]}
        real = list(trained(photos, recogniser, Problems()))
        others = files_under(self.faces / "fairface/train")
        return real + crowd_of(others, self.sizes[-1] - len(real), recogniser, copies=True)
