"""Pictures with no face in them: rooms, public-domain photos and drawn clutter."""

from pathlib import Path

import cv2
import numpy as np
import skimage.data
from numpy.random import Generator

from edge.arrays import Array, Grey, Picture
from edge.vision.warps import cut, window
from tools.yunet import YuNet

# scikit-image documents each of these as CC0, public domain or free of known restrictions.
_PHOTOS = "brick cat cell clock coffee coins grass gravel immunohistochemistry rocket text"


def stock_photos() -> list[Picture]:
    photos = [getattr(skimage.data, name)() for name in _PHOTOS.split()]
    return [
        cv2.cvtColor(p, cv2.COLOR_RGB2BGR if p.ndim == 3 else cv2.COLOR_GRAY2BGR) for p in photos
    ]


def video_stills(video: Path, yunet: YuNet, count: int = 12) -> list[Picture]:
    """Frames from all through a video, with every head painted out."""
    capture = cv2.VideoCapture(str(video))
    stills = []
    for position in np.linspace(0, capture.get(cv2.CAP_PROP_FRAME_COUNT) - 2, count):
        capture.set(cv2.CAP_PROP_POS_FRAMES, int(position))
        frame = capture.read()[1]
        paint = cv2.mean(frame)
        for face in yunet.faces(frame):
            cv2.circle(frame, face.centre.astype(int).tolist(), int(face.size), paint, -1)
        stills.append(frame)
    return stills


def smooth_noise(side: int, cells: int, random: Generator) -> Array:
    """Gives noise of about unit spread that changes `cells` times across a square."""
    coarse = random.standard_normal((cells, cells), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def backdrop(photos: list[Grey], side: int, random: Generator) -> Grey:
    if random.random() < 0.6:
        photo = photos[random.integers(len(photos))]
        centre = random.uniform(0.15, 0.85, 2) * photo.shape[::-1]
        roll = random.integers(4) * np.pi / 2 + random.normal(0, 0.15)
        canvas = cut(photo, window(centre, random.uniform(90, 330), side, roll), side)
    else:
        octaves = [smooth_noise(side, n, random) * random.random() for n in (3, 7, 15, 31, 63)]
        shading = np.sum(octaves, axis=0) * random.exponential(20)
        canvas = (random.uniform(0, 250) + shading).clip(0, 255).astype(np.uint8)
    for _ in range(random.choice([0, 0, 5, 15, 40])):
        _draw_clutter(canvas, random)
    return canvas


def _draw_clutter(canvas: Grey, random: Generator) -> None:
    x, y = random.integers(0, len(canvas), 2).tolist()
    width, height = (random.exponential(18, 2) + 2).astype(int).tolist()
    tone, other = random.uniform(0, 255, 2)
    kind = random.integers(6)
    if kind == 0:
        cv2.rectangle(canvas, (x - width, y - height), (x + width, y + height), tone, -1)
    elif kind == 1:
        cv2.ellipse(canvas, (x, y), (width, height), random.uniform(0, 180), 0, 360, tone, -1)
    elif kind == 2:
        end = random.integers(0, len(canvas), 2).tolist()
        cv2.line(canvas, (x, y), end, tone, int(random.integers(1, 6)), cv2.LINE_AA)
    elif kind == 3:
        text = "".join(map(chr, random.integers(48, 123, 7)))
        cv2.putText(canvas, text, (x - 40, y), 0, random.uniform(0.3, 1.6), tone, 2, cv2.LINE_AA)
    elif kind == 4:  # a lit ball
        for share in np.linspace(0, 0.9, 8):
            centre = x + int(share * height / 3), y - int(share * width / 3)
            shade = tone + share * (other - tone)
            cv2.circle(canvas, centre, int(width * (1 - share)), shade, -1)
    else:  # books on a shelf
        lean = int(random.normal(0, 8))
        for left in x + np.cumsum(random.integers(2, 9, 10)) - 30:
            spine = random.uniform(*sorted([tone, other]))
            cv2.line(canvas, (int(left), y), (int(left) + lean, y + 2 * height), spine, 4)
