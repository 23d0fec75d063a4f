"""What the protocols put before the camera in place of a bare, live face."""

from collections.abc import Callable, Iterable, Iterator, Sequence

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
    """A perfect copy of the photo on a screen that is moved, tilted, and brightened or dimmed."""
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
    """On a screen that flickers in bands, as a lamp's reflection slides across it."""
    for step, picture in enumerate(pictures):
        height, width = picture.shape[:2]
        y, x = np.ogrid[:height, :width]
        flicker = 0.88 + 0.12 * np.sin(40 * y / height + random.uniform(0, 2 * np.pi))
        glare = 70 * np.exp(-((((x + y / 2) / width - 0.4 - 0.03 * step) / 0.06) ** 2))
        lit = picture * flicker[..., None].astype(np.float32) + glare[..., None].astype(np.float32)
        yield cv2.convertScaleAbs(lit)


def in_turn(photos: Sequence[Picture], frames: int, random: Generator) -> Iterator[Picture]:
    """A slide show of the last two photos, for half a second each."""
    for slide in range(frames // 5):
        yield from moved_still(photos[-1 - slide % 2], 5, random)


# Each is given a person's last two photos, a number of frames and a source of chance.
SCREENS: dict[str, Screen] = {
    "moved": lambda photos, frames, random: moved_still(photos[-1], frames, random),
    "moved without smoothing": lambda photos, frames, random: moved_still(
        photos[-1], frames, random, cv2.INTER_NEAREST
    ),
    "moved in glare and flicker": lambda photos, frames, random: in_glare(
        moved_still(photos[-1], frames, random), random
    ),
    "shown in turn with another": in_turn,
}


def shaken(pictures: Iterable[Picture], random: Generator) -> Iterator[Picture]:
    """As a camera sees them that shakes by half a pixel."""
    for picture in pictures:
        shift = np.eye(3)
        shift[:2, 2] = random.uniform(-0.5, 0.5, 2)
        yield _filmed(_warped(picture, shift), random)


def portrait(photo: Picture, face: Face, size: float, side: int) -> Picture:
    """A square poster of this face, `size` pixels large."""
    return cut(photo, window(face.centre, side * face.size / size, side), side)


def shrunk(picture: Picture, factor: float) -> Picture:
    """Further from the camera, with the picture's edges extended to fill the frame."""
    small = cv2.resize(picture, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
    rows, columns = np.subtract(picture.shape[:2], small.shape[:2]).tolist()
    margins = rows // 2, rows - rows // 2, columns // 2, columns - columns // 2
    return cv2.copyMakeBorder(small, *margins, cv2.BORDER_REPLICATE)


def exposed(picture: Picture, gain: float) -> Picture:
    return cv2.convertScaleAbs(picture, alpha=gain)


def masked(picture: Picture, face: Face, cloth: Sequence[int] = SURGICAL_BLUE) -> Picture:
    """In a pleated mask, of another cut than those that the classifier was fitted on."""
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
    """With a sensor's noise."""
    noise = random.integers(0, 9, picture.shape, np.uint8)
    return cv2.addWeighted(picture, gain, noise, 1, -4)
