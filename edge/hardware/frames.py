"""What every source of frames gives."""

from collections.abc import Generator
from typing import NamedTuple, TypeAlias

from edge.arrays import Picture


class Frame(NamedTuple):
    picture: Picture
    time: float  # seconds on the monotonic clock; in a recording, since its start


Frames: TypeAlias = Generator[Frame, None, None]  # closing it releases the device
