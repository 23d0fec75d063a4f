import numpy as np
import pytest
from scipy.spatial.distance import cdist

from edge.cmqe.cmqe import Masks
from edge.cmqe.vectors import unit
from edge.terminal import Problems
from tools.papers.people import survey
from tools.papers.singularities.activation import activation, nearest
from tools.papers.singularities.crops import box
from tools.papers.singularities.kohonen import schedule, train_sequentially
from tools.papers.singularities.layouts import SUBDIVIDED, Layout
from tools.papers.singularities.table2 import System, cmqe_outcomes, subspace_rows

THINNED = System(box, SUBDIVIDED, 16)


def test_the_bmu_is_the_nearest_unit_whatever_its_length():
    random = np.random.default_rng(0)
    samples, units = random.random((30, 5)), random.random((9, 5)) * np.arange(9)[:, None] / 4
    bmu, error = nearest(samples, units)
    assert bmu.tolist() == cdist(samples, units).argmin(axis=1).tolist()
    assert error == pytest.approx(cdist(samples, units).min(axis=1))


def test_a_mask_sums_to_the_doors_cmqe():
    random = np.random.default_rng(0)
    face, *enrolled = unit(random.standard_normal((4, 4, 7, 6)))
    soms = np.stack([Layout(2, 2, 10).train([each]) for each in enrolled])
    assert activation(face, soms).sum(axis=1) == pytest.approx(Masks(soms).cmqe(face), rel=1e-4)


def test_a_coarser_layout_joins_neighbouring_cells():
    cells = np.arange(16).reshape(16, 1, 1)
    assert Layout(2, 2, 5).regroup(cells)[1].ravel().tolist() == [2, 3, 6, 7]
    assert Layout(4, 2, 5).regroup(cells)[2].ravel().tolist() == [4, 5]


def test_the_schedule_is_the_papers():
    rates, widths = schedule(5)
    assert len(rates) == 12_500
    assert rates[[0, -1]] == pytest.approx([1, 0.01], rel=1e-3)
    assert widths[[0, -1]] == pytest.approx([3.536, 0.5], rel=1e-3)


def test_sequential_training_unfolds_the_lattice_over_a_square():
    square = np.random.default_rng(0).random((1, 1, 2000, 2), np.float32)
    (units,) = train_sequentially(square, 4)
    assert nearest(square[0, 0], units)[1].mean() < 0.12  # a perfect grid has 0.096
    for axis in 0, 1:
        assert np.linalg.norm(np.diff(units.reshape(4, 4, 2), axis=axis), axis=-1).max() < 0.3


def test_a_left_out_photo_cannot_vouch_for_itself(surveyed):
    """Each person's photos are of two others, so only a leak could name one rightly."""
    a, b, c, d = surveyed.photos.values()
    mixed = [[a[0], b[0]], [b[1], c[0]], [c[1], d[0]], [d[1], a[1]]]
    assert cmqe_outcomes(THINNED, mixed).tolist() == [False] * 8
    rows = {row.method: row.correct for row in subspace_rows(mixed)}
    assert rows["eigenfaces"] == 0
    assert max(rows.values()) < 4


def test_copies_of_one_photo_leave_fisherfaces_out(surveyed):
    copies = [[photos[0]] * 3 for photos in surveyed.photos.values()]
    rows = {row.method: row.correct for row in subspace_rows(copies)}
    assert rows == {"eigenfaces": 12, "ica": 12, "kernel eigenfaces": 12, "kernel ica": 12}


@pytest.mark.slow
def test_yale_reaches_its_target_on_a_sixteenth_of_the_points(shared):
    yale = survey(shared / "faces/yale", Problems())
    assert cmqe_outcomes(THINNED, list(yale.photos.values())).sum() >= 163
