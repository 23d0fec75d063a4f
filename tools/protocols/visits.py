"""The protocols on visits, each replayed through the door's loop under the policy "cmqe"."""

import itertools
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from edge.access.policy import Policy
from edge.cli.intake import faces_of
from edge.cli.output import Problems, progress
from edge.config import DoorConfig
from edge.hardware.recordings import frames_of
from edge.recognition.enrolment import enrol
from edge.recognition.recogniser import Recogniser
from edge.recognition.roster import Roster
from edge.replay import replay
from edge.store.names import clean_name
from edge.store.people import Store
from edge.vision.photos import people_in
from tools.datasets import ENROLLED_PHOTOS, halves
from tools.protocols.rates import Rate

VISIT_FRAMES = 5
Clip = list[Path]


class Plan(NamedTuple):
    """One gallery, and who visits it."""

    enrolment: dict[str, Clip]
    visits: dict[str, list[Clip]]


def sequences(folder: Path) -> list[Plan]:
    """A person's files are one take: five frames enrol them, and each further five is a visit."""
    people = people_in(folder)
    visits = {
        name: [
            files[start : start + VISIT_FRAMES]
            for start in range(ENROLLED_PHOTOS, len(files), VISIT_FRAMES)
        ]
        for name, files in people.items()
    }
    return [Plan({name: files[:ENROLLED_PHOTOS] for name, files in people.items()}, visits)]


def same_day(folder: Path) -> list[Plan]:
    """A gallery for each day, from that day's first clips; its other clips are the visits."""
    plans: dict[str, Plan] = defaultdict(lambda: Plan({}, {}))
    for name, days in _clips_by_day(folder).items():
        for day, (first, *later) in days.items():
            plans[day].enrolment[name], plans[day].visits[name] = first, later
    return list(plans.values())


def other_day(folder: Path) -> list[Plan]:
    """Each person's first day enrols them, and the clips of their later days are the visits."""
    plan = Plan({}, {})
    for name, days in _clips_by_day(folder).items():
        first, *later = days.values()
        plan.enrolment[name] = list(itertools.chain(*first))
        plan.visits[name] = list(itertools.chain(*later))
    return [plan]


def _clips_by_day(folder: Path) -> dict[str, dict[str, list[Clip]]]:
    """From PERSON/DAY-CLIP/frames."""
    people: dict[str, dict[str, list[Clip]]] = {}
    for name in people_in(folder):
        for clip, frames in people_in(folder / name).items():
            people.setdefault(name, {}).setdefault(clip.split("-")[0], []).append(frames)
    return people


def run_visits(plans: list[Plan], label: str, recogniser: Recogniser) -> tuple[Rate, Rate]:
    """Missed, with everyone enrolled; and admitted, with each half visiting the other's door."""
    most = max(len(plan.enrolment) for plan in plans)
    missed = Rate(f"visits missed{label}", most)
    admitted = Rate(f"strangers' visits admitted{label}", (most + 1) // 2)
    for plan in plans:
        names = list(plan.enrolment)
        faces = dict(faces_of(plan.enrolment, recogniser.locator, Problems()))
        for name, person in _opened_for(plan, faces, names, names, recogniser):
            missed.add(name, person != clean_name(name))
        one, other = ([names[index] for index in half] for half in halves(len(names)))
        for enrolled, outside in (one, other), (other, one):
            for name, person in _opened_for(plan, faces, enrolled, outside, recogniser):
                admitted.add(name, person is not None)
    return missed, admitted


def _opened_for(
    plan: Plan,
    faces: dict[str, list[bytes]],
    enrolled: list[str],
    visitors: list[str],
    recogniser: Recogniser,
) -> list[tuple[str, str | None]]:
    """For each visit, who made it and whom the door opened for."""
    results = []
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        for name in enrolled:
            enrol(store, recogniser, name, faces.get(clean_name(name), []))
        roster = Roster(store, recogniser)
        for name in progress(visitors, "visitors"):
            for clip in plan.visits[name]:
                outcome = replay(
                    frames_of(clip), DoorConfig(policy=Policy.CMQE), recogniser, roster
                )
                person = outcome.decision.person
                results.append((name, person.name if person else None))
    return results
