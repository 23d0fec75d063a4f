from contextlib import closing

import cv2
import numpy as np
import pytest
from people import write, write_video

from edge.config import CameraConfig
from edge.errors import HardwareError
from edge.hardware.cameras import camera_frames

RED = np.full((480, 640, 3), (0, 0, 255), np.uint8)


@pytest.mark.parametrize("source", ["picamera2", "usb", "folder", "video"])
def test_every_source_gives_contiguous_bgr(source, fakes, tmp_path, monkeypatch):
    folder = write(tmp_path / "frames", [RED])[0].parent
    video = write_video(tmp_path / "red.mp4", [RED])
    monkeypatch.setenv("FAKE_CAMERA", str(folder))
    if source == "usb":
        webcam = cv2.VideoCapture(str(video))
        monkeypatch.setattr(cv2, "VideoCapture", lambda index: webcam)
    path = {"folder": folder, "video": video}.get(source)
    with closing(
        camera_frames(CameraConfig(kind="recording" if path else source, path=path))
    ) as it:
        picture = next(it).picture
    assert picture.flags.c_contiguous
    assert picture[240, 320] == pytest.approx((0, 0, 255), abs=8)


def test_a_missing_pi_camera_is_named(fakes):
    with pytest.raises(HardwareError, match="Pi camera 0 is absent"):
        next(camera_frames(CameraConfig()))


def test_a_missing_usb_camera_is_named(monkeypatch):
    unopened = cv2.VideoCapture()
    monkeypatch.setattr(cv2, "VideoCapture", lambda index: unopened)
    with pytest.raises(HardwareError, match="USB camera 3 is absent"):
        next(camera_frames(CameraConfig(kind="usb", index=3)))
