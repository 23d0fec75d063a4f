"""Frames from a Raspberry Pi camera or a USB one."""

import logging
import time
from contextlib import closing

import cv2
import numpy as np

from edge.config import CameraConfig
from edge.errors import HardwareError
from edge.hardware.frames import Frame, Frames
from edge.hardware.recordings import in_real_time, recorded_frames

CAPTURE_SECONDS = 2.0
log = logging.getLogger(__name__)


def camera_frames(config: CameraConfig) -> Frames:
    """Frames for as long as they come. A camera that fails after working is opened again."""
    if config.path:
        yield from in_real_time(recorded_frames(config.path))
        return
    source = _pi_frames if config.kind == "picamera2" else _usb_frames
    while True:
        worked = False
        try:
            with closing(source(config)) as frames:
                for frame in frames:
                    worked = True
                    yield frame
        except HardwareError as error:
            if not worked:  # picamera2 leaks a pipe at each failed try, so a new process retries
                raise
            log.warning("%s; opening it again", error)


def _pi_frames(config: CameraConfig) -> Frames:
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # a clash of numpy versions is a ValueError
        raise HardwareError(
            f"picamera2 cannot be loaded ({error}); install python3-picamera2 with apt, and use "
            "a venv with --system-site-packages and the system's numpy"
        ) from None
    try:
        camera = Picamera2(config.index)
    except (RuntimeError, IndexError, OSError) as error:
        raise HardwareError(f"Pi camera {config.index} is absent or busy ({error})") from None
    try:
        # "RGB888" is B, G, R in memory. Without the queue, a dead camera has no last frame to give.
        main = {"size": (config.width, config.height), "format": "RGB888"}
        camera.configure(camera.create_video_configuration(main=main, queue=False))
        camera.start()
        while True:
            (picture,), metadata = camera.capture_arrays(["main"], wait=CAPTURE_SECONDS)
            yield Frame(np.ascontiguousarray(picture), metadata["SensorTimestamp"] / 1e9)
    except TimeoutError:
        raise HardwareError(f"Pi camera {config.index} gives no frames; check its ribbon") from None
    except (RuntimeError, OSError) as error:
        raise HardwareError(f"Pi camera {config.index} failed ({error})") from None
    finally:
        camera.cancel_all_and_flush()  # or close() waits for ever behind a timed-out capture
        camera.close()


def _usb_frames(config: CameraConfig) -> Frames:
    capture = cv2.VideoCapture(config.index)
    try:
        if not capture.isOpened():
            raise HardwareError(f"USB camera {config.index} is absent, busy or not permitted")
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, config.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, config.height)
        while True:
            read, picture = capture.read()
            if not read:
                raise HardwareError(f"USB camera {config.index} gives no frames; check its cable")
            yield Frame(picture, time.monotonic())
    finally:
        capture.release()
