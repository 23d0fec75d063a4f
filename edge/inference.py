"""The one place that opens a network on onnxruntime."""

import ctypes
import sys
from pathlib import Path

import cv2
import onnxruntime

from edge.arrays import Array

_AVX512_VNNI = 23  # OpenCV's number for it


class Network:
    """Runs a network with one input and one output, on one core unless it is given more."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # Without VNNI, an x86 processor would overflow in products of 8-bit numbers. With it,
        # this remedy gives the same results in over twice the time.
        if not cv2.checkHardwareSupport(_AVX512_VNNI):
            options.add_session_config_entry("session.x64quantprecision", "1")
        # Given bytes, it would keep a second copy of the weights; but a path must be valid text.
        model = path if str(path).isprintable() else path.read_bytes()
        self._session = onnxruntime.InferenceSession(
            model, options, providers=["CPUExecutionProvider"]
        )
        if sys.platform == "linux":  # glibc would keep what loading freed, for this thread alone
            ctypes.CDLL(None).malloc_trim(0)

    def __call__(self, batch: Array) -> Array:
        return self._session.run(None, {"input": batch})[0]
