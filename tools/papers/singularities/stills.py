"""As in the door's protocol, a person's first five photos enrol them, and the rest probe."""

from typing import NamedTuple

import numpy as np

from edge.arrays import Array
from edge.errors import InputError
from tools.datasets import subjects_in
from tools.papers.people import People, Photo


class Stills(NamedTuple):
    enrolment: list[list[Photo]]  # of each person
    probes: list[Photo]
    who: Array  # each probe's person


def stills(people: People) -> Stills:
    usable = {photo.path: photo for photos in people.photos.values() for photo in photos}
    enrolment, probes = [], []
    for subject in subjects_in(people.folder):
        if photos := [usable[file] for file in subject.enrolment if file in usable]:
            enrolment.append(photos)
            probes.append([usable[file] for file in subject.probes if file in usable])
    if len(enrolment) < 2 or not any(probes):
        raise InputError(f"{people.folder}: too few distinct photos to enrol from and probe with")
    who = np.arange(len(probes)).repeat([len(photos) for photos in probes])
    return Stills(enrolment, [photo for photos in probes for photo in photos], who)
