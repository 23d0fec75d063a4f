"""The relay that releases the lock, and its simulated stand-in."""

import ctypes
import os
import shutil
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Protocol

from edge.config import LockConfig
from edge.errors import HardwareError
from edge.hardware.board import system_path
from edge.hardware.gpio import Header

LED_LABEL = "foveagate-door"
GROUP = "foveagate"


class Lock(Protocol):
    def set(self, unlocked: bool) -> None: ...

    def renew(self) -> None:
        """Keeps an unlock going. Once the calls stop, the kernel locks within one pulse."""

    def close(self) -> None:
        """Locks, and lets go of the hardware."""


class SimulatedLock:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.changes: deque[tuple[float, bool]] = deque(maxlen=1000)
        self.unlocked = False
        self._clock = clock

    def set(self, unlocked: bool) -> None:
        if unlocked != self.unlocked:
            self.unlocked = unlocked
            self.changes.append((self._clock(), unlocked))

    def renew(self) -> None:
        pass

    def close(self) -> None:
        self.set(False)


class GpioLock:
    def __init__(self, config: LockConfig) -> None:
        self._config, self._header = config, Header()
        self._header.claim_output(config.pin, not config.active_high)

    def set(self, unlocked: bool) -> None:
        self._header.write(self._config.pin, unlocked == self._config.active_high)

    def renew(self) -> None:
        pass

    def close(self) -> None:
        self.set(False)
        self._header.close()


class KernelLock:
    """The pin as an LED with the transient trigger: the kernel ends each pulse, come what may."""

    def __init__(self) -> None:
        self._started: float | None = None  # the running pulse
        self.set(False)

    def set(self, unlocked: bool) -> None:
        self._started = time.monotonic() if unlocked else None
        with _led() as led:
            (led / "activate").write_text(str(int(unlocked)))

    def renew(self) -> None:
        """The kernel ignores a second 1, so a pulse that is half over is ended and begun again."""
        if self._started is None or time.monotonic() - self._started < self._pulse_seconds / 2:
            return
        self._started = time.monotonic()
        with _led() as led, (led / "activate").open("wb", buffering=0) as activate:
            _write_each(activate.fileno(), b"0", b"1")

    @cached_property
    def _pulse_seconds(self) -> float:
        with _led() as led:
            return int((led / "duration").read_text()) / 1000

    def close(self) -> None:
        self.set(False)


def open_lock(config: LockConfig) -> Lock:
    match config.kind:
        case "kernel":
            return KernelLock()
        case "gpio":
            return GpioLock(config)
        case "simulated":
            return SimulatedLock()


def arm_kernel_timer(seconds: float) -> None:
    """As root. The service may then start and end pulses, but never lengthen one."""
    with _led() as led:
        for name, value in _timer_settings(seconds).items():
            (led / name).write_text(value)
        shutil.chown(led / "activate", group=GROUP)
        (led / "activate").chmod(0o664)


def require_kernel_timer(seconds: float) -> None:
    """With another state, the end of a pulse would leave the relay on."""
    with _led() as led:
        for name, value in _timer_settings(seconds).items():
            # `trigger` lists every choice, with the present one in brackets.
            if (led / name).read_text().split("[")[-1].split("]")[0].strip() != value:
                raise HardwareError(
                    f"{led / name} is not {value}; run `sudo foveagate lock --arm`, which "
                    "restarting the unit does too"
                )


def _write_each(handle: int, *values: bytes) -> None:
    """Microseconds apart, which a relay does not notice. Between two calls of `os.write`, another
    thread could take the GIL for milliseconds; PyDLL keeps it, and `map` runs no Python.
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
