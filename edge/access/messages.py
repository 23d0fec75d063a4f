"""What the visitor can be told, besides the hints in the table of reasons."""

from enum import Enum

from edge.access.cues import Cue, View


class Message(Enum):
    """Each sentence is also its key in the catalogues of `edge.languages`."""

    ASK_MANAGER = Cue.NO_ENTRY, "Please ask whoever manages this door"
    PIN_SPENT = Cue.NO_ENTRY, "This PIN has been used already"
    TRY_AGAIN = Cue.WRONG_PIN, "Please try again"
    SHORT_PIN = Cue.WRONG_PIN, "A PIN has six digits"
    SHORT_ENTRY = Cue.WRONG_PIN, "Type your number and then your six-digit PIN"
    FACE_FIRST = Cue.WRONG_PIN, "Look at the camera first, or begin with your number"
    CARD_FIRST = Cue.WRONG_PIN, "Show your card first, or begin with your number"
    OR_TURN_HEAD = Cue.PIN, "Or turn your head a little"
    TIMED_OUT = Cue.HINT, "The time ran out. Please start again"
    ADMITTED = Cue.HINT, "You have been let in already"
    SHOW_NEW_CARD = Cue.HINT, "Show the card to the reader"
    WRONG_CODE = Cue.HINT, "This invitation is wrong, used or out of date"
    NOT_SAVED = Cue.HINT, "Nothing was stored. Please try again"
    RINGING = Cue.RINGING, "Ringing"
    RINGING_WITH_PICTURE = Cue.RINGING, "Ringing. Your picture is being sent"
    NO_BELL = Cue.NO_BELL, "The bell is not connected"

    @property
    def view(self) -> View:
        return View(*self.value)
