import numpy as np
import pytest

from edge.cmqe.foveal import holder_exponent, holder_exponents

T = np.arange(-7.5, 8)


@pytest.mark.parametrize("contrast", [0.05, 1, -1])
@pytest.mark.parametrize(
    ("profile", "exponent"),
    [(T > 0, 0), (abs(T) < 1, -1), (T.clip(0), 1)],
    ids=["step", "thin line", "ramp's corner"],
)
def test_known_singularities(profile, exponent, contrast):
    found = holder_exponent(0.3 + contrast * profile[:, None])
    assert found == pytest.approx([exponent], abs=0.01)


@pytest.mark.parametrize("angle", [0, 0.6, np.pi / 2, 4])
def test_the_exponent_is_taken_across_the_edge(angle):
    rows, columns = np.indices((33, 33)) - 16
    distance = columns * np.cos(angle) + rows * np.sin(angle)
    across = np.full((33, 33), angle, np.float32)
    shapes = np.exp(-(distance**2) * 2), (distance * 2).clip(-1, 1), distance.clip(0)
    found = [holder_exponents(shape.astype(np.float32), across)[16, 16] for shape in shapes]
    assert found == pytest.approx([-1, 0, 1], abs=0.3)
