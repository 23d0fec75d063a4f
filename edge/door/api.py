"""The screen, an admin and the bridge each have their own requests, and cannot use the others'."""

import base64
import math
import time
from collections.abc import Callable
from typing import Protocol

import cv2

from edge.access.authorise import Request
from edge.access.decision import Decision
from edge.access.enrolment import Shown
from edge.access.keypad import KEYS
from edge.access.lock import is_fresh
from edge.access.modes import MAX_HOLD_SECONDS, NEEDS_TIMER, Mode
from edge.access.reasons import Reason
from edge.config import Config
from edge.door.camera import FrameGrabber
from edge.door.controller import BellConnected, Capture, Input, ReadCard, Release, Status, TestKeys
from edge.hardware.frames import Frame
from edge.hardware.panel import Switch
from edge.hardware.readers import Misread
from edge.hardware.sockets import Answer, Ask
from edge.vision.warps import shrink

PREVIEW_SIDE = 640
PICTURE_SECONDS = 5.0  # after the bell, for which the screen says that a picture is sent
_REFUSALS = {
    Reason.LOCKED_DOWN: "the door is in lockdown; end the lockdown first",
    Reason.CANNOT_HOLD: NEEDS_TIMER,
    Reason.CLOCK_UNSET: "a hold needs a trusted clock; run `foveagate clock set`",
    Reason.STORE_FAULT: "the door cannot read its store, so it stays locked",
    Reason.LOCK_FAULT: "the lock did not answer; the events say why",
}


class RunningDoor(Protocol):
    status: Status
    camera: FrameGrabber
    uses_camera: bool

    def post(self, event: Input) -> None: ...

    def ask(self, event: Input) -> object:
        """Posts it, and waits for the controller's reply."""

    def request(self, request: Request) -> Decision: ...

    def follows_primary(self) -> bool: ...


def screen_api(config: Config, door: RunningDoor) -> Ask:
    def view() -> Answer:
        return door.status.view._asdict()

    def preview() -> Answer:
        return _picture(door.camera.latest if door.status.shows_video else None, PREVIEW_SIDE, 70)

    def key(key: str) -> Answer:
        if config.keypad.screen and key in KEYS:
            door.post(key)
        return {}

    def bell() -> Answer:
        if config.web.bell:
            door.post(Switch("bell", True))
        return {}

    def shown(session: int, language: str) -> Answer:
        """Says that the screen shows an enrolment, which cannot go on without one."""
        if language in config.web.language:
            door.post(Shown(int(session), language))
        return {}

    return _api(view, preview, key, bell, shown)


def admin_api(door: RunningDoor) -> Ask:
    def health() -> Answer:
        return _health(door)

    def frame(prompt: str | None = None) -> Answer:
        """Gives the latest frame. The screen shows any prompt, and for a moment judges no face."""
        if prompt is not None:
            door.post(Capture(str(prompt)))
        return _picture(door.camera.latest, None, 97)

    def unlock(by: str) -> Answer:
        return _request(door, Reason.BY_ADMIN, by)

    def hold(by: str, seconds: float) -> Answer:
        if not 0 < seconds <= MAX_HOLD_SECONDS:
            return {"refused": f"a hold may last {MAX_HOLD_SECONDS} seconds at most"}
        return _request(door, Reason.HOLD_OPEN, by, seconds)

    def release(by: str) -> Answer:
        return {"hours_kept": door.ask(Release(str(by))) is Mode.HOLD_OPEN}

    def read_card(listener: str = "") -> Answer:
        read = door.ask(ReadCard(str(listener)))
        return (
            {"card": None, "misread": read.cause} if isinstance(read, Misread) else {"card": read}
        )

    def test_keys(start: bool = False) -> Answer:
        if start:
            door.ask(TestKeys())
        return door.status.key_test._asdict()

    return _api(health, frame, unlock, hold, release, read_card, test_keys)


def bridge_api(config: Config, door: RunningDoor) -> Ask:
    def status(bell_connected: bool = False) -> Answer:
        if bell_connected:
            door.post(BellConnected())
        return _health(door)

    def unlock(by: str) -> Answer:
        if not config.mqtt.unlock:
            return {"refused": "remote unlock is off; turn on mqtt.unlock in the settings"}
        return _request(door, Reason.REMOTE_UNLOCK, by)

    def unlock_for_primary(by: str) -> Answer:
        if not door.follows_primary():
            return {"refused": "this door follows no other"}
        return _request(door, Reason.BY_ADMIN, by)

    def release(by: str) -> Answer:
        door.ask(Release(str(by), both=True))  # "Lock" must lock
        return {}

    def picture() -> Answer:
        if not config.mqtt.sends_picture:
            return {"refused": "pictures are off; set mqtt.host, and turn on mqtt.picture"}
        if time.monotonic() - door.status.rang > PICTURE_SECONDS:
            return {"refused": "a picture is taken only when the bell has just rung"}
        return _picture(door.camera.latest, PREVIEW_SIDE, 80)

    return _api(status, unlock, unlock_for_primary, release, picture)


def _api(*verbs: Callable[..., Answer]) -> Ask:
    by_name = {verb.__name__: verb for verb in verbs}
    return lambda verb, **arguments: by_name[verb](**arguments)


def _health(door: RunningDoor) -> Answer:
    status = door.status
    return {
        "faults": dict(status.faults),
        "uses_camera": door.uses_camera,
        "frame_rate": round(door.camera.rate(), 1),
        "wanted_rotation": door.camera.wanted_rotation,
        "lock": "unlocked" if status.unlocked else "locked",
        "open": status.is_open,
        "mode": status.mode,
        "hold_seconds": math.ceil(status.hold_seconds),
        "unlock_hours": status.unlock_hours,
        "fire_alarm": status.fire_alarm,
    }


def _request(door: RunningDoor, reason: Reason, by: str, seconds: float = 0) -> Answer:
    decision = door.request(Request(time.monotonic(), reason, str(by), seconds))
    if decision.granted:
        return {}
    return {"refused": _REFUSALS.get(decision.reason, "the door was too slow to act; try again")}


def _picture(frame: Frame | None, max_side: int | None, quality: int) -> Answer:
    if not (frame and is_fresh(frame.time, time.monotonic())):
        return {"jpeg": None, "time": None}
    picture = frame.picture
    if max_side and max(picture.shape) > max_side:
        picture = shrink(picture, max_side / max(picture.shape))
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return {"jpeg": base64.b64encode(jpeg).decode(), "time": frame.time}
