"""What every kind of lock does, the relays on the Pi's own pins, and a simulated lock."""

import ctypes
import os
import shutil
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Protocol

from edge.config import Config
from edge.errors import HardwareError
from edge.hardware.board import system_path
from edge.hardware.gpio import Header

LED_LABEL = "foveagate-door"
GROUP = "foveagate"


class Lock(Protocol):
    """Making a lock touches no hardware. Its methods may wait, and raise if they fail."""

    can_hold: bool  # whether pulses can follow without a gap, each timed outside this process

    def pulse(self, seconds: float, deadline: float) -> None:
        """Unlocks for this long from now, and returns once that is confirmed. Nothing is sent
        after `deadline`, which is on the monotonic clock.
        """

    def end_pulse(self) -> None:
        """Locks now, if this kind of lock can be told to."""

    def check(self) -> None:
        """Raises if the lock is out of reach or unsafe to use, and locks one that was left on."""

    def close(self) -> None:
        """Lets go of the hardware."""


class SimulatedLock:
    """This lock has no timer, so it can follow a simulated clock. The door ends each pulse."""

    can_hold = True

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.changes: deque[tuple[float, bool]] = deque(maxlen=1000)
        self.unlocked = False
        self._clock = clock

    def __str__(self) -> str:
        return "a simulated lock"

    def pulse(self, seconds: float, deadline: float) -> None:
        self._set(True)

    def end_pulse(self) -> None:
        self._set(False)

    def check(self) -> None:
        pass

    def close(self) -> None:
        pass

    def _set(self, unlocked: bool) -> None:
        if unlocked != self.unlocked:
            self.unlocked = unlocked
            self.changes.append((self._clock(), unlocked))


class AbsentLock:
    """The owner has yet to choose a lock, so the door shows a fault and grants nothing."""

    can_hold = False

    def __str__(self) -> str:
        return "no lock"

    def pulse(self, seconds: float, deadline: float) -> None:
        self.check()

    def end_pulse(self) -> None:
        pass

    def check(self) -> None:
        raise HardwareError("no lock has been chosen; choose one in the console's settings")

    def close(self) -> None:
        pass


class GpioLock:
    can_hold = False  # the pin would keep its level if this process froze

    def __init__(self, config: Config) -> None:
        self._pin, self._active_high = config.lock.pin, config.lock.active_high
        self._header: Header | None = None
        self._timer: threading.Timer | None = None

    def __str__(self) -> str:
        return f"GPIO {self._pin}, timed by the service"

    def pulse(self, seconds: float, deadline: float) -> None:
        self._set(True)
        self._timer = threading.Timer(seconds, self.end_pulse)
        self._timer.start()

    def end_pulse(self) -> None:
        self._set(False)

    def check(self) -> None:
        self._claimed_header()

    def close(self) -> None:
        header, self._header = self._header, None
        if header:
            header.close()

    def _set(self, unlocked: bool) -> None:
        if self._timer:
            self._timer.cancel()
        self._claimed_header().write(self._pin, unlocked == self._active_high)

    def _claimed_header(self) -> Header:
        if not self._header:
            header = Header()
            try:
                header.claim_output(self._pin, not self._active_high)
            except HardwareError:
                header.close()
                raise
            self._header = header
        return self._header


class KernelLock:
    """The pin is an LED with the transient trigger, so the kernel ends each pulse."""

    can_hold = True

    def __init__(self, config: Config) -> None:
        self._pin, self._seconds = config.lock.pin, config.door.unlock_seconds

    def __str__(self) -> str:
        return f"GPIO {self._pin}, timed by the kernel"

    def pulse(self, seconds: float, deadline: float) -> None:
        """The kernel ignores a 1 during a pulse, so any pulse that is running is ended first."""
        require_kernel_timer(seconds)
        with _led() as led, (led / "activate").open("wb", buffering=0) as activate:
            _write_each(activate.fileno(), b"0", b"1")

    def end_pulse(self) -> None:
        with _led() as led:
            (led / "activate").write_text("0")

    def check(self) -> None:
        require_kernel_timer(self._seconds)

    def close(self) -> None:
        pass


def lock_of(config: Config) -> Lock:
    """A network lock's libraries are loaded only by a door that has one."""
    match config.lock.kind:
        case "kernel":
            return KernelLock(config)
        case "gpio":
            return GpioLock(config)
        case "simulated":
            return SimulatedLock()
        case "none":
            return AbsentLock()
        case "shelly":
            from edge.hardware.shelly import ShellyLock

            return ShellyLock(config)
        case "mqtt":
            from edge.hardware.mqtt_lock import MqttLock

            return MqttLock(config)


def arm_kernel_timer(seconds: float) -> None:
    """Sets the timer, as root. The service may then start and end pulses, but not lengthen one."""
    with _led() as led:
        for name, value in _timer_settings(seconds).items():
            (led / name).write_text(value)
        shutil.chown(led / "activate", group=GROUP)
        (led / "activate").chmod(0o664)


def require_kernel_timer(seconds: float) -> None:
    """Refuses a timer with other settings, with which a pulse's end could leave the relay on."""
    with _led() as led:
        for name, value in _timer_settings(seconds).items():
            # `trigger` lists every choice, with the present one in brackets.
            if (led / name).read_text().split("[")[-1].split("]")[0].strip() != value:
                raise HardwareError(
                    f"{led / name} is not {value}; run `sudo foveagate lock --arm`, which "
                    "restarting the unit does too"
                )


def _write_each(handle: int, *values: bytes) -> None:
    """Writes the values microseconds apart, which a relay does not notice.

    Between two calls of `os.write`, another thread could take the GIL for milliseconds; PyDLL keeps
    it, and `map` runs no Python.
    """
    write = partial(ctypes.PyDLL(None, use_errno=True).write, handle)
    if -1 in list(map(write, values, map(len, values))):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _timer_settings(seconds: float) -> dict[str, str]:
    return {"trigger": "transient", "state": "1", "duration": str(round(seconds * 1000))}


@contextmanager
def _led() -> Iterator[Path]:
    led = system_path(f"/sys/class/leds/{LED_LABEL}")
    if not led.is_dir():
        raise HardwareError(f"the lock's timer, {led}, is absent; run the installer and reboot")
    try:
        yield led
    except (OSError, LookupError) as error:
        raise HardwareError(
            f"the lock's timer cannot be used ({error}); run `sudo modprobe ledtrig-transient` and "
            "`sudo foveagate lock --arm`"
        ) from None
