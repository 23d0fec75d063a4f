"""The worker that puts each frame through the face pipeline, and has the door learn."""

import gc
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.access.person import Person
from edge.config import Config
from edge.door.camera import FrameGrabber
from edge.door.controller import Capture, Input, Status
from edge.door.learning import Learner
from edge.door.pipeline import FacePipeline
from edge.door.posing import UnattendedGuide
from edge.door.supervisor import Pause, Supervisor, open_store
from edge.hardware.frames import Frames
from edge.recognition.camera_watch import CameraWatch
from edge.recognition.recogniser import Recogniser
from edge.store.store import Store
from edge.training.setups import gallery_cache, outdated, rebuild, recogniser_of

REBUILD_SECONDS = 600  # for the few people in hand, who may each have 100 faces
log = logging.getLogger(__name__)


class FaceWorker:
    def __init__(
        self, config: Config, folder: Path, camera: FrameGrabber, supervisor: Supervisor
    ) -> None:
        self._config, self._folder = config, folder
        self._camera, self._supervisor = camera, supervisor
        self.recogniser: Recogniser | None = None
        self.learner: Learner | None = None
        self.ended = False  # as a recording does

    def run(
        self, status: Callable[[], Status], post: Callable[[Input], None], pause: Pause
    ) -> None:
        with open_store(self._folder) as store:
            recogniser = self._prepare(store, pause)
            gallery = gallery_cache(store, recogniser).gallery
            pipeline = FacePipeline(self._config, recogniser, gallery)
            watch = CameraWatch(recogniser.detector, self._config.camera.rotation)
            gc.freeze()  # or a full collection would walk all that is loaded, while a frame waits
            self._supervisor.report("faces", None)
            self._camera.open()
            posed: float | None = None
            with self._learning(recogniser):
                while (frame := self._camera.next_frame(0.2)) or not self._camera.ended:
                    pause(0)
                    gallery()  # so that a change is loaded before anybody waits for it
                    door = status()
                    if (began := door.posing_since) and began != posed:
                        guide, posed = UnattendedGuide(self._config, recogniser), began
                        frames = self._poses(guide, lambda: status().posing_since, post, pause)
                        post(guide.pose(began, frames, gallery))
                    elif frame and door.wants_faces:
                        seen = pipeline.observe(frame, time.monotonic(), door.holder, door.need)
                        if not (watch.is_turned and seen.issue):  # no hint would help them
                            post(seen)
                        self._camera.exposure.follow(frame.picture, pipeline.face, frame.time)
                    if frame:
                        watch.follow(frame.picture, frame.time)
                        self._camera.view_fault = watch.fault
                        self._camera.wanted_rotation = watch.wanted_rotation
            self.ended = True

    def _poses(
        self,
        guide: UnattendedGuide,
        posing_since: Callable[[], float | None],
        post: Callable[[Input], None],
        pause: Pause,
    ) -> Frames:
        """Gives frames until the member cancels or the camera stops, and shows each prompt."""
        began = posing_since()
        while posing_since() == began and (frame := self._camera.next_frame(1)):
            pause(0)
            post(Capture(guide.prompt))
            yield frame

    def _prepare(self, store: Store, pause: Pause) -> Recogniser:
        def paced(people: list[Person]) -> Iterator[Person]:
            self._supervisor.report("faces", "the templates are being rebuilt")
            for person in people:
                pause(0)
                self._supervisor.allow("faces", REBUILD_SECONDS)
                yield person

        recogniser = recogniser_of(store)
        people = outdated(store, recogniser)
        # The doubts name people, which the journal must not.
        if people and (doubts := rebuild(store, recogniser, paced(people))):
            log.warning("the rebuild left %d doubts; run `foveagate doctor`", len(doubts))
        return recogniser

    @contextmanager
    def _learning(self, recogniser: Recogniser) -> Iterator[None]:
        """Runs a learner for as long as this store and this recogniser serve."""
        learner, stop = Learner(self._folder, recogniser, self._config), threading.Event()
        self.recogniser, self.learner = recogniser, learner
        self._supervisor.report("learning", None)
        self._supervisor.start("learning", lambda _: learner.run(stop), watched=False)
        try:
            yield
        finally:
            self.recogniser = self.learner = None
            stop.set()
