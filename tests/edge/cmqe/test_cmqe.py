import numpy as np
import pytest

from edge.cmqe.cmqe import Masks
from edge.cmqe.som import train_soms
from edge.cmqe.vectors import quantise, unit


def test_the_fast_look_up_is_the_papers_sum_of_distances_to_bmus():
    random = np.random.default_rng(0)
    templates = unit(random.normal(size=(7, 4, 9, 12)))
    probe = unit(random.normal(size=(4, 5, 12)))
    slow = [
        sum(
            np.linalg.norm(som - x, axis=1).min()
            for som, xs in zip(t, probe, strict=True)
            for x in xs
        )
        for t in templates
    ]
    assert Masks(list(templates)).cmqe(probe) == pytest.approx(slow, rel=1e-5)
    assert Masks(list(quantise(templates))).cmqe(probe) == pytest.approx(slow, rel=1e-2)


def test_a_zeroed_template_is_far_from_everything():
    probe = unit(np.ones((2, 3, 8)))
    assert Masks([np.zeros((2, 4, 8), np.int8)]).cmqe(probe) == pytest.approx([6 * 2**0.5])


def test_a_som_covers_a_sheet_and_keeps_its_neighbours_together():
    sheet = np.random.default_rng(0).uniform(-0.5, 0.5, (4, 1, 200, 2))
    samples = unit(np.concatenate([sheet, np.ones((4, 1, 200, 1))], axis=-1))
    units = train_soms(samples, 5)
    assert Masks([units]).quantisation_errors(samples[0]).mean() < 0.08
    lattice = units.reshape(5, 5, 3)
    neighbours = np.linalg.norm(np.diff(lattice, axis=0), axis=-1).mean()
    anyone = np.linalg.norm(units[0, :, None] - units[0], axis=-1).mean()
    assert neighbours < 0.6 * anyone
