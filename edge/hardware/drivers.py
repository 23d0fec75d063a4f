"""Frames straight from libcamera, a USB camera or a network camera. Any of these calls may hang."""

import math
import os
import struct
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from edge.arrays import Picture
from edge.errors import HardwareError
from edge.hardware.board import system_path
from edge.hardware.frames import Frame, Frames, Region

MIN_SENSOR_RATE = 25  # frames a second
_FIXED_FOCUS = {"AfMode": 0, "LensPosition": 1.7}  # at 60 cm, so that the lens never hunts
_VIDIOC_S_CTRL, _V4L2_CID_WIDE_DYNAMIC_RANGE = 0xC008561C, 0x009A0915


class Device(NamedTuple):
    """This is what a driver needs of the configuration, which takes much memory to load."""

    kind: str
    source: int | str  # the camera's number, a USB camera's path, or a stream's whole address
    size: tuple[int, int]
    tuning: str | None
    hdr: bool
    region: Region = Region()

    def __str__(self) -> str:
        if self.kind == "rtsp":  # the rest of its address may be secret
            return f"the camera at {urlsplit(str(self.source)).hostname}"
        return f"{'USB' if self.kind == 'usb' else 'Pi'} camera {self.source}"

    def silence(self) -> HardwareError:
        wire = {"usb": "cable", "rtsp": "power and its network"}.get(self.kind, "ribbon")
        return HardwareError(f"{self} gives no frames; check its {wire}")


def load_driver(device: Device) -> Callable[[Callable[[], float]], Frames]:
    """Imports the camera's driver, which is slow: from an SD card, picamera2 can take 15 s."""
    if device.kind == "rtsp":
        from edge.hardware.rtsp import stream_frames

        return lambda stops: stream_frames(
            str(device), str(device.source), device.region, min(device.size)
        )
    if device.kind == "usb":
        import cv2

        return lambda stops: _usb_frames(cv2, device)
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # a clash of numpy versions is a ValueError
        raise HardwareError(
            f"picamera2 cannot be loaded ({error}); install python3-picamera2 with apt, and use "
            "a venv with --system-site-packages and the system's numpy"
        ) from None
    return lambda stops: _pi_frames(_open_pi_camera(Picamera2, device), device, stops)


def _open_pi_camera(picamera: Any, device: Device) -> Any:
    try:
        tuning = picamera.load_tuning_file(device.tuning) if device.tuning else None
    except (RuntimeError, OSError, ValueError) as error:
        raise HardwareError(f"camera.tuning: {device.tuning} cannot be read ({error})") from None
    _set_sensor_hdr(device.hdr)
    try:
        return picamera(device.source, tuning=tuning)
    except (RuntimeError, IndexError, OSError) as error:
        raise HardwareError(f"{device} is absent or busy ({_causes(error)})") from None


def _set_sensor_hdr(wanted: bool) -> None:
    """Turns the sensor's HDR off as well as on, since the sensor remembers.

    picamera2's own way would start libcamera before it has been given the tuning.
    """
    import fcntl

    is_set = False
    for sensor in system_path("/sys/class/video4linux").glob("v4l-subdev*"):
        if (sensor / "device/driver/module").resolve().name == "imx708":
            with suppress(OSError), system_path(f"/dev/{sensor.name}").open("r+b", 0) as node:
                control = struct.pack("Ii", _V4L2_CID_WIDE_DYNAMIC_RANGE, wanted)
                fcntl.ioctl(node, _VIDIOC_S_CTRL, control)
                is_set = True
    if wanted and not is_set:
        raise HardwareError("camera.hdr needs a Camera Module 3 that no other program is using")


def _pi_frames(camera: Any, device: Device, stops: Callable[[], float]) -> Frames:
    """The camera is never closed, which can hang too: the end of the process releases it."""
    try:
        # "RGB888" is B, G, R in memory. Without the queue, a dead camera has no last frame to give.
        main = {"size": device.size, "format": "RGB888"}
        sensor = sensor_mode(camera.sensor_modes, device.size[0])
        camera.configure(camera.create_video_configuration(main=main, sensor=sensor, queue=False))
        _control(camera, _FIXED_FOCUS)
        camera.start()
        applied = 0.0
        while True:
            if stops() != applied:
                _control(camera, {"ExposureValue": (applied := stops())})
            (picture,), metadata = camera.capture_arrays(["main"])
            yield Frame(picture, metadata["SensorTimestamp"] / 1e9)
    except (RuntimeError, OSError) as error:
        raise HardwareError(f"{device} failed ({_causes(error)})") from None


def sensor_mode(modes: list[dict[str, Any]], width: int) -> dict[str, object]:
    """Picks the smallest fast mode that shows everything and has twice the width.

    Failing that, it takes the one that comes nearest. Left to itself, picamera2 would crop the view
    or skip lines.
    """
    if not (modes := [mode for mode in modes if "crop_limits" in mode]):  # a webcam has none
        return {}

    def view(mode: dict[str, Any]) -> float:
        return math.prod(mode["crop_limits"][2:])

    def rank(mode: dict[str, Any]) -> tuple[bool, int, int, int]:
        is_slow, own_width = mode.get("fps", math.inf) < MIN_SENSOR_RATE, mode["size"][0]
        return is_slow, max(0, 2 * width - own_width), own_width, -mode["bit_depth"]

    whole_view = 0.9 * max(map(view, modes))
    mode = min((mode for mode in modes if view(mode) > whole_view), key=rank)
    return {"output_size": mode["size"], "bit_depth": mode["bit_depth"]}


def _control(camera: Any, controls: dict[str, float]) -> None:
    """Sets only the controls that this camera has, since any other would be an error."""
    camera.set_controls({key: controls[key] for key in controls.keys() & camera.camera_controls})


def _causes(error: BaseException) -> str:
    """picamera2's own message says only that it did not start."""
    cause = error.__cause__
    return f"{str(error).rstrip('.')}: {_causes(cause)}" if cause else str(error)


def _usb_frames(cv2: Any, device: Device) -> Frames:
    source = device.source
    capture = cv2.VideoCapture(os.path.realpath(source) if isinstance(source, str) else source)
    try:
        if not capture.isOpened():
            raise HardwareError(f"{device} is absent, busy or not permitted")
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, device.size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, device.size[1])
        while True:
            read, picture = capture.read()
            if not read:
                raise device.silence()
            if len(picture) == 1:
                size = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
                picture = _unflatten(picture, *map(int, size))
            yield Frame(picture, time.monotonic())
    finally:
        capture.release()


def _unflatten(flat: Picture, width: int, height: int) -> Picture:
    """OpenCV 4.11 gives a BGR24 camera's buffer as one row, with any padding after each line."""
    stride = flat.size // max(height, 1)
    if not 3 * width <= stride < 4 * width:
        return flat  # which is then refused
    lines = flat.ravel()[: stride * height].reshape(height, stride)
    return lines[:, : 3 * width].reshape(height, width, 3)
