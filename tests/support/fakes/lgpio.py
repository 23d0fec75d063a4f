"""lgpio as a Pi 5 shows it. Each level that is driven is appended to the file $FAKE_GPIO."""

import os
import time

LABELS = {0: "gpio-brcmstb@107d508500", 13: "pinctrl-rp1"}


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


def gpio_write(handle, gpio, level):
    with open(os.environ["FAKE_GPIO"], "a") as record:  # noqa: PTH123
        print(time.monotonic(), handle, gpio, level, file=record)
