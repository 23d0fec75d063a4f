"""Draws imaginary people, for the demo and the tests."""

import cv2
import numpy as np
from numpy.random import Generator, default_rng

from edge.arrays import Array, Picture

WIDTH, HEIGHT = 640, 480
_EYES_APART = 84  # pixels; the unit of every length below, from midway between the eyes
_ORIGIN = np.array([WIDTH / 2, 205])
_SKINS = np.array([(58, 82, 128), (178, 200, 240)])  # the darkest and the palest


def draw_person(person: int, shot: int) -> Picture:
    """`person` seeds the face; `shot` seeds where they stand, and the light."""
    looks, moment = default_rng([1, person]), default_rng([2, person, shot])
    skin = _SKINS[0] + looks.random() * (_SKINS[1] - _SKINS[0])
    hair = np.array([0.6, 0.8, 1.0]) * looks.uniform(15, 70)
    canvas = np.full((HEIGHT, WIDTH, 3), (190, 178, 165), np.float32)
    _head(canvas, skin, hair, looks)
    _eyes(canvas, skin, hair, looks)
    _nose_and_mouth(canvas, skin, hair, looks)

    # A warp of their own makes each person's features lie and curve differently.
    rows, columns = np.indices((HEIGHT, WIDTH), np.float32)
    dx, dy = (3.5 * _ripple(looks, 40) + 0.5 * _ripple(moment, 60) for _ in "xy")
    canvas = cv2.remap(
        canvas, columns + dx, rows + dy, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    stance = cv2.getRotationMatrix2D(_ORIGIN, moment.normal(0, 3), moment.uniform(0.92, 1.08))
    stance[:, 2] += moment.normal(0, 8, 2)
    canvas = cv2.warpAffine(canvas, stance, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
    light = moment.uniform(0.85, 1.05) + moment.normal(0, 0.25) * (columns / WIDTH - 0.5)
    return cv2.convertScaleAbs(canvas * light[..., None] + moment.normal(0, 1, (HEIGHT, WIDTH, 1)))


def _ripple(random: Generator, period: int) -> Array:
    coarse = random.standard_normal((HEIGHT // period, WIDTH // period), np.float32)
    return cv2.resize(coarse, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)


def _dab(
    canvas: Array,
    colour: Array | float,
    place: tuple[float, float, float, float],
    soft: float = 0.015,
    tilt: float = 0,
) -> None:
    """Paints an ellipse (x, y, half-width, half-height) whose edge fades over `soft`."""
    centre, axes = (
        _ORIGIN + np.multiply(place[:2], _EYES_APART),
        np.multiply(place[2:], _EYES_APART),
    )
    reach = axes.max() + 3 * soft * _EYES_APART + 2
    left, top = (centre - reach).clip(0).astype(int)
    area = canvas[top : int(centre[1] + reach), left : int(centre[0] + reach)]
    mask = np.zeros(area.shape[:2], np.float32)
    cv2.ellipse(mask, (tuple(centre - (left, top)), tuple(2 * axes), tilt), 1.0, -1)
    area += cv2.GaussianBlur(mask, (0, 0), soft * _EYES_APART)[..., None] * (colour - area)


def _head(canvas: Array, skin: Array, hair: Array, looks: Generator) -> None:
    width, length = looks.uniform((0.98, 1.45), (1.2, 1.65))
    _dab(canvas, looks.uniform(30, 170, 3), (0, 3.9, 2.7, 1.8))
    _dab(canvas, hair, (0, -0.25, width + looks.uniform(0.1, 0.3), 1.5))
    _dab(canvas, skin * 0.7, (0, 1.8, 0.62, 0.75))
    _dab(canvas, skin * 0.78, (0, 0.3, width, length))
    _dab(canvas, skin, (0, 0.25, width - 0.22, length - 0.25), soft=0.11)
    canvas *= 1 + (0.035 * _ripple(looks, 14) + 0.02 * _ripple(looks, 6))[..., None]
    for x in np.linspace(-0.8, 0.8, 5):
        lock = x, -1.15 + 0.35 * x * x, 0.4, looks.uniform(0.2, 0.5)
        _dab(canvas, hair, lock, tilt=45 * x + looks.normal(0, 20))


def _eyes(canvas: Array, skin: Array, hair: Array, looks: Generator) -> None:
    width, opening, rise, brow = looks.uniform((0.17, 0.055, 0.2, 0.03), (0.24, 0.1, 0.38, 0.08))
    slant, arch = looks.normal(0, (5, 9))
    iris = looks.uniform(25, 90, 3)
    for x in -0.5, 0.5:
        _dab(canvas, skin * 0.72, (x, -0.04, 0.3, 0.16), soft=0.06)
        _dab(canvas, hair, (x * 1.05, -rise, 0.3, brow), soft=0.025, tilt=2 * x * arch)
        _dab(canvas, 25, (x, -0.02, width + 0.02, opening + 0.01), tilt=2 * x * slant)
        _dab(canvas, 110 + skin * 0.45, (x, 0.01, width, opening - 0.01), tilt=2 * x * slant)
        _dab(canvas, iris, (x, 0, 0.09, min(0.09, opening + 0.01)))
        _dab(canvas, 10, (x, 0, 0.04, 0.04))


def _nose_and_mouth(canvas: Array, skin: Array, hair: Array, looks: Generator) -> None:
    tip, nose, mouth, lips = looks.uniform((0.55, 0.17, 0.32, 0.08), (0.72, 0.3, 0.5, 0.16))
    level = tip + looks.uniform(0.4, 0.52)
    _dab(canvas, skin * 0.75, (0, tip - 0.02, nose + 0.04, 0.14), soft=0.04)
    _dab(canvas, skin * 1.06, (0, tip - 0.32, nose * 0.45, 0.36), soft=0.04)
    for x in -nose * 0.6, nose * 0.6:
        _dab(canvas, skin * 0.35, (x, tip + 0.05, 0.06, 0.03))
    if looks.random() < 0.3:
        _dab(canvas, hair, (0, level - 0.19, mouth, 0.07), soft=0.03)
    _dab(canvas, skin * 0.8, (0, level + 0.22, 0.25, 0.06), soft=0.05)
    _dab(canvas, skin * (0.62, 0.58, 0.82), (0, level, mouth, lips), soft=0.02)
    _dab(canvas, skin * 0.3, (0, level - 0.01, mouth + 0.02, 0.02))
