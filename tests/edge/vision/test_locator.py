import cv2
import numpy as np
import pytest
import skimage.data
from people import drawn

from edge.parameters import SHIPPED
from edge.vision.align import align
from edge.vision.skin import hrsl, skin_map, skin_region

ASTRONAUT = skimage.data.astronaut()[..., ::-1].copy()
EYES = np.array([(204, 101), (247, 104)])
LIGHTS = {
    "colour": np.eye(3),
    "grey": np.full((3, 3), 1 / 3),
    "infrared pink": np.outer((0.9, 0.6, 1), (0.1, 0.1, 0.8)),
    "blue": np.diag((1, 0.6, 0.3)),
    "dim": np.eye(3) * 0.2,
}


@pytest.mark.parametrize("light", LIGHTS)
def test_colour_never_vetoes(recogniser, light):
    (face,) = recogniser.detector.faces(cv2.transform(ASTRONAUT, LIGHTS[light]))
    assert face.landmarks[:2] == pytest.approx(EYES, abs=5)


@pytest.mark.parametrize("name", ["coffee", "rocket", "brick", "hubble_deep_field", "page"])
def test_no_face_in_a_picture_without_one(recogniser, name):
    picture = getattr(skimage.data, name)()
    picture = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR if picture.ndim == 3 else cv2.COLOR_GRAY2BGR)
    assert recogniser.detector.faces(picture) == []


@pytest.mark.parametrize("shape", [(1, 1), (1, 1600), (1600, 2), (5000, 1), (480, 640)])
@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (120, 150, 210)])
def test_blank_pictures_of_any_shape(recogniser, shape, colour):
    assert recogniser.detector.faces(np.full((*shape, 3), colour, np.uint8)) == []


@pytest.mark.parametrize("degrees", [-20, 20])
def test_a_tilted_head_is_aligned_upright(recogniser, degrees):
    def aligned(picture):
        face = recogniser.detector.faces(picture)[0]
        return align(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), face, 96, 2.6).ravel()

    turn = cv2.getRotationMatrix2D((225, 120), degrees, 1.2)
    tilted = cv2.warpAffine(ASTRONAUT, turn, (512, 512))
    assert np.corrcoef(aligned(ASTRONAUT), aligned(tilted))[0, 1] > 0.9


def test_red_is_central_in_hrsl():
    either_side_of_red = np.array([[(0, 20, 255), (20, 0, 255)]], np.uint8)
    assert abs(hrsl(either_side_of_red)[0].astype(int) - 128).max() < 6


@pytest.mark.parametrize("skin", [(45, 62, 96), (105, 140, 190), (180, 200, 240)])
def test_skin_of_any_tone_wins_over_a_pale_wall(skin):
    picture = np.full((60, 80, 3), (215, 205, 200), np.uint8)
    picture[10:34, 50:70] = skin
    centre, size = skin_region(skin_map(picture, np.load(SHIPPED / "skin.npz")["prior"]))
    assert (*centre, size) == pytest.approx((59.5, 21.5, 22), abs=3)


def test_the_nearest_face_comes_first(recogniser):
    picture = drawn(1, 0).copy()
    picture[:336, :200] = cv2.resize(drawn(2, 0), None, fx=0.7, fy=0.7)[:, 124:324]
    near, far = recogniser.detector.faces(picture)
    assert near.centre[0] > 280 > 140 > far.centre[0]
