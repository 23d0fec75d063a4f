"""Takes an enrolment at the door through its steps, as keys and the workers' answers come."""

from collections.abc import Callable
from dataclasses import replace

from edge.access.decision import Decision
from edge.access.enrolment import Enrolment, Posed, Saved, Shown, Step
from edge.access.keypad import CANCEL, CLEAR, ENTER
from edge.access.messages import Message
from edge.access.reasons import Reason
from edge.access.sessions import Sessions


class EnrolmentFlow:
    def __init__(
        self,
        sessions: Sessions,
        save: Callable[[Enrolment], None],
        record: Callable[[Decision], None],
        tell: Callable[[Message, bool], None],
    ) -> None:
        self._sessions, self._save, self._record, self._tell = sessions, save, record, tell

    def press(self, enrolment: Enrolment, key: str, now: float) -> None:
        pad, before = self._sessions.current.pad, enrolment.step
        is_new_page = before in (Step.CONSENT, Step.DONE) and not enrolment.is_settled(now)
        if is_new_page or before is Step.SAVING:  # which can no longer be cancelled
            return
        pad.last_key = now
        is_done = before is Step.DONE and key == ENTER
        if is_done or key == CANCEL or (key == CLEAR and not pad.digits):
            self._sessions.end(now)
            return
        enrolment.press(key, pad, now)
        if enrolment.step is Step.SAVING:
            self._sessions.confirm_invitee(now)
            self._save(replace(enrolment))
        elif not enrolment.tries_left:
            self._give_up(enrolment, "the end of the code was wrong", Message.NOT_SAVED, now)

    def follow(self, enrolment: Enrolment, news: Shown | Posed | Saved, now: float) -> None:
        match news:
            case Shown(enrolment.session, language):
                enrolment.show(language, now)
            case Posed(enrolment.since, _, cause):
                enrolment.take_poses(news, now)
                if cause:
                    self._log_failure(enrolment, cause, now)
            case Saved(enrolment.session, ""):
                enrolment.finish(news, now)
            case Saved(enrolment.session, cause):
                self._give_up(enrolment, cause, Message.NOT_SAVED, now)

    def watch(self, now: float, *, emergency: bool) -> None:
        """Nobody agrees to what they cannot read, and an emergency needs the screen."""
        if not (enrolment := self._sessions.current.enrolment):
            return
        if enrolment.is_unseen(now):
            cause = "it needs a screen at this door, and none showed it"
            self._give_up(enrolment, cause, Message.ASK_MANAGER, now)
        elif emergency:
            self._sessions.end(now)

    def _give_up(self, enrolment: Enrolment, cause: str, message: Message, now: float) -> None:
        self._log_failure(enrolment, cause, now)
        self._sessions.end(now)
        self._tell(message, True)

    def _log_failure(self, enrolment: Enrolment, cause: str, now: float) -> None:
        self._record(Decision(now, Reason.NOT_ENROLLED, enrolment.invitee.account.person, cause))
