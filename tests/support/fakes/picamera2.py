"""picamera2 with its documented traps. It shows the pictures of the folder $FAKE_CAMERA in a loop.

While that is empty, it behaves as when its ribbon comes loose. It then hangs as libcamera
does, holding the GIL, once it has made the file $FAKE_CAMERA_HUNG if that is set.
Importing it takes $FAKE_CAMERA_IMPORT seconds, also with the GIL held.
"""

import ctypes
import itertools
import os
import time
from pathlib import Path

import cv2

opened, _libc = [], ctypes.PyDLL(None)
_libc.sleep(int(os.environ.get("FAKE_CAMERA_IMPORT", 0)))


class Picamera2:
    def __init__(self, index=0, tuning=None):
        if "FAKE_CAMERA" not in os.environ:
            raise RuntimeError(f"No camera number {index} found")
        if "FAKE_CAMERA_BUSY" in os.environ:
            cause = RuntimeError("Failed to acquire camera: Device or resource busy")
            raise RuntimeError("Camera __init__ sequence did not complete.") from cause
        self.camera_controls = {"ExposureValue": (-8.0, 8.0, 0.0)}  # Module 2: it cannot focus
        self.sensor_modes = [
            {"size": (640, 480), "bit_depth": 10, "crop_limits": (1000, 752, 1280, 960)},
            {"size": (1640, 1232), "bit_depth": 10, "crop_limits": (0, 0, 3280, 2464)},
            {"size": (3280, 2464), "bit_depth": 10, "crop_limits": (0, 0, 3280, 2464)},
        ]
        self._kept = None
        self.controls, self.tuning = {}, tuning
        self._count = itertools.count()
        opened[:] = [self]

    @staticmethod
    def load_tuning_file(name):
        if not name.endswith("_noir.json"):
            raise RuntimeError("Tuning file not found")
        return {"from": name}

    def create_video_configuration(self, main, sensor=None, queue=True):
        self.sensor, self._queue = sensor, queue
        return main

    def configure(self, main):
        self._channels = {"RGB888": [0, 1, 2], "BGR888": [2, 1, 0]}[main["format"]]

    def set_controls(self, controls):
        for name in controls.keys() - self.camera_controls.keys():
            raise RuntimeError(f"Control {name} is not advertised by libcamera")
        self.controls |= controls

    def start(self):
        pass

    def capture_arrays(self, names):
        if files := sorted(Path(os.environ["FAKE_CAMERA"]).resolve().iterdir()):
            time.sleep(0.08)
            picture = cv2.imread(str(files[next(self._count) % len(files)]))[..., self._channels]
            if stops := self.controls.get("ExposureValue"):
                picture = cv2.convertScaleAbs(picture, alpha=2 ** (stops / 2.2))
            frame = [picture], {"SensorTimestamp": time.monotonic_ns()}
            self._kept = frame if self._queue else None
            return frame
        if frame := self._kept:  # of any age
            self._kept = None
            return frame
        if sign := os.environ.get("FAKE_CAMERA_HUNG"):
            Path(sign).touch()
        while True:
            _libc.pause()
