"""Chooses the one thing that the visitor is told at each moment."""

from edge.access.contact import Contact
from edge.access.cues import Cue, View, signals
from edge.access.decision import HINTS, MISMATCHES, Decision, Reason
from edge.access.keypad import Keypad

RESULT_SECONDS, HINT_SECONDS, PROMPT_SECONDS, CLICK_SECONDS = 2.5, 0.8, 1.5, 0.05
_HINTS = HINTS | {Reason.ALREADY_ADMITTED: "to open again, step away and back"}
_CHECKING = *MISMATCHES, Reason.TOO_FEW_FRAMES
_Timed = tuple[View, float]  # and until when


class Display:
    def __init__(self, keypad: Keypad, contact: Contact) -> None:
        self._keypad, self._contact = keypad, contact
        self.view = View(Cue.IDLE)
        self._since = self._last_key = float("-inf")
        self._result: _Timed = (self.view, float("-inf"))
        self._hint = self._prompt = self._result

    def tell(self, decision: Decision, now: float) -> None:
        if decision.granted:
            name = decision.person.name if decision.person else ""
            self._result = View(Cue.WELCOME, name), now + RESULT_SECONDS
        elif cue := REFUSALS.get(decision.reason):
            # Somebody who looks down at the keys may fail as a face, and is not interrupted.
            of_a_face = decision.reason in (*MISMATCHES, Reason.TOO_MANY_ATTEMPTS)
            if not (of_a_face and self._at_the_keys(now)):
                self._result = View(cue, _advice(decision)), now + RESULT_SECONDS
        else:
            self.hint(decision, now)

    def hint(self, decision: Decision, now: float) -> None:
        """Each stays long enough to be read."""
        view, until = self._hint
        if decision.reason in _HINTS and now >= until:
            self._hint = View(Cue.HINT, _HINTS[decision.reason]), now + HINT_SECONDS
        elif decision.reason in _CHECKING and (now >= until or view.cue is Cue.CHECKING):
            self._hint = View(Cue.CHECKING), now + HINT_SECONDS

    def key(self, now: float) -> None:
        self._last_key, self._result = now, (self.view, now)

    def prompt(self, text: str, now: float) -> None:
        """For somebody who is being enrolled. Another thread may call it."""
        self._prompt = View(Cue.CAPTURE, text), now + PROMPT_SECONDS

    def prompting(self, now: float) -> bool:
        return now < self._prompt[1]

    def update(self, now: float, unlocked: bool, scanning: bool, blind: bool) -> tuple[bool, bool]:
        """Renews `view`, and says whether the LED and the buzzer are on."""
        view = self._choose(now, unlocked, scanning, blind)
        if view.cue is not self.view.cue or self._since < 0:
            self._since = now
        self.view = view._replace(digits=len(self._keypad.digits))
        led, buzzer = signals(view.cue, now - self._since)
        return led, buzzer or now - self._last_key < CLICK_SECONDS

    def _choose(self, now: float, unlocked: bool, scanning: bool, blind: bool) -> View:
        result, until = self._result
        if unlocked:  # the name is soon gone, since the next person may be a stranger
            return result if result.cue is Cue.WELCOME and now < until else View(Cue.WELCOME)
        if self.prompting(now):  # a newcomer has just been refused as a stranger
            return self._prompt[0]
        if now < until and result.cue is not Cue.WELCOME:
            return result
        if self._keypad.claim:
            return View(Cue.PIN)
        if self._contact.held:
            return View(Cue.HELD_OPEN)
        if blind:
            return View(Cue.NO_FACES)
        if not scanning:
            return View(Cue.ASLEEP)
        hint, until = self._hint
        return (
            hint if now < until + HINT_SECONDS / 2 and not self._keypad.digits else View(Cue.IDLE)
        )

    def _at_the_keys(self, now: float) -> bool:
        return bool(self._keypad.claim) or now - self._last_key < 2 * RESULT_SECONDS


def _advice(refusal: Decision) -> str:
    if refusal.reason is Reason.FACE_NEEDED and not refusal.person:
        return "Look at the camera first, or begin with your number"
    return refusal.detail if refusal.reason is Reason.TOO_MANY_GUESSES else ""
