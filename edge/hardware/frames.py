"""What every source of frames gives."""

from collections.abc import Generator
from typing import NamedTuple, TypeAlias

import numpy as np

from edge.arrays import Picture
from edge.errors import HardwareError

MIN_SIDE, MAX_SIDE = 64, 4096  # pixels


class Frame(NamedTuple):
    picture: Picture
    time: float  # seconds on the monotonic clock; in a recording, since its start


Frames: TypeAlias = Generator[Frame, None, None]  # closing it releases the device


class Region(NamedTuple):
    """This is a part of a picture, by its edges as percentages of the width and the height."""

    left: float = 0
    top: float = 0
    right: float = 100
    bottom: float = 100

    def before_turning(self, degrees: int) -> "Region":
        """Gives the place of this part before the picture was turned clockwise."""
        if not degrees:
            return self
        turned_back = Region(self.top, 100 - self.right, self.bottom, 100 - self.left)
        return turned_back.before_turning(degrees - 90)


def require_usable(picture: object, camera: object) -> None:
    """Refuses whatever is not a colour picture of a sensible size, before the door looks at it."""
    if not isinstance(picture, np.ndarray):
        raise HardwareError(f"{camera} gives frames without a picture")
    sides, channels = picture.shape[:2], picture.shape[2:]
    if (
        picture.dtype != np.uint8
        or channels != (3,)
        or not all(MIN_SIDE <= side <= MAX_SIDE for side in sides)
    ):
        raise HardwareError(
            f"{camera} gives frames of the shape {picture.shape} and the type {picture.dtype}; the "
            f"door needs 8-bit colour, and from {MIN_SIDE} to {MAX_SIDE} pixels each way"
        )
