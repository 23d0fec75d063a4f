"""The screen's unit runs `screen.py ADDRESS ROTATION`, which starts cage and then itself in it."""

import http.client
import os
import re
import subprocess
import sys
import time
from urllib.request import ProxyHandler, build_opener

CHECK_SECONDS = 2
CHROMIUM = [
    "chromium",
    "--kiosk",
    "--ozone-platform=wayland",
    "--incognito",
    "--no-first-run",
    "--noerrdialogs",
    "--disable-pinch",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-features=OverscrollHistoryNavigation,TouchpadOverscrollHistoryNavigation",
    "--password-store=basic",
    "--ipc-connection-timeout=300",  # on a busy board, the default 15 s can leave the page blank
]


def main(address: str, rotation: int) -> None:
    # cage 0.1 turns the picture with -r. Later ones have no such option, and obey wlr-randr.
    turns_itself = bool(re.search(r"^ *-r\b", _output("cage", "-h"), re.M))
    if "WAYLAND_DISPLAY" not in os.environ:
        turns = ["-r"] * (rotation // 90 * turns_itself)
        os.execvp("cage", ["cage", "-d", *turns, "--", sys.executable, "-I", *sys.argv])
    while not _answers(address):  # nobody can reload an error page
        time.sleep(0.5)
    if turns_itself or not rotation:
        os.execvp(CHROMIUM[0], [*CHROMIUM, address])
    _turn(rotation)
    browser = subprocess.Popen([*CHROMIUM, address])
    while browser.poll() is None:  # a screen that is plugged in or switched on again is upright
        time.sleep(CHECK_SECONDS)
        _turn(rotation)


def _turn(rotation: int) -> None:
    for output, state in re.findall(r"^(\S+).*\n((?:[ \t].*\n)*)", _output("wlr-randr"), re.M):
        if f"Transform: {rotation}\n" not in state:
            subprocess.run(["wlr-randr", "--output", output, "--transform", str(rotation)])


def _answers(address: str) -> bool:
    try:
        build_opener(ProxyHandler({})).open(address, timeout=5).close()
    except (OSError, http.client.HTTPException):
        return False
    return True


def _output(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
