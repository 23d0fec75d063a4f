"""Every reason that the door can give, and the one table of what each means."""

from enum import StrEnum
from typing import Self

from edge.access.cues import Cue


class Result(StrEnum):
    UNLOCKED = "unlocked"
    REFUSED = "refused"
    ALARM = "alarm"
    NOTE = "note"


_OPENS = Result.UNLOCKED, Cue.WELCOME
_DENIED = Result.REFUSED, Cue.NO_ENTRY
# A picture of a resident gets the same answer as a stranger, and so does a wrong number.
_MISMATCH = Result.REFUSED, Cue.NOT_RECOGNISED
_BAD_PIN = Result.REFUSED, Cue.WRONG_PIN
_UNFIT = Result.REFUSED, Cue.HINT
_PAUSED = Result.REFUSED, Cue.WAIT
_UNTOLD = Result.REFUSED, None
_ALARM = Result.ALARM, None
_NOTE = Result.NOTE, None


class Reason(StrEnum):
    """This is why something happened at the door. Logs and JSON hold its value."""

    result: Result
    cue: Cue | None  # what the visitor is shown
    words: str  # for the log
    hint: str  # the cause, or what the visitor can do; none tells a stranger how close they came

    def __new__(
        cls, value: str, kind: tuple[Result, Cue | None] = _NOTE, words: str = "", hint: str = ""
    ) -> Self:
        reason = str.__new__(cls, value)
        reason._value_, (reason.result, reason.cue) = value, kind
        reason.words, reason.hint = words, hint
        return reason

    RECOGNISED = "recognised", _OPENS, "Face recognised"
    FACE_AND_PIN = "face_and_pin", _OPENS, "Face and PIN"
    PIN_ALONE = "pin_alone", _OPENS, "Number and PIN"
    CARD = "card", _OPENS, "Card"
    CARD_AND_PIN = "card_and_pin", _OPENS, "Card and PIN"
    CARD_AND_FACE = "card_and_face", _OPENS, "Card and face"
    EXIT_BUTTON = "exit_button", _OPENS, "Exit button"
    BY_ADMIN = "by_admin", _OPENS, "Unlocked by an admin"
    REMOTE_UNLOCK = "remote_unlock", _OPENS, "Unlocked remotely"
    HOLD_OPEN = "hold_open", (Result.UNLOCKED, Cue.OPEN), "Kept unlocked by an admin"
    UNLOCK_HOURS = "unlock_hours", (Result.UNLOCKED, Cue.OPEN), "Unlock hours began"

    UNREADABLE = "unreadable", _UNTOLD, "The picture could not be read"
    NO_FACE = "no_face", _UNTOLD, "No face was found"
    TOO_FAR = "too_far", _UNFIT, "Face too far away", "come closer"
    NOT_FACING = "not_facing", _UNFIT, "Face turned away", "face the camera"
    TOO_DARK = "too_dark", _UNFIT, "Face too dark to judge", "too dark, step into the light"
    BLURRED = "blurred", _UNFIT, "Face blurred", "hold still"
    MOVING = "moving", _UNFIT, "Face passing by", "hold still"
    TURN_HEAD = "turn_head", _UNFIT, "Face as still as a picture", "turn your head a little"
    CANNOT_HOLD = "cannot_hold", _UNTOLD, "Not kept unlocked, since this lock cannot be held"
    STALE = "stale", _UNTOLD, "The decision came too late"
    FROZEN = "frozen", _UNTOLD, "The picture did not change"
    TOO_FEW_FRAMES = "too_few_frames", (Result.REFUSED, Cue.CHECKING), "Face seen too briefly"
    UNKNOWN = "unknown", _MISMATCH, "Face not recognised"
    AMBIGUOUS = "ambiguous", _MISMATCH, "Face too like two people"
    NOT_LIVE = "not_live", _MISMATCH, "Face looked like a picture"
    COVERED = "covered", _MISMATCH, "Face covered", "uncover your face"
    TOO_BRIGHT = "too_bright", _MISMATCH, "Face too bright to judge", "too bright, shade your face"
    TOO_MANY_ATTEMPTS = "too_many_attempts", _MISMATCH, "Too many faces failed, so the door paused"
    ALREADY_ADMITTED = (
        "already_admitted",
        _UNFIT,
        "Let in already",
        "to open again, step away and back",
    )

    PIN_NEEDED = "pin_needed", (Result.REFUSED, Cue.PIN), "The right PIN did not follow"
    CARD_NEEDED = "card_needed", (Result.REFUSED, Cue.CARD), "A card is needed", "show your card"
    FACE_NEEDED = "face_needed", _BAD_PIN, "Not enough without a face", "look at the camera"
    WRONG_PIN = "wrong_pin", _BAD_PIN, "Wrong number or PIN"
    TOO_MANY_GUESSES = "too_many_guesses", _PAUSED, "Too many wrong PINs, so the keypad paused"
    WRONG_INVITATION = "wrong_invitation", _UNTOLD, "Wrong, used or expired invitation"
    UNKNOWN_CARD = "unknown_card", _DENIED, "Card not known", "this card is not known here"
    TOO_MANY_CARDS = "too_many_cards", _PAUSED, "Too many unknown cards, so the reader paused"

    SUSPENDED = "suspended", _DENIED, "Suspended"
    LAPSED = "lapsed", _DENIED, "Membership has lapsed", "your access has ended"
    NOT_YET_VALID = (
        "not_yet_valid",
        _DENIED,
        "Access has not begun",
        "your access has not begun yet",
    )
    EXPIRED = "expired", _DENIED, "Access has ended", "your access has ended"
    OUTSIDE_HOURS = "outside_hours", _DENIED, "Outside their hours", "this is outside your hours"
    WRONG_DOOR = (
        "wrong_door",
        _DENIED,
        "None of their groups may use this door",
        "your access is for other doors",
    )
    HOLIDAY = "holiday", _DENIED, "No access on a public holiday", "today is a public holiday"
    CLOSED = "closed", _DENIED, "No access on a closure date", "we are closed today"
    CLOCK_UNSET = "clock_unset", _DENIED, "Access depends on the time, and the clock is not set"
    NO_PIN = "no_pin", _DENIED, "They need a PIN and have none"
    LOCKED_DOWN = (
        "locked_down",
        _DENIED,
        "Refused during a lockdown",
        "this door is locked for everybody",
    )
    FACES_OFF = "faces_off", _DENIED, "Refused while faces were turned off"
    STORE_FAULT = "store_fault", _DENIED, "The store could not be used, so nothing was checked"
    LOCK_FAULT = "lock_fault", _DENIED, "The lock did not answer", "the lock does not answer"

    HELD_OPEN = "held_open", _ALARM, "Door held open"
    FORCED = "forced", _ALARM, "Door opened while locked"
    FAULT = "fault", _ALARM, "Fault"
    FIRE_ALARM = "fire_alarm", _ALARM, "Fire alarm"
    LOCKDOWN = "lockdown", _ALARM, "Lockdown began"

    DOOR_BUSY = "door_busy", _NOTE, "The door was unlocked already"
    OPENED_BY_HAND = "opened_by_hand", _NOTE, "Door opened from inside, or with a key"
    BELL = "bell", (Result.NOTE, Cue.RINGING), "The bell was rung"
    HOLD_ENDED = "hold_ended", _NOTE, "Locked again after being kept unlocked"
    LOCKDOWN_ENDED = "lockdown_ended", _NOTE, "Lockdown ended"
    FIRE_ALARM_ENDED = "fire_alarm_ended", _NOTE, "Fire alarm ended"
    RECOVERED = "recovered", _NOTE, "Working again"
    INVITED = "invited", _NOTE, "An invitation was typed"
    ENROLLED = "enrolled", _NOTE, "Enrolled at the door, by invitation"
    NOT_ENROLLED = "not_enrolled", _NOTE, "An enrolment at the door failed"
    FACES_ERASED = "faces_erased", _NOTE, "Faces erased, since access ended"

    @property
    def sentence(self) -> str:
        """The screen shows the hint in this form, which is also its key in the catalogues."""
        return self.hint[:1].upper() + self.hint[1:]

    @property
    def explanation(self) -> str:
        """On the command line, a view that was unfit comes with its remedy."""
        of_the_view = self.hint and self.cue in (Cue.HINT, Cue.NOT_RECOGNISED)
        return f"{self}: {self.hint}" if of_the_view else str(self)


_BY_VALUE = {reason.value: reason for reason in Reason}


def words(reason: str) -> str:
    """A reason that a later version logged is shown as it is."""
    return _BY_VALUE[reason].words if reason in _BY_VALUE else reason


def result(reason: str) -> Result:
    return _BY_VALUE[reason].result if reason in _BY_VALUE else Result.NOTE


def reasons_with(result: str) -> list[Reason]:
    return [reason for reason in Reason if reason.result == result]
