"""Sets the floor, threshold and margin, on the first half of each set's people alone."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from edge.arrays import Array
from edge.masks.cmqe import Masks
from edge.recognition.calibration import Calibration
from edge.recognition.recogniser import Recogniser
from tools.datasets import halves, subjects_in
from tools.protocols.stills import Stills

SETS = ["orl", "yale", "gt", "london", "faces96"]
ADMITTED = 0.005  # half of the 1% that is promised, since other people will differ
GALLERY_SIZES = 1, 2, 4, 8, 16, 32, 64
DRAWS = 40


def calibrate(folders: list[Path], recogniser: Recogniser, seed: int) -> Calibration:
    random = np.random.default_rng(seed)
    sets = [_strangers_likeness(folder, recogniser) for folder in folders]
    floor = round(float(np.mean([np.median(likeness) for likeness in sets])), 4)
    unbounded = Calibration(floor, threshold=0, margin=0)
    threshold = max(
        _threshold(likeness, size, unbounded, random) for likeness in sets for size in GALLERY_SIZES
    )
    spread = float(np.mean([likeness.std(axis=1).mean() for likeness in sets]))
    return replace(unbounded, threshold=round(threshold, 4), margin=round(spread, 4))


def _strangers_likeness(folder: Path, recogniser: Recogniser) -> Array:
    """(photos, people - 1): each photo's likeness to everyone who is not in it."""
    subjects = subjects_in(folder)
    stills = Stills([subjects[index] for index in halves(len(subjects))[0]], recogniser)
    masks = Masks(list(stills.templates.values()))
    return np.array(
        [
            np.delete(recogniser.likeness(descriptors, masks), column)
            for column, index in enumerate(stills.templates)
            for file in subjects[index].files
            if (descriptors := stills.descriptors[file]) is not None
        ]
    )


def _threshold(likeness: Array, size: int, calibration: Calibration, random: Generator) -> float:
    """The score that strangers seldom reach at a door with `size` people from their own camera."""
    galleries = np.concatenate([random.permuted(likeness, axis=1)[:, :size] for _ in range(DRAWS)])
    return float(np.quantile(calibration.scores(galleries).max(axis=1), 1 - ADMITTED))
