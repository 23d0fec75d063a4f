"""What the visitor is told: by the screen, or by the LED and the buzzer."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

BEAT_SECONDS = 0.1


class Cue(StrEnum):
    IDLE = "idle"
    ASLEEP = "asleep"
    HINT = "hint"
    CHECKING = "checking"
    PIN = "pin"
    NUMBER = "number"
    CARD = "card"  # in place of idle, where every way in begins with a card
    WELCOME = "welcome"
    OPEN = "open"  # held unlocked, for everybody
    NOT_RECOGNISED = "not_recognised"
    NO_ENTRY = "no_entry"
    WRONG_PIN = "wrong_pin"
    WAIT = "wait"
    RINGING = "ringing"
    NO_BELL = "no_bell"  # it was rung, and nobody can hear it
    HELD_OPEN = "held_open"
    LOCKDOWN = "lockdown"
    FIRE_ALARM = "fire_alarm"
    CAPTURE = "capture"
    NO_FACES = "no_faces"
    CONSENT = "consent"  # this and the next three are steps of an enrolment by invitation
    POSING = "posing"
    NEW_PIN = "new_pin"
    ENROLLED = "enrolled"


class View(NamedTuple):
    cue: Cue
    text: str = ""  # the name in a welcome, or else an English sentence that the screen translates
    digits: int = 0  # typed so far
    wait: int = 0  # seconds until this visitor's PIN will be checked again
    session: int = 0  # changes whenever a visitor's session ends, so that the next starts clean
    lamp: bool = False  # the screen turns white, to light a face that was too dark
    lines: tuple[str, ...] = ()  # further sentences
    values: Mapping[str, str] = {}  # for the gaps in those, such as %(number)s


# One character is one beat. The LED's pattern repeats; the buzzer's does only for an open door.
_SIGNALS = {
    Cue.IDLE: ("#" + "." * 29, ""),
    Cue.HINT: ("#....", ""),
    Cue.CHECKING: ("#....", ""),
    Cue.PIN: ("#####.....", "#.#"),
    Cue.NUMBER: ("#####.....", ""),
    Cue.NEW_PIN: ("#####.....", ""),
    Cue.ENROLLED: (".", "##.##"),
    Cue.CARD: ("#" + "." * 29, ""),
    Cue.WELCOME: ("#", "#####"),
    Cue.OPEN: ("#", ""),
    Cue.NOT_RECOGNISED: ("#.", "#.#.#"),
    Cue.NO_ENTRY: ("#.", "#.#.#"),
    Cue.WRONG_PIN: ("#.", "#.#.#"),
    Cue.WAIT: ("#.", "####.####"),
    Cue.RINGING: ("#....", "##.##"),
    Cue.NO_BELL: ("#.", "#.#.#"),
    Cue.HELD_OPEN: ("#.", "##........"),
    Cue.LOCKDOWN: ("#.", ""),
    Cue.FIRE_ALARM: ("#.", ""),
    Cue.NO_FACES: ("#.#" + "." * 17, ""),
}


def signals(cue: Cue, seconds: float) -> tuple[bool, bool]:
    """Returns whether the LED and the buzzer are on, `seconds` into this cue."""
    led, buzzer = _SIGNALS.get(cue, (".", ""))
    beat = int(seconds / BEAT_SECONDS)
    sounding = beat % len(buzzer) if cue is Cue.HELD_OPEN else beat
    return led[beat % len(led)] == "#", buzzer[sounding : sounding + 1] == "#"
