"""Keeps the camera going, and only its newest frame."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import TypeAlias

from edge.access.lock import is_fresh
from edge.door.supervisor import Pause, Supervisor
from edge.errors import HardwareError
from edge.hardware.board import ask_for_reboot
from edge.hardware.capture import (
    CAPTURE_SECONDS,
    KILL_SECONDS,
    LOAD_SECONDS,
    START_SECONDS,
    StuckCameraError,
)
from edge.hardware.frames import Frame, Frames
from edge.vision.exposure import Exposure

MAX_PAUSE = 10.0  # seconds between attempts
STUCK_SECONDS = 120.0  # that a driver gets to let go before the board is rebooted

Camera: TypeAlias = Callable[[Callable[[], float]], Frames]  # is given the exposure to follow


class FrameGrabber:
    def __init__(self, camera: Camera, supervisor: Supervisor) -> None:
        self._camera, self._supervisor = camera, supervisor
        self.exposure = Exposure()
        self.latest: Frame | None = None
        self.view_fault: str | None = None  # what is wrong with the frames, though they come
        self.wanted_rotation: int | None = None  # while the picture is turned
        self._opened = self.ended = False  # a recording ends
        self._unjudged: SimpleQueue[Frame] = SimpleQueue()
        self._taken: deque[float] = deque(maxlen=30)

    def next_frame(self, seconds: float) -> Frame | None:
        with suppress(Empty):
            frame = self._unjudged.get(timeout=seconds)
            self._taken.append(frame.time)
            return frame
        return None

    def rate(self) -> float:
        """Gives the number of frames that have lately been looked at in a second."""
        times = list(self._taken)
        return len(times) / max(time.monotonic() - times[0], 0.1) if times else 0

    def open(self) -> None:
        """Starts the camera.

        Call it only once something can judge the frames, or a recording would play to nobody.
        """
        if not self._opened:
            self._opened = True
            self._supervisor.start("camera", self._capture)

    def _capture(self, pause: Pause) -> None:
        wait = 0.0
        while not self.ended:
            opened = time.monotonic()
            try:
                self._read(pause)
                self.ended = True
            except HardwareError as error:
                self.latest = None
                self._supervisor.report("camera", error)
                if isinstance(error, StuckCameraError):
                    _await_release(error, pause)
                worked = time.monotonic() - opened > 2 * MAX_PAUSE
                wait = 0 if worked else min(wait * 2 + 0.25, MAX_PAUSE)
                pause(wait)

    def _read(self, pause: Pause) -> None:
        last_fresh = None
        self._supervisor.allow("camera", LOAD_SECONDS + START_SECONDS)
        with closing(self._camera(lambda: self.exposure.stops)) as frames:
            for frame in frames:
                pause(0)
                self._supervisor.allow("camera", CAPTURE_SECONDS + KILL_SECONDS)
                now = time.monotonic()
                if is_fresh(frame.time, now):
                    self.latest, last_fresh = frame, now
                    self._supervisor.report("camera", self.view_fault)
                    with suppress(Empty):
                        self._unjudged.get_nowait()  # a frame that waited is dropped
                    self._unjudged.put(frame)
                elif now - (last_fresh := last_fresh or now) > CAPTURE_SECONDS:
                    raise HardwareError("the camera gives only old frames")


def _await_release(stuck: StuckCameraError, pause: Pause) -> None:
    """No new process can have the camera meanwhile. The keypad, the reader and the buttons work."""
    deadline = time.monotonic() + STUCK_SECONDS
    while stuck.process.poll() is None:
        if time.monotonic() >= deadline:
            ask_for_reboot()
        pause(1)
