"""Upright frames from the configured camera."""

import sys
from collections.abc import Callable
from contextlib import closing
from urllib.parse import quote, urlsplit

import cv2

from edge.config import CameraConfig, read_password
from edge.errors import HardwareError, UsageError
from edge.hardware.board import system_path
from edge.hardware.capture import captured_frames
from edge.hardware.drivers import Device, load_driver
from edge.hardware.frames import Frame, Frames, Region
from edge.hardware.recordings import in_real_time, recorded_frames

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
_stable_paths: dict[int, str] = {}  # of the USB camera that first had each number


def camera_frames(config: CameraConfig, stops: Callable[[], float] = lambda: 0) -> Frames:
    """Gives frames until the camera fails. A Pi camera adds `stops` to its own exposure."""
    if config.kind == "none":
        raise HardwareError("no camera has been chosen; choose one in the console's settings")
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
    source = _usb_source(config) if config.kind == "usb" else _stream(config) or config.index
    region = Region(*config.region).before_turning(config.rotation)
    size = config.width, config.height
    return Device(config.kind, source, size, config.tuning, config.hdr, region)


def _stream(config: CameraConfig) -> str | None:
    """Gives the address with its password, which goes to the camera's process through a pipe."""
    if not (config.url and config.password_file):
        return config.url
    try:
        password = quote(read_password(config.password_file), safe="")
    except UsageError as error:
        raise HardwareError(f"camera.password_file: {error}") from None
    url = urlsplit(config.url)
    user, _, host = url.netloc.rpartition("@")
    return url._replace(netloc=f"{user}:{password}@{host}").geturl()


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
