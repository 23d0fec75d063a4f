"""Sets a recogniser's thresholds, on the first half of each set's people and on FairFace."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.access.policy import Security
from edge.arrays import Array
from edge.parameters import SHIPPED
from edge.recognition.calibration import SMALL, TINY, Calibration
from edge.recognition.recogniser import EMBEDDED, NETWORKS, Recogniser
from edge.vision.photos import files_under
from tools.datasets import fairface_groups, halves, subjects_in
from tools.protocols.groups import impostors_by_group
from tools.protocols.stills import Stills

SETS = ["orl", "yale", "gt", "london", "faces96", "nuaa/live"]
DRAWS = 20
TINY_SIZES, USUAL_SIZES = [1, TINY], [SMALL, 24, 48]
ADMITTED = 0.004  # of strangers' photos, in the worst set; only a floor keeps the rate lower


class Aim(NamedTuple):
    # The share of pairs of strangers that are likely. It is under the promised rate, since other
    # people will differ, and `min_likely` allows for a tail that is longer than the sets show.
    passed: float
    min_likely: tuple[float, float]
    # The sets hold no relatives and few look-alikes, and alone would put `certain` too low.
    min_certain: tuple[float, float]


AIMS = {
    EMBEDDED: Aim(0.005, (0, 0), (0.13, 0.16)),
    NETWORKS: Aim(0.0008, (0, 0.6), (0.6, 0.66)),
}


def calibrate(data: Path, recogniser: Recogniser, seed: int) -> Calibration:
    """Gives the shipped calibration, with its two levels and its surcharge fitted again."""
    aim, random = AIMS[recogniser.setup], np.random.default_rng(seed)
    shipped = Calibration.load(SHIPPED / f"{recogniser.setup}.json")
    recogniser.calibration = replace(shipped, same_person_threshold=[[0, -1]])  # refuses no photo
    sets = [_impostors(data / name, recogniser) for name in SETS]

    def worst(sizes: list[int]) -> float:
        """Gives what strangers score at doors with so many people from their own camera."""
        plain = replace(shipped, surcharge=0)
        galleries = (
            random.permuted(np.tile(table, (DRAWS, 1)), axis=1)[:, :size]
            for size in sizes
            for table in sets
            if size <= table.shape[1]
        )
        return max(float(np.quantile(plain.scores(g).max(axis=1), 1 - ADMITTED)) for g in galleries)

    usual = worst(USUAL_SIZES)
    surcharge = max(0, worst(TINY_SIZES) - usual) if shipped.crowd_weight else 0
    fitted = replace(shipped, surcharge=_tidy(surcharge))
    alone = [fitted.scores(table[..., None]) for table in sets]
    together = [fitted.scores(table) for table in sets]
    samples = [  # in which each set weighs alike
        np.concatenate([np.resize(table, 100_000) for table in tables])
        for tables in (alone, together)
    ]
    photos, groups = files_under(data / "fairface/train"), fairface_groups(data / "fairface")
    # Without the projection, a search is sixty times the work.
    count = 1000 if recogniser.cmqe.model.projection else 200
    samples += impostors_by_group(photos[-count:], photos[:count], groups, recogniser).values()

    def level(passed: float) -> float:
        return max(float(np.quantile(sample, 1 - passed)) for sample in samples)

    # Rarer pairs are too few to count: the tail is taken to fall as over the decade before.
    likely, decade = level(aim.passed), level(aim.passed) - level(10 * aim.passed)
    return replace(
        fitted,
        likely=_levels(*np.maximum([likely, likely + decade], aim.min_likely).tolist()),
        certain=_levels(*np.maximum([usual, usual + decade], aim.min_certain).tolist()),
    )


def _impostors(folder: Path, recogniser: Recogniser) -> Array:
    subjects = subjects_in(folder)
    first_half = [subjects[index] for index in halves(len(subjects))[0]]
    return Stills(first_half, recogniser).impostor_similarities


def _levels(standard: float, strict: float) -> dict[str, float]:
    return {Security.STANDARD: _tidy(standard), Security.STRICT: _tidy(strict)}


def _tidy(number: float) -> float:
    return round(number, 3)
