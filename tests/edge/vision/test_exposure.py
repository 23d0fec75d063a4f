import numpy as np
import pytest

from edge.vision.exposure import MAX_STOPS, Exposure


def doorway(left=None, sky=240):
    """With a black figure before it, if `left` says where."""
    picture = np.full((480, 640, 3), sky, np.uint8)
    if left is not None:
        picture[100:, left : left + 200] = 15
    return picture


def followed(pictures):
    exposure = Exposure()
    for index, picture in enumerate(pictures):
        exposure.follow(picture, None, index / 2)
    return exposure.stops


def test_a_moving_silhouette_raises_the_exposure_until_it_has_long_gone():
    walk = [doorway(left) for left in range(100, 300, 20)]
    assert followed(walk) == MAX_STOPS
    assert followed(walk + [doorway()] * 70) == 0


@pytest.mark.parametrize(
    "pictures", [[doorway(100)] * 9, [doorway(), doorway(sky=10)] * 4], ids=["a post", "a lamp"]
)
def test_other_darkness_does_not(pictures):
    assert followed(pictures) == 0
