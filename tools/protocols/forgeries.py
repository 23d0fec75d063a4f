"""The protocols put these before the camera in place of a bare, live face."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Array, Picture
from edge.vision.face import Face
from edge.vision.warps import cut, window

SURGICAL_BLUE = 225, 200, 160
Screen = Callable[[Sequence[Picture], int, Generator], Iterable[Picture]]


def moved_still(
    photo: Picture, frames: int, random: Generator, resampling: int = cv2.INTER_LINEAR
) -> list[Picture]:
    """Shows a perfect copy on a screen that is moved, tilted, and brightened or dimmed."""
    height, width = photo.shape[:2]
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    zoom, shift = random.uniform(-0.006, 0.012), random.normal(0, 0.004 * width, 2)
    drift = zoom * (corners - corners.mean(axis=0)) + shift + random.normal(0, width / 400, (4, 2))
    pictures = []
    for step in range(frames):
        there = corners + drift * min(step, 12) + random.normal(0, width / 400, (4, 2))
        homography = cv2.getPerspectiveTransform(corners, there.astype(np.float32))
        moved = _warped(photo, homography, resampling)
        pictures.append(_filmed(moved, random, random.uniform(0.88, 1.12)))
    return pictures


def in_glare(pictures: Iterable[Picture], random: Generator) -> Iterator[Picture]:
    """Shows them on a screen that flickers in bands, as a lamp's reflection slides across it."""
    for step, picture in enumerate(pictures):
        height, width = picture.shape[:2]
        y, x = np.ogrid[:height, :width]
        flicker = 0.88 + 0.12 * np.sin(40 * y / height + random.uniform(0, 2 * np.pi))
        glare = 70 * np.exp(-((((x + y / 2) / width - 0.4 - 0.03 * step) / 0.06) ** 2))
        lit = picture * flicker[..., None].astype(np.float32) + glare[..., None].astype(np.float32)
        yield cv2.convertScaleAbs(lit)


def in_reflection(pictures: Iterable[Picture], random: Generator) -> Iterator[Picture]:
    """Slides the round reflection of a lamp, of any size and brightness, across the screen."""
    level, radius = random.uniform((60, 0.04), (140, 0.15))
    place, speed = random.uniform(0.3, 0.7, 2), random.normal(0, 0.02, 2)
    for step, picture in enumerate(pictures):
        height, width = picture.shape[:2]
        (y, x), (across, down) = np.ogrid[:height, :width], place + speed * (step - 10)
        glare = level * np.exp(-((x / width - across) ** 2 + (y / height - down) ** 2) / radius**2)
        yield cv2.convertScaleAbs(picture + glare[..., None].astype(np.float32))


def side_light(picture: Picture) -> Picture:
    """Adds a warm lamp on one side, and a hard shadow that takes nine tenths of its light."""
    down, across = (np.linspace(-1, 1, side, dtype=np.float32) for side in picture.shape[:2])
    gain = 0.75 + 0.65 * np.tanh(25 * across + 8 * down[:, None])
    lit = picture * gain[..., None] * np.array([0.7, 0.95, 1.2], np.float32) / 255
    return (255 * lit.clip(0, 1) ** 1.3).astype(np.uint8)


def in_turn(
    photos: Sequence[Picture], frames: int, random: Generator, count: int = 2, dwell: int = 5
) -> Iterator[Picture]:
    """Shows the last `count` photos in turn, for `dwell` frames each."""
    for slide in range(frames // dwell):
        yield from moved_still(photos[-1 - slide % count], dwell, random)


# Each is given a person's last five photos, a number of frames and a source of chance.
SCREENS: dict[str, Screen] = {
    "moved": lambda photos, frames, random: moved_still(photos[-1], frames, random),
    "moved without smoothing": lambda photos, frames, random: moved_still(
        photos[-1], frames, random, cv2.INTER_NEAREST
    ),
    "moved in glare and flicker": lambda photos, frames, random: in_glare(
        moved_still(photos[-1], frames, random), random
    ),
    "moved in a lamp's reflection": lambda photos, frames, random: in_reflection(
        moved_still(photos[-1], frames, random), random
    ),
    "moved under a hard shadow": lambda photos, frames, random: map(
        side_light, moved_still(photos[-1], frames, random)
    ),
    "in a slide show of two": in_turn,
    "in a slide show of three": partial(in_turn, count=3, dwell=4),
    "in a slide show of five": partial(in_turn, count=5, dwell=2),
    "in a slide show of three, in glare": lambda photos, frames, random: in_glare(
        in_turn(photos, frames, random, count=3, dwell=4), random
    ),
}


def shaken(pictures: Iterable[Picture], random: Generator) -> Iterator[Picture]:
    """Gives the pictures as they look to a camera that shakes by half a pixel."""
    for picture in pictures:
        shift = np.eye(3)
        shift[:2, 2] = random.uniform(-0.5, 0.5, 2)
        yield _filmed(_warped(picture, shift), random)


def portrait(photo: Picture, face: Face, size: float, side: int) -> Picture:
    """Makes a square poster on which this face is `size` pixels large."""
    return cut(photo, window(face.centre, side * face.size / size, side), side)


def shrunk(picture: Picture, factor: float) -> Picture:
    """Moves the picture further from the camera, and extends its edges to fill the frame."""
    small = cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    rows, columns = np.subtract(picture.shape[:2], small.shape[:2]).tolist()
    margins = rows // 2, rows - rows // 2, columns // 2, columns - columns // 2
    return cv2.copyMakeBorder(small, *margins, cv2.BORDER_REPLICATE)


def exposed(picture: Picture, gain: float) -> Picture:
    return cv2.convertScaleAbs(picture, alpha=gain)


def at_night(picture: Picture, coloured: bool = True, gain: float = 0.5) -> Picture:
    """Halves the brightness, and adds a grain of 7 levels to each channel or to all alike."""
    random = np.random.default_rng(zlib.crc32(picture[::8].tobytes()))
    grain = random.standard_normal((*picture.shape[:2], 3 if coloured else 1), np.float32)
    return (gain * picture.astype(np.float32) + 7 * grain).clip(0, 255).astype(np.uint8)


def masked(picture: Picture, face: Face, cloth: Sequence[int] = SURGICAL_BLUE) -> Picture:
    """Draws a pleated mask, of another cut than those that the classifier was fitted on."""
    left_eye, right_eye, nose, *mouth = face.landmarks
    across, eyes = right_eye - left_eye, (left_eye + right_eye) / 2
    down = np.mean(mouth, axis=0) - eyes

    def at(*places: tuple[float, float]) -> Array:
        return np.array([eyes + x * across + y * down for x, y in places]).astype(np.int32)

    outline = at((-1, 0.35), (0, 0), (1, 0.35), (0.9, 1.25), (0, 1.75), (-0.9, 1.25))
    outline[1] = (eyes + nose) / 2
    result = cv2.fillPoly(picture.copy(), [outline], cloth, cv2.LINE_AA)
    pleats = [at((-0.8, y), (0, y + 0.05), (0.8, y)) for y in (0.65, 0.9, 1.15)]
    return cv2.polylines(result, pleats, False, [0.8 * level for level in cloth], 2, cv2.LINE_AA)


def _warped(picture: Picture, homography: Array, resampling: int = cv2.INTER_LINEAR) -> Picture:
    size = picture.shape[1::-1]
    return cv2.warpPerspective(picture, homography, size, None, resampling, cv2.BORDER_REPLICATE)


def _filmed(picture: Picture, random: Generator, gain: float = 1) -> Picture:
    """Adds a sensor's noise."""
    noise = random.integers(0, 9, picture.shape, np.uint8)
    return cv2.addWeighted(picture, gain, noise, 1, -4)


def _drawn_on(picture: Picture, face: Face, *parts: tuple[Sequence[int], Array]) -> Picture:
    """Fills each outline, which is given in distances between the eyes, with its colour."""
    left_eye, right_eye = face.landmarks[:2]
    (x, y), eyes = right_eye - left_eye, (left_eye + right_eye) / 2
    result = picture.copy()
    for colour, outline in parts:
        points = eyes + outline @ np.array([(x, y), (-y, x)])
        cv2.fillPoly(result, [points.round().astype(np.int32)], colour, cv2.LINE_AA)
    return result


def _oval(x: float, y: float, across: float, down: float) -> Array:
    angles = np.linspace(0, 2 * np.pi, 32)
    return np.column_stack([x + across * np.cos(angles), y + down * np.sin(angles)])


def _box(across: float, top: float, bottom: float) -> Array:
    return np.array([(-across, top), (across, top), (across, bottom), (-across, bottom)])


def in_sunglasses_and_hat(picture: Picture, face: Face) -> Picture:
    lenses = [((18, 16, 16), _oval(x, 0.03, 0.42, 0.3)) for x in (-0.5, 0.5)]
    hat = [((60, 45, 40), each) for each in (_box(1.15, -1.7, -0.45), _box(1.6, -0.55, -0.38))]
    return _drawn_on(picture, face, *lenses, ((18, 16, 16), _box(1.1, -0.12, -0.04)), *hat)


def in_goggles_and_hood(picture: Picture, face: Face) -> Picture:
    hood = np.vstack([_oval(0, 0.4, 1.7, 2.2), _oval(0, 0.55, 0.85, 1)[::-1]])
    visor = ((30, 30, 30), _oval(0, 0.03, 1.1, 0.45)), ((40, 140, 230), _oval(0, 0, 0.98, 0.33))
    return _drawn_on(picture, face, ((50, 40, 150), hood), *visor)


def in_face_paint(picture: Picture, face: Face) -> Picture:
    """Paints a clown, with a white face, blue diamonds on the eyes, and a red nose and mouth."""
    diamond, red = np.array([(0, -0.55), (0.28, 0), (0, 0.55), (-0.28, 0)]), (30, 30, 210)
    whitened = cv2.addWeighted(
        picture, 0.3, _drawn_on(picture, face, ((245,) * 3, _oval(0, 0.45, 1, 1.35))), 0.7, 0
    )
    eyes = [((190, 70, 30), diamond + np.array([x, 0])) for x in (-0.5, 0.5)]
    nose, mouth = (red, _oval(0, 0.6, 0.24, 0.24)), (red, _oval(0, 1.17, 0.62, 0.24))
    return cv2.addWeighted(whitened, 0.25, _drawn_on(whitened, face, *eyes, nose, mouth), 0.75, 0)


def in_balaclava(picture: Picture, face: Face) -> Picture:
    knit = np.vstack([_oval(0, 0.4, 1.35, 2), _oval(0, 0, 0.85, 0.25)[::-1]])
    return _drawn_on(picture, face, ((35, 40, 35), knit))


# The test of legibility was fitted on turned faces, random shapes and other masks.
DISGUISES: dict[str, Callable[[Picture, Face], Picture]] = {
    "upside down": lambda picture, _: cv2.rotate(picture, cv2.ROTATE_180),
    "sideways": lambda picture, _: cv2.rotate(picture, cv2.ROTATE_90_CLOCKWISE),
    "in sunglasses and a hat": in_sunglasses_and_hat,
    "in goggles and a hood": in_goggles_and_hood,
    "in face paint": in_face_paint,
    "in a balaclava": in_balaclava,
    "in a blue mask": masked,
    "in a white mask": partial(masked, cloth=(240, 240, 240)),
    "in a black mask": partial(masked, cloth=(25, 25, 25)),
    "in a skin-coloured mask": partial(masked, cloth=(140, 160, 205)),
}
