"""Starts the workers, and keeps the door on the thread that called it."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from queue import Empty, Full, Queue, SimpleQueue

from edge.access.decision import Decision, Reason
from edge.access.keypad import Attempt
from edge.access.lock import State
from edge.admin.setups import outdated, rebuild, recogniser_of
from edge.config import Config
from edge.door.api import admin_counter, screen_counter
from edge.door.camera import MAX_FAILURES, Camera, FrameGrabber
from edge.door.controller import Controller, Input
from edge.door.event_writer import EventWriter
from edge.door.pins import check_pin
from edge.door.pipeline import FacePipeline
from edge.door.supervisor import EXPECTED, Pause, Supervisor, open_store
from edge.errors import HardwareError
from edge.hardware import sockets, systemd
from edge.hardware.clock import Clock
from edge.hardware.keypads import Keypads
from edge.hardware.locks import Lock
from edge.hardware.panel import READ_SECONDS, Panel
from edge.recognition.cache import GalleryCache
from edge.store.people import Entry

TICK_SECONDS = 0.02
REBUILD_SECONDS = 600  # for the few people in hand, who may each have 100 faces
log = logging.getLogger(__name__)


class Service:
    def __init__(self, config: Config, folder: Path, camera: Camera, lock: Lock) -> None:
        self._config, self._folder, self._lock = config, folder, lock
        self._clock, self._panel = Clock(config.clock), Panel(config)
        self._inputs: SimpleQueue[Input] = SimpleQueue()
        self._attempts: Queue[Attempt] = Queue(4)
        self._stopping = self._seen_all = False
        self.supervisor = Supervisor(self._inputs.put)
        self._grabber = FrameGrabber(camera, self.supervisor)
        self._event_writer = EventWriter(folder, config.retention, self._clock, self.supervisor)
        self._door = Controller(config, lock, self._hand_over, self._event_writer.record)
        self.screen = screen_counter(config, self._door, self._grabber, self._inputs.put)
        self.admin = admin_counter(self._door, self._grabber, self.supervisor, self._inputs.put)

    def listen(self, runtime: Path) -> None:
        for name, counter in {"screen": self.screen, "admin": self.admin}.items():
            serve = partial(sockets.serve, runtime / f"{name}.sock", counter)
            self.supervisor.keep_trying(f"{name} socket", serve, watched=False)

    def back_up(self, folder: Path, config: str | None) -> None:
        from edge.admin.automatic_backup import (
            Stick,  # a door without a stick never loads the ciphers
        )

        def follow(pause: Pause) -> None:
            with open_store(self._folder) as store:
                while True:
                    stick.update(store)
                    self.supervisor.report("backup", None)
                    pause(1)

        stick = Stick(folder, config)
        self.supervisor.keep_trying("backup", follow, watched=False)

    def stop(self) -> None:
        """Safe in a signal handler."""
        self._stopping = True

    def run(self) -> None:
        """Until it is stopped, the frames end or anything fails. It leaves the door locked."""
        try:
            self.supervisor.keep_trying("faces", self._judge_faces)
            self.supervisor.keep_trying("store", self._event_writer.keep_books)
            self.supervisor.start("pins", self._check_pins)
            if self._config.keypad.usb:
                self.supervisor.keep_trying("keypad", self._read_keys)
            self._keep_door()
        finally:
            self._lock.close()
            self._panel.close()
            systemd.notify("STOPPING=1")
            self.supervisor.stop(3)

    def _keep_door(self) -> None:
        door, watchdog = self._door, systemd.Watchdog()
        tick = READ_SECONDS if self._panel.has_inputs else TICK_SECONDS
        while not self._stopping:
            events: list[Input] = []
            with suppress(Empty):
                events.append(self._inputs.get(timeout=tick))
            now = time.monotonic()
            door.advance(now)
            self.supervisor.require_progress(now, watchdog.patience)
            for event in [*events, *self._panel.changes(now)]:
                door.take(event, now)
            faults = self.supervisor.faults.copy()
            blind = bool(faults.get("camera") or faults.get("faces"))
            unlocked = door.keeper.state is State.UNLOCKED
            self._panel.show(*door.display.update(now, unlocked, door.scanning(now), blind))
            if "faces" in faults:  # they are judged now, or it is known why not
                watchdog.feed(now, "; ".join(filter(None, faults.values())) or "working")
            if door.at_rest and not self._attempts.unfinished_tasks and self._inputs.empty():
                if self._seen_all:
                    return
                if self._grabber.failures >= MAX_FAILURES:
                    raise HardwareError(f"the camera has failed {MAX_FAILURES} times; restarting")

    def _judge_faces(self, pause: Pause) -> None:
        def paced(people: list[Entry]) -> Iterator[Entry]:
            self.supervisor.report("faces", "the templates are being rebuilt")
            for person in people:
                pause(0)
                self.supervisor.allow("faces", REBUILD_SECONDS)
                yield person

        with open_store(self._folder) as store:
            recogniser = recogniser_of(store)
            if people := outdated(store, recogniser):
                for doubt in rebuild(store, recogniser, paced(people)):
                    log.warning("%s", doubt)
            cache = GalleryCache(store, recogniser)
            pipeline = FacePipeline(self._config.door, cache, self._clock, self._config.camera.noir)
            self.supervisor.report("faces", None)
            self._grabber.open()
            while (frame := self._grabber.next_frame(0.2)) or not self._grabber.ended:
                pause(0)
                now = time.monotonic()
                cache.gallery()  # so that a change is loaded before anybody waits for it
                if frame and self._door.scanning(now) and not self._door.display.prompting(now):
                    self._inputs.put(
                        pipeline.decide(frame, time.monotonic(), self._door.keeper.free)
                    )
                    self._grabber.exposure.follow(frame.picture, pipeline.face, now)
            self._seen_all = True

    def _hand_over(self, attempt: Attempt) -> None:
        with suppress(Full):
            self._attempts.put_nowait(attempt)

    def _check_pins(self, pause: Pause) -> None:
        while True:
            pause(0)
            with suppress(Empty):
                self._inputs.put(self._check_pin(self._attempts.get(timeout=0.2)))
                self._attempts.task_done()

    def _check_pin(self, attempt: Attempt) -> Decision:
        try:
            with open_store(self._folder) as store:
                return check_pin(attempt, store, self._clock)
        except EXPECTED as error:  # a guess that cannot be counted is not checked
            return Decision(time.monotonic(), Reason.STORE_FAULT, detail=str(error))

    def _read_keys(self, pause: Pause) -> None:
        with closing(Keypads()) as keypads:
            while True:
                pause(0)
                self.supervisor.report("keypad", None if keypads.connect() else Keypads.ABSENT)
                for key in keypads.keys(0.5):
                    self._inputs.put(key)
