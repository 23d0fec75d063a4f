"""Upright frames from the configured camera."""

import sys
from collections.abc import Callable
from contextlib import closing

import cv2

from edge.config import CameraConfig
from edge.hardware.board import system_path
from edge.hardware.capture import captured_frames
from edge.hardware.drivers import Device, load_driver
from edge.hardware.frames import Frame, Frames
from edge.hardware.recordings import in_real_time, recorded_frames

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
_stable_paths: dict[int, str] = {}  # of the USB camera that first had each number


def camera_frames(config: CameraConfig, stops: Callable[[], float] = lambda: 0) -> Frames:
    """Until the camera fails. A Pi camera adds `stops` to its own exposure."""
    if config.path:
        source = in_real_time(recorded_frames(config.path))
    elif sys.platform == "linux":
        source = captured_frames(_device(config), stops)
    else:  # a laptop's webcam, for the demonstration
        source = load_driver(_device(config))(stops)
    turn = _TURNS.get(config.rotation)
    with closing(source):
        for picture, taken in source:
            yield Frame(picture if turn is None else cv2.rotate(picture, turn), taken)


def _device(config: CameraConfig) -> Device:
    source = _usb_source(config) if config.kind == "usb" else config.index
    return Device(config.kind, source, (config.width, config.height), config.tuning, config.hdr)


def _usb_source(config: CameraConfig) -> int | str:
    """A USB camera's number moves when it is plugged in again; its path under by-id does not."""
    if config.device:
        return str(config.device)
    paths = list(system_path("/dev/v4l/by-id").glob("*-video-index0"))
    for path in paths:
        is_only_one = config.index == 0 and len(paths) == 1
        if is_only_one or path.resolve().name == f"video{config.index}":
            _stable_paths.setdefault(config.index, str(path))
    return _stable_paths.get(config.index, config.index)
