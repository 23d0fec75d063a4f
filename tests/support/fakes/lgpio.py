"""lgpio as a Pi 5 shows it. Each level that is driven is appended to the file $FAKE_GPIO.

An input follows its pull, unless the file $FAKE_GPIO.<pin> holds a level.
Each line "pin nanoseconds" in the FIFO $FAKE_GPIO.edges is a falling edge.
"""

import os
import threading
import time
from pathlib import Path

LABELS = {0: "gpio-brcmstb@107d508500", 13: "pinctrl-rp1"}
SET_PULL_UP, SET_PULL_DOWN = 32, 64
FALLING_EDGE = 2
pulls, _alerts, _callbacks = {}, set(), []


class error(Exception):  # noqa: N801, N818
    pass


def gpiochip_open(number):
    if number not in LABELS:
        raise error("can not open gpiochip")
    return number


def gpiochip_close(handle):
    return 0


def gpio_get_chip_info(handle):
    return [0, 54, f"gpiochip{handle}", LABELS[handle]]


def gpio_claim_output(handle, gpio, level=0):
    if os.environ.get("FAKE_GPIO_BUSY"):
        raise error("GPIO busy")
    gpio_write(handle, gpio, level)


def gpio_claim_input(handle, gpio, flags=0):
    pulls[gpio] = int(flags == SET_PULL_UP)


def gpio_claim_alert(handle, gpio, edges, flags=0):
    if os.environ.get("FAKE_GPIO_BUSY"):
        raise error("GPIO busy")
    if not _alerts:
        fifo = f"{os.environ['FAKE_GPIO']}.edges"
        if not Path(fifo).exists():
            os.mkfifo(fifo)
        threading.Thread(target=_notify, args=[os.open(fifo, os.O_RDWR)], daemon=True).start()
    _alerts.add(gpio)


class callback:  # noqa: N801
    def __init__(self, handle, gpio, edge, func):
        self.chip, self.gpio, self.func = handle, gpio, func
        _callbacks.append(self)

    def cancel(self):
        _callbacks.remove(self)


def _notify(fifo):
    for line in os.fdopen(fifo):
        gpio, tick = map(int, line.split())
        for each in _callbacks:
            if each.gpio == gpio and gpio in _alerts:
                each.func(each.chip, gpio, 0, tick)


def gpio_read(handle, gpio):
    wire = Path(f"{os.environ['FAKE_GPIO']}.{gpio}")
    return int(wire.read_text()) if wire.exists() else pulls[gpio]


def gpio_write(handle, gpio, level):
    with open(os.environ["FAKE_GPIO"], "a") as record:  # noqa: PTH123
        print(time.monotonic(), handle, gpio, level, file=record)
