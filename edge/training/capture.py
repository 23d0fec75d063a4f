"""Enrolment at the door's own camera: a few poses, with a word of guidance for each."""

import base64
import math
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from edge.access.policy import Security
from edge.access.reasons import Reason
from edge.arrays import Picture
from edge.errors import HardwareError, InputError
from edge.hardware.frames import Frame, Frames
from edge.hardware.sockets import Ask
from edge.languages import translatable
from edge.recognition.checks import is_near
from edge.recognition.crops import make_crop
from edge.recognition.orientation import turn_in_words, turn_needed
from edge.recognition.recogniser import Recogniser
from edge.recognition.same_person import odd_ones_out
from edge.recognition.stills import SIMILAR_SIZE
from edge.store.faces import Origin
from edge.training.intake import IllegibleError, NewFace, crop_face
from edge.vision.face import Face
from edge.vision.legibility import is_legible

MAX_SECONDS = 13.0
READING_SECONDS = 1.0  # for a prompt to be read and followed
POSE_SECONDS = 2.2  # after which any good view will do
MIN_FACES = 3
COMPARING_SECONDS = 0.2  # between the views that are compared
MAX_MISMATCHES = 8  # of those in a row; a few may only be turned too far
# Two people in one light can pass the threshold, but are far less alike than one person's views.
MIN_LINK_SHARE = 1 / 3
_SECOND_PERSON = (
    "somebody else seems to have stepped in, so nothing was stored; try again with one person at "
    "the camera"
)
ONE_AT_A_TIME = translatable("One person at a time")
_TURNED = 0.04  # see Face.turn


class Pose(NamedTuple):
    prompt: str
    is_struck: Callable[[Face], bool] = lambda face: True


POSES = [
    Pose(translatable("Look straight at the camera"), lambda face: abs(face.turn) < _TURNED),
    Pose(translatable("Turn a little to your left"), lambda face: face.turn > _TURNED),
    Pose(translatable("Turn a little to your right"), lambda face: face.turn < -_TURNED),
    Pose(translatable("Look ahead, and lift your chin a little")),
    Pose(translatable("Look at the camera, and smile")),
]


class CancelledError(InputError):
    """The capture was stopped, and nothing of it is kept."""


class _Continuity:
    """Follows one person from view to view, which holds even as they turn into other light."""

    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser = recogniser
        self._templates: list[bytes] = []  # one for each view so far
        self._links: list[float] = []  # each view's similarity to the nearest before it
        self.mismatches = 0  # in a row

    def follows(self, picture: Picture, face: Face) -> bool:
        recogniser = self._recogniser
        probe = recogniser.describe(picture, face)
        if self._templates:
            link = float(recogniser.similarity([probe], self._templates).enrolled.max())
            usual = median(self._links or [link])
            if link < max(recogniser.calibration.likely[Security.STANDARD], MIN_LINK_SHARE * usual):
                self.mismatches += 1
                return False
            self._links.append(link)
        self._templates.append(recogniser.train([[probe]]))
        self.mismatches = 0
        return True


class Guide:
    def __init__(self, recogniser: Recogniser, min_face_share: float) -> None:
        self._recogniser, self._min_share = recogniser, min_face_share
        self._cancelled, self._person = threading.Event(), _Continuity(recogniser)
        self._asked = self._compared = -math.inf
        self.prompt = POSES[0].prompt
        self.taken: list[NewFace] = []

    def cancel(self) -> None:
        """Stops the capture. Any thread may call this."""
        self._cancelled.set()

    def capture(self, frames: Frames) -> list[NewFace]:
        start, problem = None, "the camera gave no frames"
        with closing(frames):
            for frame in frames:
                if start is None:
                    start = self._asked = frame.time
                faces = self._recogniser.detector.faces(frame.picture)
                if isinstance(seen := self._choose(frame, faces), str):
                    self._require_upright(frame)
                    problem, self.prompt = seen.lower(), seen
                else:
                    self._consider(frame, seen)
                done = len(self.taken) == len(POSES) or frame.time - start > MAX_SECONDS
                if done or self._cancelled.is_set():
                    break
        if self._cancelled.is_set():
            raise CancelledError("the capture was cancelled, and nothing was stored")
        if len(self.taken) < MIN_FACES:
            raise InputError(f"too few good views of the face; try again ({problem})")
        if odd_ones_out([face.views for face in self.taken], [], self._recogniser):
            raise InputError(_SECOND_PERSON)
        return self.taken

    def _consider(self, frame: Frame, face: Face) -> None:
        """Takes the view if its pose is due, and it is of the person of the earlier ones."""
        pose, waited = POSES[len(self.taken)], frame.time - self._asked
        self.prompt = POSES[0].prompt if self._person.mismatches else pose.prompt
        if frame.time - self._compared < COMPARING_SECONDS:
            return
        self._compared = frame.time
        if self._person.follows(frame.picture, face):
            if waited > (READING_SECONDS if pose.is_struck(face) else POSE_SECONDS):
                crop, label = make_crop(frame.picture, face), f"pose {len(self.taken) + 1}"
                with suppress(IllegibleError):  # the next view may do
                    self.taken.append(crop_face(crop, label, Origin.CAMERA, self._recogniser))
                    self._asked = frame.time
        elif not self.taken:  # the admin may have been making way
            self._person, self._asked = _Continuity(self._recogniser), frame.time
        elif self._person.mismatches == MAX_MISMATCHES:
            raise InputError(_SECOND_PERSON)

    def _require_upright(self, frame: Frame) -> None:
        if not self.taken and frame.time - self._compared >= COMPARING_SECONDS:
            self._compared = frame.time
            if degrees := turn_needed(frame.picture, self._recogniser.detector):
                raise InputError(
                    f"the camera's picture is {turn_in_words(degrees)}; add {degrees} to rotation "
                    "in the camera's settings"
                )

    def _choose(self, frame: Frame, faces: list[Face]) -> Face | str:
        """Gives the face to enrol, or else what to do about it."""
        if not faces:
            return translatable("Stand in front of the camera")
        if len(faces) > 1 and faces[1].size > SIMILAR_SIZE * faces[0].size:
            return ONE_AT_A_TIME
        if not is_near(frame.picture, faces[0], self._min_share):
            return Reason.TOO_FAR.sentence
        if issue := self._recogniser.quality_issue(frame.picture, faces[0]):
            return issue.sentence
        return faces[0] if is_legible(frame.picture, faces[0]) else Reason.COVERED.sentence


def borrowed_frames(ask: Ask, prompt: Callable[[], str | None]) -> Frames:
    """Gives the running door's frames. While its screen shows a prompt, it judges no face."""
    last, heard = None, time.monotonic()
    while time.monotonic() - heard < 3:
        answer = ask("frame", prompt=prompt())
        if answer["time"] not in (last, None):
            last, heard = answer["time"], time.monotonic()
            jpeg = np.frombuffer(base64.b64decode(answer["jpeg"]), np.uint8)
            yield Frame(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), last)
        time.sleep(0.05)
    raise HardwareError("the door's camera gives no frames; run `foveagate doctor`")
