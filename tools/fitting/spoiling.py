"""Changes a portrait at random. Some changes hide who it is, and a door must accept the others."""

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Array, Picture
from edge.vision.face import Face
from edge.vision.quality import inner_face
from edge.vision.warps import similarity

# The unit is the distance between the eyes, and the origin is midway between them.
_LANDMARKS = np.array([(-0.5, 0), (0.5, 0), (0, 0.6), (-0.41, 1.13), (0.41, 1.13)])
_USUAL_CLOTHS = np.array([(225, 200, 160), (235, 235, 235), (30, 28, 28), (190, 205, 160)])
_CIRCLE = np.exp(2j * np.pi * np.arange(24) / 24)


def spoilt(picture: Picture, face: Face, random: Generator) -> Picture:
    """Turns the portrait over, or hides parts of it behind shapes of any size and colour."""
    if (kind := random.random()) < 0.2:
        angle = random.choice([90, 180, 180, 270]) + random.normal(0, 10)
        turn = cv2.getRotationMatrix2D(face.centre, angle, 1)
        return cv2.warpAffine(picture, turn, picture.shape[1::-1], borderMode=cv2.BORDER_REFLECT)
    if kind < 0.4:
        for _ in range(random.integers(3, 9)):
            centre, radii = random.normal((0, 0.5), 0.45), 0.1 + random.exponential(0.22, 2)
            picture = _blotted(picture, face, _outline(centre, radii, random), random, 0.6)
        return picture
    heights = random.choice(5, random.integers(1, 3), replace=False, p=[0.2, 0.45, 0.1, 0.2, 0.05])
    for height in np.array([-0.8, 0, 0.5, 1.2, 0.9])[heights]:
        is_pair = height == 0 and random.random() < 0.7
        centre = random.normal((0.5 * is_pair, height), (0.03 if is_pair else 0.2, 0.06))
        radii = random.uniform((0.3, 0.2), (0.55, 0.45)) if is_pair else _large(height, random)
        outline = _outline(centre, radii, random, 1.2)
        picture = _blotted(picture, face, outline, random, float(is_pair))
    return picture


def masked(picture: Picture, face: Face, random: Generator, like_skin: bool = False) -> Picture:
    top, chin, width = random.uniform((0.1, 1.55, 0.85), (0.55, 2.1, 1.3))
    droop = random.uniform(0, 0.3) * (random.random() < 0.7)
    side = [(0.15, top), (width, top + droop), (width * random.uniform(0.8, 1), 1.3), (0.5, chin)]
    kind = random.random()
    if like_skin or kind < 0.25:  # as near to their own skin as a cloth gets
        cloth = inner_face(picture, face).mean(axis=(0, 1)) * random.uniform(0.9, 1.1, 3)
        cloth *= random.uniform(0.9, 1.5) if like_skin else 1
    elif kind < 0.7:
        cloth = random.choice(_USUAL_CLOTHS) * random.uniform(0.5, 1.1) + random.normal(0, 8, 3)
    else:
        cloth = random.uniform(0, 255, 3)
    rows = np.arange(len(picture))[:, None, None] + 6 * random.random() * _ripple(
        picture, 5, random
    )
    pleats = np.sin(rows / face.size * random.uniform(25, 70)) ** random.choice([1, 9, 40])
    shade = random.uniform(-0.35, 0.35) * random.random() * pleats
    shade += 0.12 * random.random() * _ripple(picture, 7, random)
    shade += 0.3 * (random.random() < 0.15) * _ripple(picture, int(random.integers(15, 60)), random)
    shade *= random.random() < 0.8
    return _painted(picture, face, [_symmetrical(side)], cloth * (1 + shade), 1)


def dressed(picture: Picture, face: Face, random: Generator) -> Picture:
    """Adds spectacles, a headscarf or a beard, which leave a face known."""
    kind = random.integers(3)
    if kind == 0:
        radii, rim = random.uniform((0.33, 0.2), (0.44, 0.34)), random.uniform(0.02, 0.07)
        lens = _outline((0.5, 0.03), radii, random, 1)
        frame = np.vstack([lens, lens[:1], (lens[:1] - (rim, 0)), _inset(lens, rim)[::-1]])
        return _painted(picture, face, [frame, frame * (-1, 1)], random.uniform(10, 110, 3), 1)
    if kind == 1:
        hole = _outline((0, 0.55), random.uniform((0.92, 1.15), (1.1, 1.4)), random, 1)
        cloth = _paint(picture, random).clip(0, 255).astype(np.uint8)
        return _painted(cloth, face, [hole], picture, 1)
    lip, cheek = random.uniform((0.8, 0.6), (0.95, 1))
    side = [(0.3, lip), (0.6, lip + 0.05), (1.05, cheek), (1, 1.5), (0.5, 2.1)]
    hair = np.array([0.7, 0.85, 1]) ** random.random() * random.choice([20, 35, 60, 110, 190])
    strands = hair * (1 + 0.2 * _ripple(picture, 70, random))
    beard = _painted(picture, face, [_symmetrical(side)], strands, 0.9)
    return _painted(
        beard, face, [_outline((0, 1.17), np.array([0.42, 0.13]), random, 1)], picture, 1
    )


def refilmed(picture: Picture, random: Generator) -> Picture:
    """Shows the portrait in another light, to a poorer camera that may see no colour."""
    y, x = np.indices(picture.shape[:2], np.float32) / len(picture) - 0.5
    shadow = random.normal(0, 0.55) * np.tanh(x * random.uniform(1, 20)) + random.normal(0, 0.5) * y
    light = np.exp(shadow[..., None] + random.normal(-0.1, 0.3) + random.normal(0, 0.08, 3))
    lit = cv2.GaussianBlur(picture * light.astype(np.float32), (0, 0), random.uniform(0.2, 1.6))
    lit += 5 * random.random() * random.standard_normal(lit.shape, np.float32)
    if random.random() < 0.2:
        lit[:] = lit.mean(axis=2, keepdims=True)
    return lit.clip(0, 255).astype(np.uint8)


def _blotted(
    picture: Picture, face: Face, outline: Array, random: Generator, paired: float
) -> Picture:
    """Paints one shape, and its mirror image as well with a chance of `paired`."""
    shapes = [outline, outline * (-1, 1)] if random.random() < paired else [outline]
    opacity = min(1, random.uniform(0.7, 1.6))
    return _painted(picture, face, shapes, _paint(picture, random), opacity)


def _symmetrical(side: list[tuple[float, float]]) -> Array:
    return np.array([*side, *[(-x, y) for x, y in reversed(side)]])


def _large(height: float, random: Generator) -> Array:
    return random.uniform((0.7, 0.2), (1.5, 0.5) if 0 <= height < 1 else (1.5, 0.9))


def _outline(
    centre: Array | tuple[float, float], radii: Array, random: Generator, most: float = 2
) -> Array:
    """Draws a shape between a rectangle and an ellipse, or a diamond if `most` is 2."""
    points = np.column_stack([_CIRCLE.real, _CIRCLE.imag])
    return centre + np.sign(points) * abs(points) ** random.uniform(0.3, most) * radii


def _inset(outline: Array, rim: float) -> Array:
    middle = outline.mean(axis=0)
    return middle + (outline - middle) * (1 - 2 * rim / np.ptp(outline, axis=0))


def _paint(picture: Picture, random: Generator) -> Array:
    colours = [
        np.full(3, random.uniform(0, 50)),
        np.full(3, random.uniform(0, 255)),
        random.uniform(0, 255, 3),
        picture.mean(axis=(0, 1)) * random.uniform(0.9, 1.4),
    ]
    pattern = _ripple(picture, int(random.integers(4, 50)), random)
    depth = 0.3 * random.random() * (random.random() < 0.6)
    return colours[random.choice(4, p=[0.35, 0.2, 0.3, 0.15])] * (1 + depth * pattern)


def _painted(
    picture: Picture, face: Face, shapes: list[Array], paint: Array, opacity: float
) -> Picture:
    matrix = cv2.invertAffineTransform(similarity(face.landmarks, _LANDMARKS))
    cover = np.zeros(picture.shape[:2], np.float32)
    for shape in shapes:
        cv2.fillPoly(cover, [cv2.transform(shape[None], matrix).round().astype(np.int32)], opacity)
    share = cv2.GaussianBlur(cover, (0, 0), 0.8)
    coat = np.broadcast_to(paint.clip(0, 255).astype(np.uint8), picture.shape).copy()
    return cv2.blendLinear(coat, picture, share, 1 - share)


def _ripple(picture: Picture, waves: int, random: Generator) -> Array:
    coarse = random.standard_normal((waves, waves), np.float32)
    return cv2.resize(coarse, picture.shape[1::-1], interpolation=cv2.INTER_CUBIC)[..., None]
