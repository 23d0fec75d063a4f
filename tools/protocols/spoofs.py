"""Measures the door against pictures, posters, and bright or poor light."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from numpy.random import default_rng

from edge.access.policy import Policy
from edge.arrays import Picture
from edge.config import DoorConfig
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser
from edge.recognition.workers import on_every_core
from edge.terminal import progress
from edge.vision.photos import read_photo
from tools.datasets import Subject
from tools.protocols import forgeries, plans
from tools.protocols.plans import Plan
from tools.protocols.rates import Rate
from tools.protocols.visits import Visit, play, templates_of, visits_to

FACE, BLIND = (DoorConfig(policy=frozenset([each])) for each in (Policy.FACE, Policy.CMQE))
STILL_FRAMES = 20
ALTERATIONS: dict[str, Callable[[Picture], Picture]] = {
    "as they are": lambda picture: picture,
    "shrunk to 0.7": partial(forgeries.shrunk, factor=0.7),
    "shrunk to 0.5": partial(forgeries.shrunk, factor=0.5),
    "shrunk to 0.4": partial(forgeries.shrunk, factor=0.4),
    "overexposed": partial(forgeries.exposed, gain=1.4),
    "underexposed": partial(forgeries.exposed, gain=0.6),
    "in warm light": lambda picture: cv2.transform(picture, np.diag([0.7, 0.9, 1])),
    "mirrored": lambda picture: cv2.flip(picture, 1),
    "blurred": lambda picture: cv2.GaussianBlur(picture, (0, 0), 1.5),
    "in coloured grain": forgeries.at_night,
    "in grey grain": partial(forgeries.at_night, coloured=False),
    "in grain, at full brightness": partial(forgeries.at_night, gain=1),
    "in grain, shrunk to 0.5": lambda picture: forgeries.at_night(forgeries.shrunk(picture, 0.5)),
}


def on_screens(
    subjects: Sequence[Subject], screens: Sequence[str], recogniser: Recogniser, seed: int = 0
) -> Iterator[Rate]:
    """Shows each person's last photo on each screen, and counts how many pass and how many open."""
    enrolment = {subject.name: subject.enrolment for subject in subjects}
    gallery = Gallery(recogniser, templates_of(enrolment, recogniser))

    def visit(how: str, number: int) -> Visit:
        photos = [read_photo(file) for file in subjects[number].files[-5:]]
        random = default_rng(number + seed * len(subjects))
        pictures = forgeries.SCREENS[how](photos, STILL_FRAMES, random)
        return play(pictures, FACE, gallery)

    for how in screens:
        passed, opened = Rate(f"photos {how}, certain and live"), Rate(f"photos {how}, opened")
        visits = on_every_core(partial(visit, how), progress(range(len(subjects)), "photos"))
        for subject, outcome in zip(subjects, visits, strict=True):
            passed.add(subject.name, outcome.certain is not None)
            opened.add(subject.name, outcome.alone is not None)
        yield from (passed, opened)


def altered_prints(live: Path, printed: Path, recogniser: Recogniser) -> Iterator[Rate]:
    """Everyone is enrolled from every day, and the right PIN is at hand."""
    days = plans.clips_by_day(live)
    enrolment = {name: [clips[0][0] for clips in own.values()] for name, own in days.items()}
    gallery = Gallery(recogniser, templates_of(enrolment, recogniser))
    clips = {name: list(chain(*own.values())) for name, own in plans.clips_by_day(printed).items()}
    for label, alter in ALTERATIONS.items():
        opened = Rate(f"prints that reach the PIN, {label}")
        for name, visit in visits_to(gallery, clips, FACE, alter):
            opened.add(name, bool(visit.with_pin))
        yield opened


def altered_visits(doors: list[Plan], labels: Sequence[str], recogniser: Recogniser) -> list[Rate]:
    """Counts the live visits that reach their PIN under each of these alterations."""
    rates = {label: Rate(f"visits that reach the PIN, {label}") for label in labels}
    for plan in doors:
        gallery = Gallery(recogniser, templates_of(plan.enrolment, recogniser))
        for label, reached in rates.items():
            for name, visit in visits_to(gallery, plan.visits, FACE, ALTERATIONS[label]):
                reached.add(name, name in visit.with_pin)
    return list(rates.values())


def poster_delay(
    visit: Sequence[Picture], photo: Picture, scale: float, frames_before: int, gallery: Gallery
) -> float:
    """Gives the seconds that a poster, `scale` times the visitor's size, adds to their wait."""
    detector, side = gallery.recogniser.detector, len(visit[0])
    size = scale * detector.faces(visit[0])[0].size
    poster = forgeries.portrait(photo, detector.faces(photo)[0], size, side)
    pictures = [np.full_like(visit[0], 128)] * frames_before + list(visit)

    def seconds(wall: Picture) -> list[float]:
        scenes = (np.hstack([picture, wall]) for picture in pictures)
        outcome = play(forgeries.shaken(scenes, default_rng(0)), FACE, gallery)
        return [np.inf if at is None else at for at in (outcome.seconds_to_pin, outcome.seconds)]

    pairs = zip(seconds(poster), seconds(np.full_like(poster, 128)), strict=True)
    return max((hung - bare for hung, bare in pairs if bare < np.inf), default=np.inf)


def posters(same_day: list[Plan], photos: list[Path], recogniser: Recogniser) -> Iterator[Rate]:
    """Plays each resident's visits of one day as one, each time beside another portrait."""
    doors = [(Gallery(recogniser, templates_of(p.enrolment, recogniser)), p) for p in same_day]
    visits = [(gallery, *each) for gallery, plan in doors for each in plan.visits.items()]
    for scale, shrinkage in (0.9, 1), (1.3, 1), (2.5, 0.6):  # so that the poster fits
        for frames in 0, 60:
            late = Rate(
                f"over 0.5 s late beside a poster of {scale}x, seen for {frames / 10:.0f} s"
            )
            for (gallery, name, clips), photo in zip(visits, photos, strict=False):
                visit = [forgeries.shrunk(read_photo(file), shrinkage) for file in chain(*clips)]
                late.add(
                    name, poster_delay(visit, read_photo(photo), scale, frames, gallery) > 0.51
                )
            yield late
