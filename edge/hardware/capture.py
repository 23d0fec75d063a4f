"""Runs a camera's driver in a process of its own, since libcamera holds the GIL while it hangs.

The child writes a frame to shared memory only when asked for one, so none is read half written.
"""

import ctypes
import mmap
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from multiprocessing.connection import Connection, Pipe
from typing import Any

import numpy as np

from edge.errors import HardwareError
from edge.hardware.drivers import Device, load_driver
from edge.hardware.frames import Frame, Frames, require_usable

LOAD_SECONDS = 120.0  # to import the driver
START_SECONDS = 15.0  # from then until the first frame
CAPTURE_SECONDS = 2.0  # between frames
KILL_SECONDS = 2.0
MAX_FRAME = 1 << 26  # bytes; only the pages that a frame touches take memory
_PR_SET_PDEATHSIG = 1


class StuckCameraError(HardwareError):
    """The camera's process waits inside the kernel, where no signal reaches it."""

    def __init__(self, device: Device, process: subprocess.Popen[bytes]) -> None:
        super().__init__(f"{device} is stuck in its driver, and needs a reboot")
        self.process = process


def captured_frames(device: Device, stops: Callable[[], float]) -> Frames:
    with ExitStack() as stack:
        stack.callback(os.close, handle := os.memfd_create("frame"))
        os.ftruncate(handle, MAX_FRAME)
        memory = stack.enter_context(mmap.mmap(handle, MAX_FRAME))
        pipe, far_end = Pipe()
        with far_end:
            stack.enter_context(pipe)
            stack.callback(_kill, device, _spawn(far_end.fileno(), handle))

        def ask(question: object, seconds: float) -> Any:
            try:
                pipe.send(question)
                answer = pipe.recv() if pipe.poll(seconds) else device.silence()
            except (EOFError, OSError):
                answer = HardwareError(f"the driver of {device} has crashed")
            if isinstance(answer, HardwareError):
                raise answer
            return answer

        ask(device, LOAD_SECONDS)
        shape, taken = ask(stops(), START_SECONDS)
        while True:
            yield Frame(np.ndarray(shape, np.uint8, memory).copy(), taken)
            shape, taken = ask(stops(), CAPTURE_SECONDS)


def _spawn(*handles: int) -> subprocess.Popen[bytes]:
    """Starts the camera's process without multiprocessing.

    That would load the main module again and add a third process.
    """
    command = [sys.executable, "-P", "-m", __name__, *map(str, handles)]
    return subprocess.Popen(
        command,
        pass_fds=handles,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        start_new_session=True,  # so that Ctrl-C is for the parent alone
    )


def _kill(device: Device, process: subprocess.Popen[bytes]) -> None:
    process.kill()
    try:
        process.wait(KILL_SECONDS)
    except subprocess.TimeoutExpired:
        raise StuckCameraError(device, process) from None


def _serve(pipe: Connection, memory: mmap.mmap) -> None:
    try:
        driver = load_driver(device := pipe.recv())
        pipe.send("loaded")
        stops = [pipe.recv()]
        for picture, taken in driver(lambda: stops[0]):
            require_usable(picture, device)
            np.ndarray(picture.shape, np.uint8, memory)[:] = picture
            pipe.send((picture.shape, taken))
            stops[0] = pipe.recv()
    except HardwareError as error:
        pipe.send(error)
    except EOFError:
        pass
    except Exception as error:
        pipe.send(HardwareError(f"the camera's driver failed ({error!r})"))


if __name__ == "__main__":
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # a hung child would keep the camera
    try:
        _serve(Connection(int(sys.argv[1])), mmap.mmap(int(sys.argv[2]), MAX_FRAME))
    finally:
        os._exit(0)  # picamera2 closes the camera at exit, which can hang
