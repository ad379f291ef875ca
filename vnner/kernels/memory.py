"""Makes arrays that are padded to whole SIMD vectors and aligned to cache lines."""

import ctypes
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from vnner.kernels import LANES

_CACHE_LINE = 64  # bytes


def rounded_up(size: int, multiple: int = LANES) -> int:
    return size + -size % multiple


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    memory = np.empty(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory.data))
    return np.ndarray(shape, dtype, memory, -address % _CACHE_LINE)


def aligned(array: NDArray[Any]) -> NDArray[Any]:
    copy = aligned_empty(array.shape, array.dtype)
    copy[:] = array
    return copy


def padded(array: NDArray[Any], *multiples: int) -> NDArray[Any]:
    """Pads each of the last axes with zeros, up to a multiple of the number given for it."""
    whole = array.shape[: array.ndim - len(multiples)]
    result = np.zeros((*whole, *map(rounded_up, array.shape[len(whole) :], multiples)), array.dtype)
    result[tuple(map(slice, array.shape))] = array
    return result
