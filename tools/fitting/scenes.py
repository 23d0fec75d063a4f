"""Makes the locator's training scenes, by giving a portrait a body, a room and a light."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Array, Grey, Picture
from edge.vision.face import Face
from edge.vision.warps import cut, window
from tools.fitting.backdrops import backdrop, smooth_noise

SIDE = 192


class Scene(NamedTuple):
    grey: Grey
    face: Face | None


def compose(picture: Picture, face: Face, photos: list[Grey], random: Generator) -> Scene:
    # Any mix of the colours, for coloured light and cameras without an infrared filter.
    portrait = cv2.transform(picture, random.dirichlet((1, 2, 2))[None])
    # Close-ups teach the finder that a part of a face is no face.
    size = random.uniform(50, 66) if random.random() < 0.8 else random.uniform(90, 260)
    span = SIDE * face.size / size
    matrix = window(face.centre, span, SIDE, random.normal(0, 0.15), random.random() < 0.5)
    matrix = (np.eye(2) + random.normal(0, 0.04, (2, 2))) @ matrix  # a head of another shape
    matrix[:, 2] += random.uniform(-25, 25, 2)
    face = face.moved(matrix)
    head = cut(portrait, matrix, SIDE).astype(np.float32)
    head = 255 * (head / 255) ** np.exp(random.normal(-0.1, 0.3))
    skin = random.uniform(45, 190)
    head *= skin / (head[_oval(face, 0, 0.3, 0.3) > 0].mean() + 5)
    if random.random() < 0.3:
        _draw_glasses(head, face, random)
    if random.random() < 0.12:
        _draw_beard(head, face, random)

    canvas = backdrop(photos, SIDE, random).astype(np.float32)
    alpha = cv2.warpAffine(np.ones(portrait.shape, np.float32), matrix, (SIDE, SIDE))
    if random.random() < 0.15:
        alpha[:] = 1  # the portrait alone, with its edge repeated
    elif random.random() < 0.85:
        _draw_body(canvas, face, skin, random)
        alpha *= _oval(face, 0, *random.uniform(0.49, 0.64, 2))
    canvas += cv2.blur(alpha, (3, 3)) * (head * _side_light(face, random) - canvas)
    if random.random() < 0.15:
        x, y = random.uniform(-0.6, 0.6, 2) * face.extent
        hand = np.roll(_oval(face, 0, *random.uniform(0.08, 0.3, 2)), (int(y), int(x)), (0, 1))
        _paint(canvas, hand, random.uniform(0, 230), 10, random)
    if random.random() < 0.12:
        canvas = _crop_tightly(canvas, face, random)
    return Scene(_photograph(canvas, random), face)


def empty_scene(picture: Picture, photos: list[Grey], random: Generator) -> Scene:
    """Gives a room alone, or with a jumble of skin, eyes and hair that makes no face."""
    canvas = backdrop(photos, SIDE, random).astype(np.float32)
    if random.random() < 0.3:
        canvas[:, SIDE // 2 :] = canvas[:, SIDE // 2 - 1 :: -1]  # symmetry alone is no face
    if random.random() < 0.3:
        portrait = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        tiles = cv2.resize(portrait, (SIDE // 2,) * 2).reshape(4, SIDE // 8, 4, -1).swapaxes(1, 2)
        jumble = tiles[random.integers(4, size=(8, 8)), random.integers(4, size=(8, 8))]
        alpha = (smooth_noise(SIDE, 5, random) * 4).clip(0, 1)
        canvas += alpha * (jumble.swapaxes(1, 2).reshape(SIDE, SIDE) - canvas)
    return Scene(_photograph(canvas, random), None)


def _oval(face: Face, drop: float, width: float, height: float) -> Array:
    """Masks an ellipse that tilts with the head. Lengths are shares of the face's box."""
    down = np.array([-np.sin(face.roll), np.cos(face.roll)]) * face.extent[1]
    centre = (face.centre + drop * down).round().astype(int).tolist()
    axes = (face.extent * (width, height)).round().astype(int).tolist()
    mask = np.zeros((SIDE, SIDE), np.float32)
    return cv2.ellipse(mask, centre, axes, np.degrees(face.roll), 0, 360, 1.0, -1)


def _paint(canvas: Array, mask: Array, tone: float, grain: float, random: Generator) -> None:
    texture = tone + grain * smooth_noise(SIDE, int(random.integers(8, 90)), random)
    canvas += mask * (texture - canvas)


def _draw_body(canvas: Array, face: Face, skin: float, random: Generator) -> None:
    shirt = _oval(face, random.uniform(1.4, 1.7), random.uniform(1.1, 1.7), 1)
    _paint(canvas, shirt, random.uniform(0, 255), random.exponential(15), random)
    if random.random() < 0.9:
        length = random.choice([0, 0, random.uniform(0, 0.4)])
        hair = _oval(
            face, length - 0.2, random.uniform(0.52, 0.8), length + random.uniform(0.42, 0.6)
        )
        _paint(canvas, hair, min(random.exponential(45), 220), random.exponential(8), random)
    neck = _oval(face, 0.45, random.uniform(0.28, 0.42), random.uniform(0.25, 0.45))
    _paint(canvas, neck, skin * random.uniform(0.6, 1), 4, random)


def _draw_glasses(head: Array, face: Face, random: Generator) -> None:
    eyes = face.landmarks[:2] + np.array([0, random.uniform(0, 2)])
    reach = np.linalg.norm(eyes[1] - eyes[0]) * random.uniform((0.36, 0.2), (0.46, 0.38))
    axes, rim = reach.astype(int).tolist(), random.choice([20.0, 50.0, 200.0])
    glasses, tint = head.copy(), random.choice([0, 0, 0, 15, 230])
    for eye in eyes.round().astype(int).tolist():
        if tint:
            cv2.ellipse(glasses, eye, axes, np.degrees(face.roll), 0, 360, float(tint), -1)
        cv2.ellipse(glasses, eye, axes, np.degrees(face.roll), 0, 360, rim, 1)
    head += random.uniform(0.3, 0.6 if tint > 128 else 0.95) * (glasses - head)


def _draw_beard(head: Array, face: Face, random: Generator) -> None:
    beard = _oval(face, 0.42, 0.45, 0.26) * (1 - _oval(face, 0.26, 0.16, 0.05))
    alpha = cv2.blur(beard, (5, 5)) * random.uniform(0.3, 0.8)
    _paint(head, alpha, random.choice([10.0, 40.0, 200.0]), 20, random)


def _side_light(face: Face, random: Generator) -> Array:
    angle = random.choice([0, np.pi]) + random.normal(0, 0.7)
    rows, columns = np.ogrid[:SIDE, :SIDE]
    across = (columns - face.centre[0]) * np.cos(angle) + (rows - face.centre[1]) * np.sin(angle)
    edge = np.tanh((across / face.size + random.normal(0, 0.1)) * random.uniform(1, 10))
    return np.exp((edge - 0.5) * min(random.exponential(0.3), 1.1))


def _crop_tightly(canvas: Array, face: Face, random: Generator) -> Array:
    """Mimics how a passport crop looks to the locator, which repeats a picture's edge."""
    reach = face.extent * random.uniform(0.42, 0.7, 2)
    columns, rows = (
        np.arange(SIDE).clip(int(middle - half), int(middle + half))
        for middle, half in zip(face.centre, reach, strict=True)
    )
    return canvas[np.ix_(rows, columns)]


def _photograph(canvas: Array, random: Generator) -> Grey:
    canvas = cv2.GaussianBlur(canvas, (0, 0), 0.3 + random.exponential(0.3))
    canvas = canvas * np.exp(random.normal(-0.1, 0.3)) + random.exponential(5)
    noise = random.standard_normal(canvas.shape, np.float32) * random.exponential(1.5)
    return (canvas + noise).clip(0, 255).astype(np.uint8)
