import numpy as np
import pytest

from edge.cmqe.rfd import describe
from edge.cmqe.saliency import salient_points
from edge.cmqe.settings import COMPACT, PAPER


def noise(side):
    return np.random.default_rng(0).integers(0, 256, (side, side), np.uint8)


@pytest.mark.parametrize(("settings", "points"), [(COMPACT, 16), (PAPER, 187)])
def test_every_cell_has_the_same_count_of_its_own_points_even_a_flat_one(settings, points):
    face = noise(settings.side).astype(np.float32)
    face[: settings.side // 2] = 0
    rows, columns = salient_points(face, settings)
    cell = settings.side // 4
    assert rows.shape == (16, points)
    assert (rows // cell * 4 + columns // cell == np.arange(16)[:, None]).all()
    assert len(set(zip(rows.flat, columns.flat, strict=True))) == 16 * points


def test_points_gather_on_an_edge():
    face = np.zeros((200, 200), np.float32)
    face[:, 21:] = 1
    _, columns = salient_points(face, PAPER)
    assert abs(columns[0] - 20.5).max() < 4


@pytest.mark.parametrize("settings", [COMPACT, PAPER])
def test_descriptors_are_384_numbers_of_unit_length(settings):
    rfds = describe(noise(settings.side), settings)
    assert rfds.shape[::2] == (16, 384)
    assert np.linalg.norm(rfds, axis=-1) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(("falling", "orientation"), [(False, 0), (True, 4)])
def test_a_vertical_edge_votes_for_its_orientation(falling, orientation):
    face = np.full((96, 96), 40, np.uint8)
    face[:, 36:] = 200
    rfds = describe(240 - face if falling else face, COMPACT)
    by_orientation = rfds[5].reshape(-1, 8, 3).sum(axis=(0, 2))
    assert by_orientation[orientation] > 0.9 * by_orientation.sum()


def test_a_blank_face_gives_numbers():
    assert np.isfinite(describe(np.zeros((96, 96), np.uint8), COMPACT)).all()
