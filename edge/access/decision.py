"""What was decided, what happened without a decision, and what is wrong with the door itself."""

from dataclasses import dataclass

from edge.access.cues import Cue
from edge.access.messages import Message
from edge.access.person import Person
from edge.access.reasons import Reason, Result


@dataclass(frozen=True)
class Decision:
    """This is the one record that drives the lock, the screen and the log."""

    time: float  # of what it rests on, on the monotonic clock
    reason: Reason
    person: Person | None = None  # only once a certain face, a card or a number says who
    detail: str = ""  # only for people to read in the log
    actor: str = ""  # who asked, if it was not the visitor
    wait: float = 0  # seconds until the next try will be checked
    spends_pin: bool = False  # the grant rests on a one-time PIN
    message: Message | None = None  # for the visitor, where the reason does not say enough

    @property
    def granted(self) -> bool:
        return self.reason.result is Result.UNLOCKED

    @property
    def cue(self) -> Cue | None:
        return self.message.view.cue if self.message else self.reason.cue


@dataclass(frozen=True)
class Alarm:
    """This is an alarm, the end of one, or the bell. None of these moves the lock."""

    reason: Reason
    detail: str = ""
    actor: str = ""


@dataclass(frozen=True)
class Fault:
    part: str
    cause: str | None  # None once it works again

    @property
    def reason(self) -> Reason:
        return Reason.FAULT if self.cause else Reason.RECOVERED

    @property
    def detail(self) -> str:
        return f"{self.part}: {self.cause}" if self.cause else self.part
