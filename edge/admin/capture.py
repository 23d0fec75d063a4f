"""Enrolment at the door's own camera: a few poses, with a word of guidance for each."""

import base64
import time
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from edge.access.decision import HINTS, Reason
from edge.errors import HardwareError, InputError
from edge.hardware.frames import Frame, Frames
from edge.hardware.sockets import Ask
from edge.recognition.crops import make_crop
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import SIMILAR_SIZE
from edge.vision.face import Face

LONGEST_SECONDS = 13.0
READING_SECONDS = 1.0  # for a prompt to be read and followed
POSE_SECONDS = 2.2  # after which any good view will do
MIN_FACES = 3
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


class Guide:
    def __init__(self, recogniser: Recogniser, least_face_share: float) -> None:
        self._recogniser, self._least_share = recogniser, least_face_share
        self.prompt = POSES[0].prompt
        self.taken: list[bytes] = []

    def capture(self, frames: Frames) -> dict[bytes, str]:
        """Enrolment faces, and where each came from."""
        start = asked = problem = None
        for frame in frames:
            start, asked = start or frame.time, asked or frame.time
            pose, seen = POSES[len(self.taken)], self._look(frame)
            problem = seen if isinstance(seen, str) else problem
            self.prompt = seen.capitalize() if isinstance(seen, str) else pose.prompt
            waited = frame.time - asked
            ready = isinstance(seen, Face) and (pose.is_struck(seen) or waited > POSE_SECONDS)
            if isinstance(seen, Face) and ready and waited > READING_SECONDS:
                self.taken.append(make_crop(frame.picture, seen))
                asked = frame.time
            if len(self.taken) == len(POSES) or frame.time - start > LONGEST_SECONDS:
                break
        frames.close()
        if len(self.taken) < MIN_FACES:
            raise InputError(
                f"too few good views of the face; try again ({problem or 'no frames'})"
            )
        return {crop: f"pose {number}" for number, crop in enumerate(self.taken, 1)}

    def _look(self, frame: Frame) -> Face | str:
        """The face, or what to do about it."""
        faces = self._recogniser.locator.faces(frame.picture)
        if not faces:
            return "stand in front of the camera"
        if len(faces) > 1 and faces[1].size > SIMILAR_SIZE * faces[0].size:
            return "one person at a time"
        if faces[0].size < self._least_share * min(frame.picture.shape[:2]):
            return HINTS[Reason.TOO_FAR]
        quality_issue = self._recogniser.quality_issue(frame.picture, faces[0])
        return HINTS[quality_issue] if quality_issue else faces[0]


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
