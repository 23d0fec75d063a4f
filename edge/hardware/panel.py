"""The door's switches, its LED and its buzzer, each optional."""

from collections import deque
from typing import NamedTuple

from edge.config import Config
from edge.hardware.gpio import Header

AGREEING_READS = 7  # in a row, so that neither bounce nor a spike on a long wire counts
READ_SECONDS = 0.007  # between them: out of step with the mains, whose hum would then agree
OUTPUTS = "led", "buzzer"
# The contact opens with the door, and the alarm's opens in a fire or when its wire is cut.
_ACTIVE_HIGH = {"door_contact", "fire_alarm", "motion_sensor"}


class Switch(NamedTuple):
    name: str  # its key in the configuration
    active: bool


class Panel:
    def __init__(self, config: Config) -> None:
        self._pins = config.wiring
        self._header = Header() if self._pins else None
        self._reads: dict[str, deque[bool]] = {}
        self._states: dict[str, bool] = {}
        self._last_read = float("-inf")
        for name, pin in self._pins.items():
            if self._header and name in OUTPUTS:
                self._header.claim_output(pin, False)
            elif self._header:
                self._header.claim_input(pin, pull_up=name != "motion_sensor")
                self._reads[name] = deque(maxlen=AGREEING_READS)
        # A button that is stuck or shorted at the start has not been pressed.
        self._states |= {"exit_button": True, "bell": True}

    @property
    def has_inputs(self) -> bool:
        return bool(self._reads)

    def changes(self, now: float) -> list[Switch]:
        if not self._header or now - self._last_read < READ_SECONDS * 0.9:
            return []
        self._last_read, changes = now, []
        for name, reads in self._reads.items():
            reads.append(active := self._header.read(self._pins[name]) == (name in _ACTIVE_HIGH))
            if reads.count(active) == AGREEING_READS and self._states.get(name) != active:
                self._states[name] = active
                changes.append(Switch(name, active))
        return changes

    def show(self, led: bool, buzzer: bool) -> None:
        for name, on in zip(OUTPUTS, (led, buzzer), strict=True):
            if self._header and name in self._pins and self._states.get(name, False) != on:
                self._states[name] = on
                self._header.write(self._pins[name], on)

    def close(self) -> None:
        self.show(False, False)
        if self._header:
            self._header.close()
