from dataclasses import replace

import cv2
import numpy as np
import pytest
from people import drawn

from edge.cmqe.cmqe import Masks
from edge.cmqe.model import MaskModel
from edge.cmqe.settings import COMPACT, PAPER
from edge.vision.align import align
from tools.fitting.masks import fit_masks


@pytest.mark.parametrize(
    "settings", [replace(COMPACT, dimensions=24), PAPER], ids=["compact", "paper"]
)
def test_either_configuration_is_fitted_from_a_seed_and_ranks(recogniser, tmp_path, settings):
    def aligned(person, shot):
        picture = drawn(person, shot)
        face = recogniser.detector.faces(picture)[0]
        return align(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), face, settings.side, settings.span)

    others = [aligned(person, 0) for person in range(20, 32)]
    fit_masks(others, settings, seed=1).save(tmp_path / "masks.npz")
    model = MaskModel.load(tmp_path / "masks.npz")
    assert np.array_equal(model.background, fit_masks(others, settings, seed=1).background)
    masks = Masks([model.train([model.describe(aligned(person, 0))]) for person in range(4)])
    ranked = [masks.cmqe(model.describe(aligned(person, 10))).argmin() for person in range(4)]
    assert ranked == [0, 1, 2, 3]
