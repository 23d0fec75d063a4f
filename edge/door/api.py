"""What the screen may ask of the door, and what an admin may. Neither can ask the other's."""

import base64
import time
from collections.abc import Callable

import cv2

from edge.access.cues import Cue
from edge.access.decision import Decision, Reason
from edge.access.keypad import KEYS
from edge.access.lock import State, is_fresh
from edge.config import Config
from edge.door.camera import FrameGrabber
from edge.door.controller import Controller, Input
from edge.door.supervisor import Supervisor
from edge.hardware.frames import Frame
from edge.hardware.sockets import Answer, Ask
from edge.vision.warps import shrink

PREVIEW_SIDE = 640
Post = Callable[[Input], None]


def screen_counter(config: Config, door: Controller, eye: FrameGrabber, post: Post) -> Ask:
    def view() -> Answer:
        return door.display.view._asdict()

    def preview() -> Answer:
        frame = eye.latest if door.display.view.cue is not Cue.ASLEEP else None
        return _picture(frame, PREVIEW_SIDE, 70)

    def key(key: str) -> Answer:
        if config.keypad.screen and key in KEYS:
            post(key)
        return {}

    return _counter(view, preview, key)


def admin_counter(door: Controller, eye: FrameGrabber, supervisor: Supervisor, post: Post) -> Ask:
    def health() -> Answer:
        return {
            "faults": {part: fault for part, fault in supervisor.faults.copy().items() if fault},
            "frame_rate": round(eye.rate(), 1),
            "lock": "unlocked" if door.keeper.state is State.UNLOCKED else "locked",
            "open": door.contact.is_open,
        }

    def frame(prompt: str | None = None) -> Answer:
        """With a prompt, the screen shows it, and for a moment no face is judged."""
        if prompt is not None:
            door.display.prompt(str(prompt), time.monotonic())
        return _picture(eye.latest, None, 97)

    def unlock(by: str) -> Answer:
        post(Decision(time.monotonic(), Reason.BY_ADMIN, detail=str(by)))
        return {}

    return _counter(health, frame, unlock)


def _counter(*verbs: Ask) -> Ask:
    by_name = {verb.__name__: verb for verb in verbs}
    return lambda verb, **arguments: by_name[verb](**arguments)


def _picture(frame: Frame | None, longest: int | None, quality: int) -> Answer:
    if not (frame and is_fresh(frame.time, time.monotonic())):
        return {"jpeg": None, "time": None}
    picture = frame.picture
    if longest and max(picture.shape) > longest:
        picture = shrink(picture, longest / max(picture.shape))
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return {"jpeg": base64.b64encode(jpeg).decode(), "time": frame.time}
