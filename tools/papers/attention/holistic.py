"""The holistic features say how the parts of a face lie to each other."""

import numpy as np

from edge.arrays import Array
from tools.papers.attention.features import Features


def eccentricity(features: Features) -> float:
    """Gives E in hundredths. It is negative for an ellipse that is wider than it is tall."""
    width, height = features.axes
    flatness = features.axes.min() / features.axes.max()
    return float(100 * np.sign(height - width) * np.sqrt(1 - flatness**2))


def lengths(features: Features) -> Array:
    """Gives the normalised area and the paper's four distances, in pixels."""
    eyes, mouth, centre, (width, height) = features
    across = eyes[1] - eyes[0]
    return np.array(
        [
            width * height / np.hypot(width, height),
            abs(eyes.mean() - centre),
            abs(across),
            ((mouth - centre) * np.exp(-1j * np.angle(across))).imag,  # down the face
            abs(mouth - eyes.mean()),
        ]
    )
