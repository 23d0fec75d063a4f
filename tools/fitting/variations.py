"""Makes other photos that might have been taken of a face: turned, smiling, relit or blurred."""

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Array, Grey
from edge.vision.align import displace, generic_head
from tools.fitting.backdrops import smooth_noise


def vary(aligned: Grey, span: float, random: Generator) -> Grey:
    # A mirror image is the same person in a real change of light and pose.
    face = (aligned[:, ::-1] if random.random() < 0.4 else aligned).astype(np.float32)
    face = displace(face, span, *_movement(len(face), span, random))
    face *= _light(len(face), span, random)
    face = cv2.GaussianBlur(face, (0, 0), 0.2 + random.exponential(0.8))
    face = 255 * (face / 255) ** np.exp(random.normal(0, 0.2))
    face += random.standard_normal(face.shape, np.float32) * random.exponential(1.5)
    return face.clip(0, 255).astype(np.uint8)


def _movement(side: int, span: float, random: Generator) -> tuple[Array, Array]:
    """Combines a turn of the head, a change of expression, and the landmarks' own error."""
    x, y, depth = generic_head(side, span)
    yaw, pitch = random.normal(0, (0.5, 0.35))
    right, down, zoom, roll, stretch = random.normal(0, 0.03, 5)
    smile, gape = random.normal(0, 0.18, 2)
    mouth = np.exp(-((x / 0.7) ** 2) - ((y - 1.15) / 0.45) ** 2)
    dx = yaw * depth + right + zoom * x + roll * (y - 0.45) + mouth * smile * x
    dy = pitch * depth + down + (zoom + stretch) * (y - 0.45) - roll * x
    dy += mouth * (gape * (y - 1.1) + smile * x * x)
    return dx + 0.015 * smooth_noise(side, 5, random), dy + 0.015 * smooth_noise(side, 5, random)


def _light(side: int, span: float, random: Generator) -> Array:
    down, across = np.gradient(generic_head(side, span).depth, span / side)
    sideways, upwards = random.normal(0, (0.4, 0.25))
    shading = (sideways * across + upwards * down) / np.sqrt(1 + across**2 + down**2)
    return np.exp(shading + 0.06 * smooth_noise(side, 5, random))
