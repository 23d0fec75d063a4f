"""Enrolment at the door's own camera: a few poses, with a word of guidance for each."""

import base64
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import cv2
import numpy as np

from edge.access.reasons import Reason
from edge.admin.intake import NewFace, crop_face
from edge.errors import HardwareError, InputError
from edge.hardware.frames import Frame, Frames
from edge.hardware.sockets import Ask
from edge.recognition.crops import make_crop
from edge.recognition.recogniser import Recogniser
from edge.recognition.same_person import odd_ones_out, same_person
from edge.recognition.stills import SIMILAR_SIZE
from edge.store.faces import Origin
from edge.vision.covering import is_covered
from edge.vision.face import Face

MAX_SECONDS = 13.0
READING_SECONDS = 1.0  # for a prompt to be read and followed
POSE_SECONDS = 2.2  # after which any good view will do
MIN_FACES = 3
MAX_MISMATCHES = 15  # views in a row; a few may only be turned too far
_TURNED = 0.04  # see Face.turn


class Pose(NamedTuple):
    prompt: str
    is_struck: Callable[[Face], bool] = lambda face: True


POSES = [
    Pose("Look straight at the camera", lambda face: abs(face.turn) < _TURNED),
    Pose("Turn a little to your left", lambda face: face.turn > _TURNED),
    Pose("Turn a little to your right", lambda face: face.turn < -_TURNED),
    Pose("Look ahead, and lift your chin a little"),
    Pose("Look at the camera, and smile"),
]


class CancelledError(InputError):
    """The capture was stopped, and nothing of it is kept."""


class Guide:
    def __init__(self, recogniser: Recogniser, min_face_share: float) -> None:
        self._recogniser, self._min_share = recogniser, min_face_share
        self._cancelled = threading.Event()
        self._mismatches = 0  # since the last view that was taken
        self.prompt = POSES[0].prompt
        self.taken: list[NewFace] = []

    def cancel(self) -> None:
        """From any thread."""
        self._cancelled.set()

    def capture(self, frames: Frames) -> list[NewFace]:
        problem = "the camera gave no frames"
        with closing(frames):
            start = asked = None
            for frame in frames:
                if start is None or asked is None:
                    start = asked = frame.time
                pose, seen = POSES[len(self.taken)], self._look(frame)
                if isinstance(seen, str):
                    problem, self.prompt = seen, seen.capitalize()
                else:
                    self.prompt, waited = pose.prompt, frame.time - asked
                    ready = waited > (READING_SECONDS if pose.is_struck(seen) else POSE_SECONDS)
                    if ready and self._take(frame, seen):
                        asked = frame.time
                if self._is_over() or frame.time - start > MAX_SECONDS:
                    break
        if self._cancelled.is_set():
            raise CancelledError("the capture was cancelled, and nothing was stored")
        if self._mismatches:
            raise InputError(
                "somebody else seems to have stepped in, so nothing was stored; try again with "
                "one person at the camera"
            )
        if len(self.taken) < MIN_FACES:
            raise InputError(f"too few good views of the face; try again ({problem})")
        return self.taken

    def _is_over(self) -> bool:
        done = len(self.taken) == len(POSES) or self._mismatches == MAX_MISMATCHES
        return done or self._cancelled.is_set()

    def _take(self, frame: Frame, seen: Face) -> bool:
        """Only if it is the person of the earlier views."""
        crop, label = make_crop(frame.picture, seen), f"pose {len(self.taken) + 1}"
        face = crop_face(crop, label, Origin.CAMERA, self._recogniser)
        if self.taken and not self._agree(face):
            self._mismatches += 1
            self.prompt = POSES[0].prompt  # a view from the front settles it
            return False
        self._mismatches = 0
        self.taken.append(face)
        return True

    def _agree(self, face: NewFace) -> bool:
        """Strangers in one light can be alike by the door's bar, but not as one person's views."""
        known, recogniser = [each.views for each in self.taken], self._recogniser
        return same_person([face.views], known, recogniser) and not odd_ones_out(
            [*known, face.views], [], recogniser
        )

    def _look(self, frame: Frame) -> Face | str:
        """The face, or what to do about it."""
        faces = self._recogniser.detector.faces(frame.picture)
        if not faces:
            return "stand in front of the camera"
        if len(faces) > 1 and faces[1].size > SIMILAR_SIZE * faces[0].size:
            return "one person at a time"
        if faces[0].size < self._min_share * min(frame.picture.shape[:2]):
            return Reason.TOO_FAR.hint
        if issue := self._recogniser.quality_issue(frame.picture, faces[0]):
            return issue.hint
        return Reason.COVERED.hint if is_covered(frame.picture, faces[0]) else faces[0]


def borrowed_frames(ask: Ask, prompt: Callable[[], str | None]) -> Frames:
    """From the running door. While its screen shows a prompt, it judges no face."""
    last, heard = None, time.monotonic()
    while time.monotonic() - heard < 3:
        answer = ask("frame", prompt=prompt())
        if answer["time"] not in (last, None):
            last, heard = answer["time"], time.monotonic()
            jpeg = np.frombuffer(base64.b64decode(answer["jpeg"]), np.uint8)
            yield Frame(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), last)
        time.sleep(0.05)
    raise HardwareError("the door's camera gives no frames; run `foveagate doctor`")
