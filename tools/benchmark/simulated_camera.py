"""Simulates a network camera with mediamtx, and a thread that sends it H.264 in real time."""

import io
import itertools
import json
import os
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av

from edge.errors import FoveagateError
from tools.benchmark.simulated_site import until
from tools.h264 import RATE

_INSTALLED_BY_CI = Path(__file__).parents[2] / ".venv-mediamtx/bin"
MEDIAMTX = shutil.which("mediamtx", path=f"{os.environ.get('PATH')}{os.pathsep}{_INSTALLED_BY_CI}")
USER = "door"


class SimulatedCamera:
    def __init__(self, folder: Path, password: str, background: list[bytes]) -> None:
        """It repeats the packets of `background` whenever it has no visit to show."""
        if not MEDIAMTX:
            raise FoveagateError("this needs mediamtx, from its makers or from conda-forge")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.url = f"rtsp://{USER}@127.0.0.1:{self._port}/door"
        self.sending = threading.Event()  # while it is clear, frames wait and then come in a rush
        self.sending.set()
        self.visit_began = 0.0  # when the latest visit's first frame was taken
        self._background, self._visit, self._closed = background, list[bytes](), False
        (settings := folder / "mediamtx.yml").write_text(json.dumps(self._settings(password)))
        self.server = subprocess.Popen([MEDIAMTX, settings], cwd=folder, stdout=subprocess.DEVNULL)
        self._thread = threading.Thread(target=self._send, daemon=True)
        self._started = threading.Event()
        until(self._listens)
        self._thread.start()
        until(self._started.is_set)

    def show(self, visit: list[bytes]) -> None:
        """Plays the visit once, from the next frame on."""
        self._visit = visit

    def close(self) -> None:
        self._closed = True
        self.sending.set()
        self.server.kill()
        self.server.wait()
        self._thread.join()

    def _settings(self, password: str) -> dict[str, object]:
        users = [
            {"user": "any", "permissions": [{"action": "publish"}]},
            {"user": USER, "pass": password, "permissions": [{"action": "read"}]},
        ]
        return dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False) | {
            "rtspAddress": f"127.0.0.1:{self._port}",
            "rtspTransports": ["tcp"],
            "authInternalUsers": users,
            "readTimeout": "60s",
            "writeQueueSize": 8192,
            "paths": {"all_others": {}},
        }

    def _listens(self) -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)):
            return True
        return False

    def _packets(self) -> Iterator[bytes]:
        while True:
            yield from itertools.takewhile(lambda _: not self._visit, self._background)
            if visit := self._visit:
                self._visit, self.visit_began = [], time.monotonic()
                yield from visit

    def _send(self) -> None:
        url, options = f"rtsp://127.0.0.1:{self._port}/door", {"rtsp_transport": "tcp"}
        with (
            suppress(av.FFmpegError),  # the server has been closed
            av.open(io.BytesIO(b"".join(self._background)), format="h264") as sample,
            av.open(url, "w", format="rtsp", options=options) as output,
        ):
            stream = output.add_stream_from_template(sample.streams.video[0])
            start, packets = time.monotonic(), self._packets()
            for number in itertools.takewhile(lambda _: not self._closed, itertools.count()):
                time.sleep(max(0, start + number / RATE - time.monotonic()))
                self.sending.wait()
                packet = av.Packet(next(packets))
                packet.stream, packet.time_base = stream, Fraction(1, RATE)
                packet.pts = packet.dts = number
                output.mux(packet)
                self._started.set()
