"""Reads the arrays of a PyTorch checkpoint in its pre-zip format."""

import io
import pickle
from collections import OrderedDict
from typing import Any

import numpy as np

from edge.arrays import Array

_ADMITTED = {
    ("collections", "OrderedDict"): OrderedDict,
    ("torch", "FloatStorage"): "<f4",
    ("torch", "LongStorage"): "<i8",
    ("torch._utils", "_rebuild_tensor_v2"): lambda *layout: layout[:4],
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ADMITTED:
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a checkpoint")
        return _ADMITTED[module, name]

    def persistent_load(self, reference: Any) -> tuple[str, str]:
        _, kind, key, *_ = reference
        return key, kind


def read_checkpoint(data: bytes) -> dict[str, Array]:
    stream = io.BytesIO(data)
    _magic, _version, _system, tensors, keys = (_Unpickler(stream).load() for _ in range(5))
    kinds = {key: np.dtype(kind) for (key, kind), *_ in tensors.values()}
    storages = {}
    for key in keys:
        count = int.from_bytes(stream.read(8), "little")
        storages[key] = np.frombuffer(stream.read(count * kinds[key].itemsize), kinds[key])
    return {
        name.removeprefix("module."): np.lib.stride_tricks.as_strided(
            storages[key][offset:], shape, [step * kinds[key].itemsize for step in strides]
        ).copy()
        for name, ((key, _), offset, shape, strides) in tensors.items()
    }
