"""Each reason that the event log can hold, in plain words."""

from edge.access.decision import GRANTS, Reason

WORDS = {
    Reason.RECOGNISED: "Face recognised",
    Reason.FACE_AND_PIN: "Face and PIN",
    Reason.PIN_ALONE: "Number and PIN",
    Reason.EXIT_BUTTON: "Exit button",
    Reason.BY_ADMIN: "Unlocked by an admin",
    Reason.UNKNOWN: "Face not recognised",
    Reason.AMBIGUOUS: "Face too like two people",
    Reason.NOT_LIVE: "Face looked like a picture",
    Reason.TOO_DARK: "Face too dark to judge",
    Reason.FROZEN: "The picture did not change",
    Reason.TOO_MANY_ATTEMPTS: "Too many faces failed, so the door paused",
    Reason.PIN_NEEDED: "Face recognised, but the right PIN did not follow",
    Reason.DOOR_BUSY: "The door was unlocked already",
    Reason.STALE: "The decision came too late",
    Reason.SUSPENDED: "Suspended",
    Reason.NOT_YET_VALID: "Access has not begun",
    Reason.EXPIRED: "Access has ended",
    Reason.OUTSIDE_HOURS: "Outside their hours",
    Reason.CLOCK_UNSET: "Their access depends on the time, and the clock is not set",
    Reason.NO_PIN: "They need a PIN and have none",
    Reason.WRONG_PIN: "Wrong number or PIN",
    Reason.FACE_NEEDED: "A PIN without a face is not enough",
    Reason.TOO_MANY_GUESSES: "Too many wrong PINs, so the keypad paused",
    Reason.STORE_FAULT: "The PIN could not be checked",
    Reason.HELD_OPEN: "Door held open",
    Reason.FORCED: "Door opened while locked",
    Reason.FAULT: "Fault",
    Reason.RECOVERED: "Working again",
    Reason.FACES_ERASED: "Faces erased, since access ended",
}
_RESULTS = {
    **dict.fromkeys(GRANTS, "unlocked"),
    **dict.fromkeys((Reason.HELD_OPEN, Reason.FORCED, Reason.FAULT), "alarm"),
    **dict.fromkeys((Reason.RECOVERED, Reason.FACES_ERASED, Reason.DOOR_BUSY), "note"),
}
RESULTS = {reason: _RESULTS.get(reason, "refused") for reason in WORDS}
