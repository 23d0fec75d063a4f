"""picamera2 with its documented traps. It shows the pictures of the folder $FAKE_CAMERA once each,
and then behaves as when its ribbon comes loose."""

import os
import threading
import time
from pathlib import Path

import cv2

shown = set()


class Picamera2:
    def __init__(self, index=0):
        if "FAKE_CAMERA" not in os.environ:
            raise RuntimeError(f"No camera number {index} found")
        self._stuck = False

    def create_video_configuration(self, main, queue=True):
        return main

    def configure(self, main):
        self._channels = {"RGB888": [0, 1, 2], "BGR888": [2, 1, 0]}[main["format"]]

    def start(self):
        pass

    def capture_arrays(self, names, wait=None):
        for file in sorted(set(Path(os.environ["FAKE_CAMERA"]).iterdir()) - shown):
            shown.add(file)
            time.sleep(0.08)
            picture = cv2.imread(str(file))[..., self._channels]
            return [picture], {"SensorTimestamp": time.monotonic_ns()}
        self._stuck = True
        threading.Event().wait(wait)
        raise TimeoutError

    def cancel_all_and_flush(self):
        self._stuck = False

    def close(self):
        if self._stuck:
            threading.Event().wait()
