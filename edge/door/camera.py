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
from edge.hardware.cameras import CAPTURE_SECONDS
from edge.hardware.frames import Frame, Frames
from edge.vision.exposure import Exposure

LONGEST_PAUSE = 10.0  # seconds
MAX_FAILURES = 30  # picamera2 leaks a pipe at each, and some faults need a new process anyway

Camera: TypeAlias = Callable[[Callable[[], float]], Frames]  # is given the exposure to follow


class FrameGrabber:
    def __init__(self, camera: Camera, supervisor: Supervisor) -> None:
        self._camera, self._supervisor = camera, supervisor
        self.exposure = Exposure()
        self.latest: Frame | None = None
        self._opened = self.ended = False  # a recording ends
        self.failures = 0
        self._unjudged: SimpleQueue[Frame] = SimpleQueue()
        self._taken: deque[float] = deque(maxlen=30)

    def next_frame(self, seconds: float) -> Frame | None:
        with suppress(Empty):
            frame = self._unjudged.get(timeout=seconds)
            self._taken.append(frame.time)
            return frame
        return None

    def rate(self) -> float:
        """Frames looked at in a second, of late."""
        times = list(self._taken)
        return len(times) / max(time.monotonic() - times[0], 0.1) if times else 0

    def open(self) -> None:
        """Not before something can judge the frames, or a recording would play to nobody."""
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
                self.latest, self.failures = None, self.failures + 1
                self._supervisor.report("camera", error)
                worked = time.monotonic() - opened > 2 * LONGEST_PAUSE
                wait = 0 if worked else min(wait * 2 + 0.25, LONGEST_PAUSE)
                pause(wait)

    def _read(self, pause: Pause) -> None:
        last_fresh = None
        with closing(self._camera(lambda: self.exposure.stops)) as frames:
            for frame in frames:
                pause(0)
                now = time.monotonic()
                if is_fresh(frame.time, now):
                    self.latest, last_fresh = frame, now
                    self._supervisor.report("camera", None)
                    with suppress(Empty):
                        self._unjudged.get_nowait()  # a frame that waited is dropped
                    self._unjudged.put(frame)
                elif now - (last_fresh := last_fresh or now) > CAPTURE_SECONDS:
                    raise HardwareError("the camera gives only old frames")
