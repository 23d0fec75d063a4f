"""dlib's face ResNet."""

import bz2
import math

import numpy as np

from edge.arrays import Array
from edge.models.conversion.graph import INPUT, Graph

_STAGES = (32, 3), (64, 4), (128, 3), (256, 3), (256, 1)  # width and blocks


class _Reader:
    """dlib's serialisation, read from the input layer on."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def seek(self, tag: bytes) -> None:
        prefixed = bytes([1, len(tag)]) + tag
        self._at = self._data.index(prefixed, self._at) + len(prefixed)

    def integer(self) -> int:
        start = self._at + 1
        self._at = start + (self._data[self._at] & 0x0F)
        return int.from_bytes(self._data[start : self._at], "little")

    def tensor(self) -> Array:
        _version, *shape = (self.integer() for _ in range(5))
        values = np.frombuffer(self._data, "<f4", math.prod(shape), self._at)
        self._at += values.nbytes
        return values


def convert(compressed: bytes) -> bytes:
    reader, graph = _Reader(bz2.decompress(compressed)), Graph()

    def convolve(x: str, width: int, kernel: int, stride: int, lone: bool = False) -> str:
        """A convolution, with the affine layer that follows it folded in."""
        reader.seek(b"con_4")
        filters, bias = np.split(reader.tensor(), [-width])
        reader.seek(b"affine_")
        scale, shift = np.split(reader.tensor(), 2)
        filters = filters.reshape(width, -1, kernel, kernel) * scale[:, None, None, None]
        if lone:  # round a single pixel, eight of the nine taps see only padding
            filters = filters[..., 1:2, 1:2]
        pad = int(stride == 1 and not lone)
        return graph.convolve(x, filters, bias * scale + shift, stride, pad)

    def grow(x: str, channels: int, side: int) -> str:
        return graph.add("Pad", x, np.array([0, 0, 0, 0, 0, channels, side, side], np.int64))

    x = graph.add("Relu", convolve(INPUT, 32, 7, 2))
    x = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2])
    channels, side = 32, 35
    for stage, (width, blocks) in enumerate(_STAGES):
        for block in range(blocks):
            halves = stage > 0 and block == 0
            y = graph.add("Relu", convolve(x, width, 3, 2 if halves else 1))
            y = convolve(y, width, 3, 1, lone=halves and side == 4)
            if halves:  # dlib fills the smaller side of an addition with zeros
                x = graph.add("AveragePool", x, kernel_shape=[2, 2], strides=[2, 2])
                x = grow(x, width - channels, 0) if width > channels else x
                y = grow(y, 0, 1) if side % 2 == 0 else y
                channels, side = width, side // 2
            x = graph.add("Relu", graph.add("Add", x, y))
    reader.seek(b"fc_2")
    reader.integer(), reader.integer()
    x = graph.add("Flatten", graph.add("GlobalAveragePool", x))
    x = graph.add("MatMul", x, reader.tensor().reshape(256, 128))
    return graph.serialise([None, 3, 150, 150], x, [None, 128])
