"""The relay that releases the lock, and its simulated twin."""

import time
from collections.abc import Callable
from typing import Any, Protocol

from edge.config import LockConfig
from edge.errors import HardwareError

# The header's chip changes its number between boards and kernels, but not its label.
HEADER_LABELS = {"pinctrl-bcm2835", "pinctrl-bcm2711", "pinctrl-rp1"}
CHIP_NUMBERS = 100


class Lock(Protocol):
    def set(self, unlocked: bool) -> None: ...

    def close(self) -> None:
        """Locks, and lets go of the hardware."""


class SimulatedLock:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.changes: list[tuple[float, bool]] = []
        self.unlocked = False
        self._clock = clock

    def set(self, unlocked: bool) -> None:
        if unlocked != self.unlocked:
            self.unlocked = unlocked
            self.changes.append((self._clock(), unlocked))

    def close(self) -> None:
        self.set(False)


class GpioLock:
    def __init__(self, config: LockConfig) -> None:
        try:
            import lgpio
        except ImportError:
            raise HardwareError(
                "lgpio is missing; install python3-lgpio with apt, and use a venv with "
                "--system-site-packages"
            ) from None
        except OSError:
            raise HardwareError("lgpio needs a working directory that it can write to") from None
        self._lgpio, self._config = lgpio, config
        self._chip = _open_header(lgpio)
        # Direction and level in one request: set apart, they blip an active-low relay.
        self._drive(lgpio.gpio_claim_output, unlocked=False)

    def set(self, unlocked: bool) -> None:
        self._drive(self._lgpio.gpio_write, unlocked)

    def close(self) -> None:
        self.set(False)
        self._lgpio.gpiochip_close(self._chip)

    def _drive(self, call: Callable[[int, int, int], int], unlocked: bool) -> None:
        try:
            call(self._chip, self._config.pin, int(unlocked == self._config.active_high))
        except self._lgpio.error as error:
            raise HardwareError(f"GPIO {self._config.pin} cannot be driven ({error})") from None


def open_lock(config: LockConfig) -> Lock:
    return GpioLock(config) if config.kind == "gpio" else SimulatedLock()


def _open_header(lgpio: Any) -> int:
    for number in range(CHIP_NUMBERS):
        try:
            chip: int = lgpio.gpiochip_open(number)
        except lgpio.error:
            continue
        if lgpio.gpio_get_chip_info(chip)[3] in HEADER_LABELS:
            return chip
        lgpio.gpiochip_close(chip)
    raise HardwareError("no Raspberry Pi GPIO header can be opened; is this user in group gpio?")
