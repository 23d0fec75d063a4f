"""Frames from a network camera, each stamped with when it was taken and not when it arrived."""

import math
import time
from collections import deque
from collections.abc import Iterator
from fractions import Fraction

import av
from av.filter import Graph

from edge.arrays import Picture
from edge.errors import HardwareError
from edge.hardware.frames import Frame, Frames, Region

TIMEOUT_SECONDS = 4.0  # for the camera to answer
MIN_FRAME_SECONDS = 0.06  # between the frames that are passed on; all are decoded
SETTLE_SECONDS, SETTLE_TOLERANCE = 1.0, 0.1
MAX_DRIFT = 0.0005  # seconds a second by which the camera's clock may run slow
_OPTIONS = {
    "rtsp_transport": "tcp",  # it loses no packets, and needs no port of ours
    "allowed_media_types": "video",
    "probesize": "32",  # or else the first seconds are spent on studying the stream
    "fpsprobesize": "0",
}
_CAUSES: dict[type, str] = {
    av.HTTPUnauthorizedError: "refuses this door; check the user in camera.url, and the password",
    av.HTTPForbiddenError: "does not let this user see the stream; check the user's rights",
    av.HTTPNotFoundError: "has no such stream; check the path in camera.url",
}


class StreamClock:
    """Turns the stream's own times into this computer's.

    A frame's arrival less its time in the stream is its delay plus a constant. The lowest such
    offset belongs to a frame that did not wait anywhere. While the offset is still falling, a
    backlog is draining and the frames are older than they seem.
    """

    def __init__(self) -> None:
        self._offset, self._last_arrival = math.inf, 0.0
        self._recent: deque[tuple[float, float]] = deque()  # arrivals, each with the offset by then

    def taken(self, stream_time: float, arrival: float) -> float | None:
        """Gives the time at which a frame was taken, once the stream has kept pace for a second."""
        drift, self._last_arrival = MAX_DRIFT * (arrival - self._last_arrival), arrival
        self._offset = min(self._offset + drift, arrival - stream_time)
        recent = self._recent
        recent.append((arrival, self._offset))
        while len(recent) > 1 and arrival - recent[1][0] >= SETTLE_SECONDS:
            recent.popleft()
        since, offset_then = recent[0]
        if arrival - since < SETTLE_SECONDS or offset_then - self._offset > SETTLE_TOLERANCE:
            return None
        return stream_time + self._offset


def stream_frames(name: str, url: str, region: Region, short_side: int) -> Frames:
    """No error repeats `url`, which holds the password."""
    clock, cropper, last = StreamClock(), None, -math.inf
    try:
        for frame in _decoded(name, url):
            taken = None if frame.time is None else clock.taken(frame.time, time.monotonic())
            if taken is None or frame.is_corrupt or abs(taken - last) < MIN_FRAME_SECONDS:
                continue
            if not (cropper and cropper.suits(frame)):
                cropper = _Cropper(frame, region, short_side)
            yield Frame(cropper.picture_of(frame), last := taken)
    except av.FFmpegError as error:
        other = f"gives no stream ({error.strerror}); check its power, its network and camera.url"
        raise HardwareError(f"{name} {_CAUSES.get(type(error), other)}") from None
    raise HardwareError(f"{name} has ended its stream")


def _decoded(name: str, url: str) -> Iterator[av.VideoFrame]:
    with av.open(url, format="rtsp", options=_OPTIONS, timeout=TIMEOUT_SECONDS) as container:
        if not container.streams.video:
            raise HardwareError(f"{name} sends no video; check the path in camera.url")
        for packet in container.demux(video=0):
            try:
                frames = packet.decode()
            except av.InvalidDataError:  # the stream was joined, or damaged, between key frames
                continue
            yield from (frame for frame in frames if isinstance(frame, av.VideoFrame))


class _Cropper:
    """Cuts the region out first, so that only it is shrunk and converted to BGR."""

    def __init__(self, frame: av.VideoFrame, region: Region, short_side: int) -> None:
        self._input = frame.width, frame.height, frame.format.name
        left, right = (round(frame.width * edge / 100) for edge in (region.left, region.right))
        top, bottom = (round(frame.height * edge / 100) for edge in (region.top, region.bottom))
        width, height = right - left, bottom - top
        scale = min(1, short_side / max(min(width, height), 1))
        size = ":".join(str(2 * round(side * scale / 2)) for side in (width, height))
        graph = self._graph = Graph()
        graph.link_nodes(
            graph.add_buffer(None, frame.width, frame.height, frame.format, None, Fraction(1)),
            graph.add("crop", f"{width}:{height}:{left}:{top}"),
            graph.add("scale", f"{size}:flags=area"),
            graph.add("buffersink"),
        ).configure()

    def suits(self, frame: av.VideoFrame) -> bool:
        return self._input == (frame.width, frame.height, frame.format.name)

    def picture_of(self, frame: av.VideoFrame) -> Picture:
        self._graph.vpush(frame)
        return self._graph.vpull().to_ndarray(format="bgr24")
