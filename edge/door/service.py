"""Starts the workers, and keeps the door on the thread that called it."""

import time
from concurrent.futures import Future
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import cast

from edge.access.authorise import Request
from edge.access.decision import Decision, Fault
from edge.access.reasons import Reason
from edge.access.session import Attempt
from edge.config import Config
from edge.door.api import admin_api, bridge_api, screen_api
from edge.door.camera import Camera, FrameGrabber
from edge.door.checker import Checked, Checker, sample_to_learn
from edge.door.controller import Controller, Input
from edge.door.enrolling import Registrar
from edge.door.event_writer import EventWriter
from edge.door.faces import FaceWorker
from edge.door.maintenance import Maintenance
from edge.door.relay import RelayWorker
from edge.door.supervisor import EXPECTED, Pause, SharedStore, Supervisor, cause_of, open_store
from edge.errors import FoveagateError
from edge.hardware import sockets, systemd
from edge.hardware.clock import Clock
from edge.hardware.keypads import Keypads
from edge.hardware.locks import Lock
from edge.hardware.panel import READ_SECONDS, Panel
from edge.hardware.readers.kinds import open_reader
from edge.paths import BACKUP_KEY
from edge.store.situation import read_situation

TICK_SECONDS = 0.02
SETTINGS_SECONDS = 0.1  # between looks for a lockdown
REPLY_SECONDS = 2.0
RUNNING_FILE = "running"  # is left in the state folder unless the service stops in good order
CRASH = Fault("service", "it started again after a crash or a power cut")


class Service:
    def __init__(self, config: Config, folder: Path, camera: Camera, lock: Lock) -> None:
        self._config, self._folder = config, folder
        self._clock, self._panel = Clock(config.clock), Panel(config)
        self._inputs: SimpleQueue[tuple[Input | None, Future[object] | None]] = SimpleQueue()
        # Hashing a PIN is slow, so PINs have a queue of their own and delay no face or card.
        self._pins: SimpleQueue[Attempt] = SimpleQueue()
        self._credentials: SimpleQueue[Attempt] = SimpleQueue()
        self._stopping = False
        self._supervisor, self._settings = Supervisor(self.post), SharedStore(folder)
        self.uses_camera = config.uses_camera
        self.camera = FrameGrabber(camera, self._supervisor)
        self._faces = FaceWorker(config, folder, self.camera, self._supervisor)
        self._moment = self._clock()  # renewed by a worker, since a battery clock is slow to read
        self._events = EventWriter(folder, config.retention, lambda: self._moment)
        self._relay = RelayWorker(lock, self._supervisor)
        self._registrar = Registrar(folder, self._clock, lambda: self._faces.recogniser)
        self._door = Controller(
            config, self._relay, self._queue_check, self._events.record, self._registrar.offer
        )
        self.status = self._door.status(time.monotonic())
        self.screen, self.admin = screen_api(config, self), admin_api(self)
        self.bridge = bridge_api(config, self)

    def listen(self, runtime: Path) -> None:
        for name, api in ("screen", self.screen), ("admin", self.admin), ("bridge", self.bridge):
            serve = partial(sockets.serve, runtime / f"{name}.sock", api)
            self._supervisor.keep_trying(f"{name} socket", serve, watched=False)

    def back_up(self, folder: Path, config: Path | None) -> None:
        """Keeps a backup in that folder, from the moment that a passphrase is set."""

        def follow(pause: Pause) -> None:
            while not (self._folder / BACKUP_KEY).exists():
                self._supervisor.report("backup", None)
                pause(1)
            from edge.formats.automatic_backup import BackupWriter  # its ciphers load slowly

            writer = BackupWriter(folder, config)
            with open_store(self._folder) as store:
                while True:
                    try:
                        writer.update(store)
                    except FoveagateError as error:
                        self._supervisor.report("backup", error)
                        pause(writer.rest)  # or a full stick would be filled again and again
                        raise
                    self._supervisor.report("backup", None)
                    pause(1)

        self._supervisor.keep_trying("backup", follow, watched=False)

    def run(self) -> None:
        """Runs until it is stopped, frames end or anything fails, and leaves the door locked."""
        running = self._folder / RUNNING_FILE
        try:
            with suppress(OSError):  # a disk that cannot be written has a fault of its own
                if running.exists():
                    self._events.record(CRASH)
                running.touch(0o600)
            self._start_workers()
            self._run_loop()
            with suppress(OSError):
                running.unlink()
        finally:
            self._relay.close()
            self._door.close(time.monotonic())
            self._panel.close()
            systemd.notify("STOPPING=1")
            self._supervisor.stop(3)

    # For other threads.

    def stop(self) -> None:
        """Asks the service to stop. It is safe to call this in a signal handler."""
        self._stopping = True

    def post(self, event: Input) -> None:
        self._inputs.put((event, None))

    def ask(self, event: Input | None) -> object:
        reply: Future[object] = Future()
        self._inputs.put((event, reply))
        return reply.result(REPLY_SECONDS)

    def request(self, request: Request) -> Decision:
        """A lockdown that began or ended a moment ago counts."""
        if not self._read_settings():
            return Decision(request.time, Reason.STORE_FAULT)
        decision = cast(Decision, self.ask(request))
        if decision.granted and not self._relay.confirms_last_pulse():
            decision = Decision(request.time, Reason.LOCK_FAULT)
        self.ask(None)  # so that the status shows the lock's answer
        return decision

    def follows_primary(self) -> bool:
        with suppress(*EXPECTED), self._settings.opened() as store:
            return store.doors.primary_name() is not None
        return False

    # The door's own thread.

    def _start_workers(self) -> None:
        config, supervisor = self._config, self._supervisor
        supervisor.start("lock", self._relay.run)
        if config.uses_camera:
            supervisor.keep_trying(
                "faces", partial(self._faces.run, lambda: self.status, self.post)
            )
        else:
            supervisor.report("faces", None)
        supervisor.keep_trying("store", partial(self._events.run, supervisor))
        supervisor.start("settings", self._follow_settings)
        checker = Checker(config, self._clock, lock_answers=self._relay.answers)
        supervisor.start("credentials", partial(self._check, checker, self._credentials))
        supervisor.start("pins", partial(self._check, checker, self._pins))
        supervisor.start("enrolment", partial(self._registrar.run, self.post), watched=False)
        maintenance = Maintenance(
            self._folder,
            config.retention,
            self._clock,
            self._events,
            lambda: self._faces.recogniser,
        )
        supervisor.keep_trying("maintenance", partial(maintenance.run, supervisor), watched=False)
        if config.keypad.usb:
            supervisor.keep_trying("keypad", self._read_keys)
        if config.has_reader:
            supervisor.keep_trying("reader", self._read_cards)

    def _run_loop(self) -> None:
        door, watchdog = self._door, systemd.Watchdog()
        tick = READ_SECONDS if self._panel.has_inputs else TICK_SECONDS
        while not self._stopping:
            event = reply = answer = None
            with suppress(Empty):
                event, reply = self._inputs.get(timeout=tick)
            now = time.monotonic()
            door.advance(now)
            self._supervisor.require_progress(now, watchdog.timeout)
            if event is not None:
                answer = door.take(event, now)
            for switch in self._panel.changes(now):
                door.take(switch, now)
            self.status = status = door.status(now)
            if reply:
                reply.set_result(answer)
            self._panel.show(status.led, status.buzzer)
            if self._supervisor.has_heard_from("faces"):  # they are judged, or it is known why not
                watchdog.feed(now, "; ".join(status.faults.values()) or "working")
            if self._faces.ended and self._inputs.empty() and door.at_rest:
                return

    def _queue_check(self, attempt: Attempt) -> None:
        (self._credentials if attempt.digits is None else self._pins).put(attempt)

    # Workers.

    def _follow_settings(self, pause: Pause) -> None:
        with closing(self._settings):
            while True:
                pause(SETTINGS_SECONDS if self._read_settings() else 1)

    def _read_settings(self) -> bool:
        """The event writer reports a store that cannot be read."""
        self._moment = self._clock()
        with suppress(*EXPECTED), self._settings.opened() as store:
            situation = read_situation(store, self._config, self._moment)
            if situation.moment:  # loading the holidays is slow, so no visitor is left to do it
                situation.calendar.holidays(situation.moment.year)
            self.post(situation)
            return True
        return False

    def _check(self, checker: Checker, attempts: SimpleQueue[Attempt], pause: Pause) -> None:
        with closing(SharedStore(self._folder)) as shared:
            while True:
                pause(0)
                try:
                    attempt = attempts.get(timeout=0.2)
                except Empty:
                    with suppress(*EXPECTED), shared.opened():  # ready, and never a replaced file
                        pass
                    continue
                try:
                    with shared.opened() as store:
                        checked = checker.check(store, attempt)
                except EXPECTED as error:  # a guess that cannot be counted is not checked
                    fault = Decision(attempt.time, Reason.STORE_FAULT, detail=cause_of(error))
                    checked = Checked(attempt, fault)
                self.post(checked)
                if (sample := sample_to_learn(checked)) and (learner := self._faces.learner):
                    learner.offer(*sample, moment.date() if (moment := self._clock()) else None)

    def _read_keys(self, pause: Pause) -> None:
        with closing(Keypads(self._config.reader.device)) as keypads:
            while True:
                pause(0)
                self._supervisor.report("keypad", None if keypads.connect() else Keypads.ABSENT)
                for key in keypads.keys(0.5):
                    self.post(key)

    def _read_cards(self, pause: Pause) -> None:
        with closing(open_reader(self._config.reader)) as reader:
            while True:
                pause(0)
                for read in reader.read(0.5):
                    self.post(read)
                if misread := reader.misreads.take():
                    self.post(misread)
                self._supervisor.report("reader", reader.fault())
