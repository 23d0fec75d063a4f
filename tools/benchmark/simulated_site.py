"""Runs Mosquitto on loopback, and real bridges that have real stores but no door behind them."""

import getpass
import os
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from edge.admin.actors import full_admin
from edge.admin.site import pairing
from edge.bridge import broker
from edge.bridge.joining import ask_to_join
from edge.bridge.protocol import is_shared
from edge.bridge.receipts import Receipts
from edge.bridge.service import serve
from edge.config import ClockConfig, Config, MqttConfig
from edge.errors import FoveagateError
from edge.formats.site_keys import Code
from edge.hardware.sockets import Answer
from edge.store.store import Store

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ.get('PATH')}{os.pathsep}/usr/sbin")
SHIPPED = Path(__file__).parents[2] / "firmware_config/files"
Found = TypeVar("Found")


def until(condition: Callable[[], Found], seconds: float = 90) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise FoveagateError(f"still waiting after {seconds} s")
        time.sleep(0.01)
    return found


class Mosquitto:
    def __init__(self, folder: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port: int = probe.getsockname()[1]
        folder.mkdir(parents=True)
        self.folder = folder
        self._process: subprocess.Popen[bytes] | None = None
        self.configure("allow_anonymous true\nset_tcp_nodelay true")

    def configure(self, text: str) -> None:
        start = f"user {getpass.getuser()}\nlistener {self.port} 127.0.0.1\n"
        (self.folder / "mosquitto.conf").write_text(f"{start}{text}\n")

    def configure_as_installed(self, state: Path) -> None:
        """Uses the files that the primary in `state` has made."""
        text = (SHIPPED / "mosquitto.conf").read_text().replace("listener 8883", "")
        text = text.replace("/run/foveagate-broker/acl", str(SHIPPED / "mosquitto.acl"))
        self.configure(text.replace("/run/foveagate-broker", str(state / broker.FOLDER)))

    def start(self) -> None:
        if not MOSQUITTO:
            raise FoveagateError("this needs Mosquitto: sudo apt install mosquitto")
        with (self.folder / "log").open("a") as log:
            line = [MOSQUITTO, "-c", str(self.folder / "mosquitto.conf")]
            self._process = subprocess.Popen(line, stdout=log, stderr=log)
        until(self._listens)

    def send_signal(self, number: int) -> None:
        if self._process:
            self._process.send_signal(number)

    def peak_bytes(self) -> int:
        """Gives the most memory that the broker has held."""
        status = Path(f"/proc/{self._process and self._process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) << 10

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def _listens(self) -> bool:
        if self._process and self._process.poll() is not None:
            raise FoveagateError((self.folder / "log").read_text())
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False


class SimulatedDoor:
    def __init__(self, folder: Path, mqtt: MqttConfig) -> None:
        self.folder, self.config = folder, Config(mqtt=mqtt, clock=ClockConfig(source="system"))
        self.store = Store(folder)
        self.asked: list[tuple[str, dict[str, object]]] = []
        self.health: Answer = {
            "faults": {}, "lock": "locked", "open": False, "mode": "normal", "fire_alarm": False
        }  # fmt: skip
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def ask(self, verb: str, **arguments: object) -> Answer:
        if verb in ("status", "health"):
            return self.health
        self.asked.append((verb, arguments))
        return {}

    def start(self) -> None:
        self._stopping.clear()
        arguments = self.config, self.folder, self.ask, self._stopping.is_set
        self._thread = threading.Thread(target=serve, args=arguments, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread:
            self._thread.join()

    def close(self) -> None:
        self.stop()
        self.store.close()

    def invite(self, name: str) -> Code:
        return Code.parse(
            pairing.invite(self.store, full_admin("admin"), self.config.mqtt, name).split()[4]
        )

    def join(self, code: Code) -> None:
        member = ask_to_join(self.config.mqtt, code, "127.0.0.1")
        pairing.join(self.store, full_admin("admin"), member.model_dump(mode="json"))

    def has_all_of(self, primary: "SimulatedDoor") -> bool:
        """Says whether it has the primary's receipt for every subject, as that is now."""
        if not (keys := pairing.site_keys(primary.store)):
            return False
        receipts = Receipts(keys)
        return self.store.replication.receipt_digests() == {
            receipts.label(subject): receipts.digest(digest)
            for subject, digest in primary.store.records.digests().items()
            if digest and is_shared(subject)
        }
