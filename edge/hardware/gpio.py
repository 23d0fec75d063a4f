"""The Raspberry Pi's pin header, through lgpio."""

from collections.abc import Callable
from typing import Any

from edge.errors import HardwareError

# The header's chip changes its number between boards and kernels, but not its label.
HEADER_LABELS = {"pinctrl-bcm2835", "pinctrl-bcm2711", "pinctrl-rp1"}
CHIP_NUMBERS = 100


class Header:
    def __init__(self) -> None:
        try:
            import lgpio
        except ImportError:
            raise HardwareError(
                "lgpio is missing; install python3-lgpio with apt, and use a venv with "
                "--system-site-packages"
            ) from None
        except OSError:
            raise HardwareError("lgpio needs a working directory that it can write to") from None
        self._lgpio, self._chip = lgpio, _open_chip(lgpio)
        self._callbacks: list[Any] = []

    def claim_output(self, pin: int, high: bool) -> None:
        """Sets direction and level in one request, since two would blip an active-low relay."""
        self._call(self._lgpio.gpio_claim_output, pin, int(high))

    def claim_input(self, pin: int, pull_up: bool) -> None:
        pull = self._lgpio.SET_PULL_UP if pull_up else self._lgpio.SET_PULL_DOWN
        self._call(self._lgpio.gpio_claim_input, pin, pull)

    def on_falling_edge(self, pin: int, callback: Callable[[float], None]) -> None:
        """Calls back from another thread, with the kernel's stamp on the monotonic clock."""
        lgpio = self._lgpio

        def stamped(chip: int, gpio: int, level: int, nanoseconds: int) -> None:
            callback(nanoseconds / 1e9)

        self._call(lgpio.gpio_claim_alert, pin, lgpio.FALLING_EDGE, lgpio.SET_PULL_UP)
        self._callbacks.append(lgpio.callback(self._chip, pin, lgpio.FALLING_EDGE, stamped))

    def write(self, pin: int, high: bool) -> None:
        self._call(self._lgpio.gpio_write, pin, int(high))

    def read(self, pin: int) -> bool:
        return bool(self._call(self._lgpio.gpio_read, pin))

    def close(self) -> None:
        for callback in self._callbacks:
            callback.cancel()
        self._lgpio.gpiochip_close(self._chip)

    def _call(self, function: Callable[..., int], pin: int, *arguments: int) -> int:
        try:
            return function(self._chip, pin, *arguments)
        except self._lgpio.error as error:
            raise HardwareError(f"GPIO {pin} cannot be used ({error})") from None


def _open_chip(lgpio: Any) -> int:
    for number in range(CHIP_NUMBERS):
        try:
            chip: int = lgpio.gpiochip_open(number)
        except lgpio.error:
            continue
        if lgpio.gpio_get_chip_info(chip)[3] in HEADER_LABELS:
            return chip
        lgpio.gpiochip_close(chip)
    raise HardwareError("no Raspberry Pi GPIO header can be opened; is this user in group gpio?")
