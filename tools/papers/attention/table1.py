"""Table 1 counts faces detected, features found and faces matched, by detector and by group."""

import csv
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from edge.arrays import Array
from edge.demo.drawing import draw_person
from edge.vision.photos import read_photo
from tools.papers.attention.gallery import best_of_each, compare_all, judge
from tools.papers.attention.stages import stages
from tools.papers.attention.trials import DETECTORS, LOCATOR, PRODUCT_SKIN, Trial, try_photo
from tools.papers.figures import save
from tools.papers.people import People
from tools.papers.rows import Row, tally
from tools.papers.workers import spread

MODELS, PROBES = 3, 2  # photos of each person, as in the paper


def foa(people: People, out: Path) -> Iterator[Row]:
    chosen = [photos[: MODELS + PROBES] for photos in people.photos.values()]
    photos = [photo for each in chosen for photo in each]
    who = np.arange(len(chosen)).repeat([len(each) for each in chosen])
    probing = np.concatenate([np.arange(len(x)) >= min(MODELS, len(x) - 1) for x in chosen])
    groups = _groups(people)[who]
    for detector in DETECTORS:
        trials = spread(partial(try_photo, detector), photos, "photos")
        label = "" if detector == PRODUCT_SKIN else f", {detector}"
        for name, (outcomes, counted) in measures(trials, who, probing).items():
            if (name, detector) == ("face detected", LOCATOR):
                continue  # it would be its own judge
            yield tally(name + label, outcomes[counted])
            if name in ("face detected", "features found", "foa") and detector != LOCATOR:
                for group in sorted(set(groups[counted]) - {""}):
                    yield tally(f"{name}{label}, {group}", outcomes[counted & (groups == group)])
    save(stages(*(read_photo(photo.path) for photo in photos[:2])), out)
    save(stages(draw_person(1, 0), draw_person(1, 1)), out.with_name("foa-drawn"))


def measures(trials: list[Trial], who: Array, probing: Array) -> dict[str, tuple[Array, Array]]:
    """Gives each measure's outcome for every photo, and which of the photos it counts."""
    detected, found, eyes_most_salient = np.array([trial[:3] for trial in trials]).T
    probes, models = (
        [trials[index].signature for index in np.flatnonzero(role)] for role in (probing, ~probing)
    )
    table, same = compare_all(probes, models), who[probing, None] == who[~probing]
    verdicts = judge(table, who[probing], who[~probing])
    every, tested = np.ones(len(trials), bool), probing & found

    def by_photo(outcomes: Array) -> Array:
        placed = np.zeros(len(trials), bool)
        placed[probing] = outcomes
        return placed

    return {
        "face detected": (detected, every),
        "features found": (found, every),
        "foa": (by_photo(verdicts.named), tested),
        "all probes named": (by_photo(verdicts.named), probing),
        "first without the threshold": (by_photo(verdicts.first), tested),
        **{
            f"first by T{term} alone": (by_photo(np.greater(*best_of_each(scores, same))), tested)
            for term, scores in enumerate(np.moveaxis(table, -1, 0), 1)
        },
        "strangers refused": (by_photo(verdicts.stranger_refused), tested),
        "eyes are the most salient regions": (eyes_most_salient, every),
    }


def _groups(people: People) -> Array:
    """Gives each person's ethnic group, from a table like London's beside their folder, or ""."""
    groups, table = {}, Path(f"{people.folder}.csv")
    if table.is_file():
        with table.open(newline="", encoding="utf-8-sig", errors="replace") as lines:
            groups = {row.get("face_id"): row.get("face_eth") for row in csv.DictReader(lines)}
    return np.array([groups.get(name) or "" for name in people.photos])
