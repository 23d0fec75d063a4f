"""Frames from a video file or a folder of pictures."""

import itertools
import logging
import time
from pathlib import Path

import cv2

from edge.errors import InputError
from edge.hardware.frames import Frame, Frames
from edge.vision.photos import files_under, read_photo

FOLDER_RATE = 10  # frames a second
log = logging.getLogger(__name__)


def recorded_frames(path: Path) -> Frames:
    if not path.exists():
        raise InputError(f"{path}: No such file or directory")
    if not path.is_dir():
        return _video_frames(path)
    if files := files_under(path):
        return frames_of(files)
    raise InputError(f"{path}: no frames in this folder")


def in_real_time(frames: Frames) -> Frames:
    """Plays a recording at its own pace, stamped as a camera would stamp it."""
    start = time.monotonic()
    for frame in frames:
        time.sleep(max(0, start + frame.time - time.monotonic()))
        yield Frame(frame.picture, time.monotonic())


def frames_of(files: list[Path]) -> Frames:
    read = 0
    for file in files:
        try:
            picture = read_photo(file)
        except InputError as error:
            log.warning("%s", error)
            continue
        yield Frame(picture, read / FOLDER_RATE)
        read += 1
    if not read:
        raise InputError(f"{files[0].parent}: no frames in this folder")


def _video_frames(path: Path) -> Frames:
    # An absolute path, so that FFmpeg never takes a name for an address.
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
    try:
        rate = capture.get(cv2.CAP_PROP_FPS)
        for index in itertools.count():
            read, picture = capture.read()
            if not read:
                break
            yield Frame(picture, index / (rate if rate > 0 else FOLDER_RATE))
        if index == 0:
            raise InputError(f"{path}: not a video or a folder of frames")
        if index < 0.9 * (declared := capture.get(cv2.CAP_PROP_FRAME_COUNT)):
            log.warning("%s: ends after %d of its %d frames", path, index, declared)
    finally:
        capture.release()
