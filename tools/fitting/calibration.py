"""Sets a recogniser's few scalars, on the first half of each set's people and on FairFace."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from edge.access.policy import Security
from edge.arrays import Array
from edge.recognition.calibration import LARGE, SMALL, TINY, Calibration
from edge.recognition.recogniser import Recogniser
from edge.vision.photos import files_under
from tools.datasets import halves, subjects_in
from tools.protocols.stills import Stills, crowd_templates, sightings

SETS = ["orl", "yale", "gt", "london", "faces96", "nuaa/live"]
DRAWS = 40


class Aim(NamedTuple):
    admitted: float  # in the worst set; with room to spare, since other people will differ
    crowd_weight: float
    floor: float  # the share of strangers' likenesses that lie below it
    kin: float  # the share of strangers' photos that may pass for the same person's


AIMS = {"embedded": Aim(0.004, 0.8, 0.5, 0.35), "networks": Aim(0.001, 0.4, 0.9, 0.003)}


def calibrate(data: Path, recogniser: Recogniser, seed: int) -> Calibration:
    aim, random = AIMS[recogniser.setup], np.random.default_rng(seed)
    # Enrolment consults the calibration, so it starts from one that refuses no photo.
    recogniser.calibration = Calibration(
        0, aim.crowd_weight, 0, 0, {}, 0, same_person_threshold=-np.inf
    )
    sets = [_strangers_likeness(data / name, recogniser) for name in SETS]
    pooled = np.concatenate([np.resize(each, 100_000) for each in sets])  # each set weighs alike
    plain = replace(
        recogniser.calibration,
        floor=_tidy(np.median([np.quantile(each, aim.floor) for each in sets])),
        margin=_tidy(np.median([each.std(axis=1).mean() for each in sets]) / 2),
        same_person_threshold=_tidy(np.quantile(pooled, 1 - aim.kin)),
    )

    def worst(sizes: list[int], admitted: float) -> float:
        return max(
            float(np.quantile(_best_scores(similarity, size, plain, random), 1 - admitted))
            for similarity in sets
            for size in sizes
            if size <= similarity.shape[1]
        )

    usual = [SMALL, 18, 24, 48]
    standard = worst(usual, aim.admitted)
    # Too rare to count: the tail is taken to fall as fast as over the decade before.
    strict = 2 * standard - worst(usual, 10 * aim.admitted)
    # Without the projection, a search is sixty times the work.
    many = 1000 if recogniser.model.projection else 2 * LARGE
    crowd = plain.scores(_crowd_likeness(data / "fairface/train", many, recogniser)).max(axis=1)
    excess = np.quantile(crowd, 1 - aim.admitted) - standard
    return replace(
        plain,
        surcharge=_tidy(max(0, worst(list(range(1, TINY + 1)), aim.admitted) - standard)),
        growth=_tidy(max(0, excess / np.log2(many / LARGE))),
        thresholds={Security.STANDARD: _tidy(standard), Security.STRICT: _tidy(strict)},
    )


def _strangers_likeness(folder: Path, recogniser: Recogniser) -> Array:
    """(photos, people - 1): each photo's likeness to everyone who is not in it."""
    subjects = subjects_in(folder)
    stills = Stills([subjects[index] for index in halves(len(subjects))[0]], recogniser)
    index = recogniser.index(list(stills.templates.values()))
    return np.array(
        [
            np.delete(index(sighting.probe), column)
            for column, person in enumerate(stills.templates)
            for file in subjects[person].files
            if (sighting := stills.sightings[file])
        ]
    )


def _crowd_likeness(folder: Path, people: int, recogniser: Recogniser) -> Array:
    """(photos, people): the first people of a folder of single photos, against its last."""
    photos = files_under(folder)
    index = recogniser.index(crowd_templates(photos, people, recogniser))
    seen = sightings(photos[-people * 3 // 2 :], recogniser).values()
    return np.array([index(each.probe) for each in seen if each and not each.quality_issue])


def _best_scores(
    similarity: Array, size: int, calibration: Calibration, random: Generator
) -> Array:
    """What strangers score at doors with `size` people from their own camera."""
    galleries = np.concatenate(
        [random.permuted(similarity, axis=1)[:, :size] for _ in range(DRAWS)]
    )
    return calibration.scores(galleries).max(axis=1)


def _tidy(number: float | np.floating) -> float:
    return round(float(number), 4)
