"""A plan says who is enrolled from which frames, and which frames make their visits."""

import itertools
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from edge.vision.photos import people_in
from tools.datasets import ENROLLED_PHOTOS

VISIT_FRAMES = 5
Clip = list[Path]


class Plan(NamedTuple):
    """This is one gallery, and who visits it."""

    enrolment: dict[str, Clip]
    visits: dict[str, list[Clip]]


def sequences(folder: Path) -> list[Plan]:
    """A person's files are one take: five frames enrol them, and each further five is a visit."""
    plan = Plan({}, {})
    for name, files in people_in(folder).items():
        starts = range(ENROLLED_PHOTOS, len(files), VISIT_FRAMES)
        plan.enrolment[name] = files[:ENROLLED_PHOTOS]
        plan.visits[name] = [files[start : start + VISIT_FRAMES] for start in starts]
    return [plan]


def same_day(folder: Path) -> list[Plan]:
    """Makes a gallery from each day's first clips. That day's other clips are the visits."""
    plans: dict[str, Plan] = defaultdict(lambda: Plan({}, {}))
    for name, days in clips_by_day(folder).items():
        for day, (first, *later) in days.items():
            plans[day].enrolment[name], plans[day].visits[name] = first, later
    return list(plans.values())


def other_day(folder: Path) -> list[Plan]:
    """Each person's first day enrols them, and the clips of their later days are the visits."""
    plan = Plan({}, {})
    for name, days in clips_by_day(folder).items():
        first, *later = days.values()
        plan.enrolment[name] = list(itertools.chain(*first))
        plan.visits[name] = list(itertools.chain(*later))
    return [plan]


def prints(live: Path, printed: Path) -> list[Plan]:
    """Makes the galleries of `same_day`, which that day's prints of their people visit."""
    plans: dict[str, Plan] = defaultdict(lambda: Plan({}, {}))
    attacks = clips_by_day(printed)
    for name, days in clips_by_day(live).items():
        for day, clips in days.items():
            plans[day].enrolment[name] = clips[0]
            plans[day].visits[name] = attacks.get(name, {}).get(day, [])
    return list(plans.values())


def clips_by_day(folder: Path) -> dict[str, dict[str, list[Clip]]]:
    """Reads a folder that is laid out as PERSON/DAY-CLIP/frames."""
    people: dict[str, dict[str, list[Clip]]] = {}
    for name in people_in(folder):
        for clip, frames in people_in(folder / name).items():
            people.setdefault(name, {}).setdefault(clip.split("-")[0], []).append(frames)
    return people
