"""Trying the camera, the lock and the keypad, through the door that is running."""

from contextlib import closing
from typing import NamedTuple

from edge.access.keypad import TEST_DIGITS, KeyTestResult
from edge.access.reasons import Reason
from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.arrays import Picture
from edge.config import Config
from edge.errors import HardwareError
from edge.hardware.sockets import Ask
from edge.recognition.camera_watch import BLANK, is_blank
from edge.recognition.checks import view_issue
from edge.recognition.orientation import turn_in_words, turn_needed
from edge.recognition.recogniser import Recogniser
from edge.training.capture import POSES, borrowed_frames
from edge.vision.legibility import is_legible
from edge.vision.scheduler import thumbnail

MAX_FRAMES, LOOK_SECONDS = 3, 4.0  # it gives up once it has had both
_NO_FACE = "No face is in the picture. Stand where a visitor would, and look at the camera."
_ADVICE = {
    Reason.TOO_FAR: "Your face is too small in the picture. Stand closer, or move the camera "
    "towards where a visitor stands.",
    Reason.TOO_DARK: "Your face is too dark. Put a lamp above the camera, and avoid a window or "
    "the sky behind you.",
    Reason.BLURRED: "Your face is blurred. Hold still, clean the lens and check its focus.",
    Reason.NOT_FACING: "Your face is turned away. Look at the camera, and mount it at face height.",
    Reason.COVERED: "Your face is covered or unclear. Keep the phone away from it.",
}


class Result(NamedTuple):
    passed: bool | None  # None while the trial goes on
    text: str
    rotation: int | None = None  # the setting that would make the picture upright


def try_camera(actor: Actor, ask: Ask, config: Config, recogniser: Recogniser) -> Result:
    """Watches for a few seconds, since the admin looks at their phone first."""
    require_admin(actor)
    start = None
    try:
        with closing(borrowed_frames(ask, lambda: POSES[0].prompt)) as frames:
            for count, frame in enumerate(frames, 1):
                start = start or frame.time
                result = judge_view(frame.picture, config, recogniser)
                is_late = count >= MAX_FRAMES and frame.time - start > LOOK_SECONDS
                if result.passed or result.rotation is not None or is_late:
                    break
    except HardwareError:
        fault = ask("health")["faults"].get("camera", "check its cable and its settings")
        return Result(False, f"The camera gives no picture: {fault}.")
    return result


def judge_view(picture: Picture, config: Config, recogniser: Recogniser) -> Result:
    if degrees := turn_needed(picture, recogniser.detector):
        rotation = (config.camera.rotation + degrees) % 360
        return Result(False, f"The picture is {turn_in_words(degrees)}.", rotation)
    if not (faces := recogniser.detector.faces(picture)):
        blank = is_blank(thumbnail(picture))
        return Result(False, f"The picture shows nothing, so {BLANK}." if blank else _NO_FACE)
    issue = view_issue(picture, faces[0], recogniser, config.door.least_face_share)
    if issue := issue or (None if is_legible(picture, faces[0]) else Reason.COVERED):
        return Result(False, _ADVICE.get(issue, f"{issue.words}."))
    return Result(True, "The picture is upright, and your face is near and clear enough.")


def judge_lock(seen: str, config: Config) -> Result:
    """`seen` is what the admin saw the lock do: "worked", "nothing" or "stayed open"."""
    lock = config.lock
    if seen == "worked":
        return Result(True, "The lock opens, and locks again.")
    if lock.is_wired and seen == "nothing":
        advice = (
            "If the relay clicked, check the strike's own supply and its wires. If it did not, "
            f"check that the relay's input is on GPIO {lock.pin}, and that it works at 3.3 V."
        )
    elif lock.is_wired:
        advice = (
            "Switch the strike's supply off now. It must be locked without power, and wired to the "
            "relay's NO contact. If the relay is on while the door is locked, it is active-"
            f"{'low' if lock.active_high else 'high'}, and needs another pin and that setting."
        )
    elif seen == "nothing":
        advice = (
            "The order was delivered. Check that the settings name the right device and output, "
            "and that the lock has power."
        )
    else:
        advice = "Check that the lock is locked without power, and is set to lock again by itself."
    return Result(False, advice)


def start_keypad(actor: Actor, ask: Ask) -> None:
    require_admin(actor)
    ask("test_keys", start=True)


def keypad_so_far(ask: Ask) -> Result:
    test = KeyTestResult(**ask("test_keys"))
    if test.passed:
        return Result(True, "Every digit works, and so does Enter.")
    said = []
    if test.wrong_length is not None:
        same = test.wrong_length == len(TEST_DIGITS)
        said.append(
            "The digits were not in that order."
            if same
            else f"The door got {test.wrong_length} of the {len(TEST_DIGITS)} digits. If that "
            "happens again, a key is faulty."
        )
    if test.running:
        said.append(f"Type {TEST_DIGITS} at the door, and then Enter or #.")
        said += [f"Digits so far: {test.typed}."] * bool(test.typed)
    elif test.typed:
        said.append("The digits came without Enter or #, and the test has ended.")
    else:
        said.append("The test has ended." if said else "No key reached the door within a minute.")
    return Result(None if test.running else False, "\n".join(said))
