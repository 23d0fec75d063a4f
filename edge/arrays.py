"""Names for the array types that pass between modules."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Picture: TypeAlias = NDArray[Any]  # (height, width, 3): contiguous uint8 BGR
Grey: TypeAlias = NDArray[Any]  # (height, width): uint8
