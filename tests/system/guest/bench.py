"""Runs in the guest as the host's hands: at the terminal, the camera, the keypad and the button."""

import itertools
import json
import os
import random
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import ThreadingMixIn
from threading import Event, Thread
from urllib.request import urlopen
from xmlrpc.server import SimpleXMLRPCServer

from evdev import UInput, ecodes

ROW, FRAME = 640 * 3, 640 * 480 * 3  # bytes
FILM = Path("/dev/vdb")
PINS = Path("/sys/module/board/parameters")
RELAY, EXIT_BUTTON = 17, 22
PATIENCE = 120  # seconds of the guest's time
KEYS = {str(digit): ecodes.ecodes[f"KEY_KP{digit}"] for digit in range(10)}
KEYS["\n"] = ecodes.KEY_KPENTER


class Server(ThreadingMixIn, SimpleXMLRPCServer):
    daemon_threads = True


server = Server(("10.0.2.15", 7000), logRequests=False, allow_none=True, use_builtin_types=True)
keypad = UInput({ecodes.EV_KEY: list(KEYS.values())}, "Keypad", bustype=ecodes.BUS_USB)
somebody_is_there = Event()


@server.register_function
def run(command):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(["bash", "-ec", command], **pipes)
    return done.returncode, done.stdout


@server.register_function
def write(path, data):
    Path(path).write_bytes(data)


@server.register_function
def press(keys):
    for key in keys:
        for is_down in 1, 0:
            keypad.write(ecodes.EV_KEY, KEYS[key], is_down)
            keypad.syn()


@server.register_function
def stand_at_door(is_there):
    (somebody_is_there.set if is_there else somebody_is_there.clear)()


@server.register_function
def has_picture():
    with suppress(OSError), socket.socket(socket.AF_UNIX) as door:
        door.connect("/run/foveagate/admin.sock")
        door.sendall(json.dumps({"verb": "frame", "sent": time.monotonic()}).encode() + b"\n")
        return b'"jpeg": "' in door.makefile("rb").read()
    return False


@server.register_function
def visit(pin):
    """Looks at the camera, types the PIN when asked, and gives what the screen then says."""
    stand_at_door(True)
    try:
        wait_for(lambda: view().get("cue") == "pin", "the door to ask for a PIN")
        press(f"{pin}\n")
        verdicts = "welcome", "wrong_pin", "no_entry"
        return wait_for(lambda: (seen := view()).get("cue") in verdicts and seen, "a verdict")
    finally:
        stand_at_door(False)


@server.register_function
def leave(signal=None):
    """Presses the exit button. Once the relay is on, it sends the door any signal, and then gives
    the state of the door's process when the relay goes off.
    """
    door = int(run("systemctl show --value --property MainPID foveagate")[1])
    with exit_button():
        wait_for(relay_is_on, "the relay to go on", pause=0.01)
    if not signal:
        return None
    os.kill(door, signal)
    assert relay_is_on()
    # A guest that never sleeps counts its time in instructions alone.
    wait_for(lambda: not relay_is_on(), "the relay to go off", pause=0)
    with suppress(FileNotFoundError):
        return Path(f"/proc/{door}/stat").read_text().split()[2]


@contextmanager
def exit_button():
    (PINS / "grounded").write_text(str(1 << EXIT_BUTTON))
    try:
        yield
    finally:
        (PINS / "grounded").write_text("0")


def relay_is_on():
    return int((PINS / "high").read_text()) >> RELAY & 1


def view():
    with suppress(OSError), urlopen("http://127.0.0.1:8080/screen/view") as answer:
        return json.load(answer)
    return {}


def wait_for(condition, what, pause=0.2):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting for {what}; the screen has {view()}"
        if pause:
            time.sleep(pause)
    return result


def scenes():
    """An empty doorway, which the camera goes on showing, or the film of a person who sways."""
    doorway = b"".join(bytes([60 + row // 4]) * ROW for row in range(480))
    sway = random.Random(0)
    with FILM.open("rb") as film:
        size = film.seek(0, os.SEEK_END)
        while True:
            yield from [doorway] * 3
            somebody_is_there.wait()
            starts = itertools.cycle(range(0, size, FRAME))
            while somebody_is_there.is_set():
                film.seek(next(starts))
                frame, shift = film.read(FRAME), sway.randint(-4, 4) * ROW + sway.randint(-4, 4) * 3
                yield frame[shift:] + frame[:shift]
                time.sleep(0.1)


def feed_camera():
    command = "v4l2-ctl", "--device=1", "--stream-out-mmap=2", "--stream-from=-"
    output = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
    for frame in scenes():
        output.stdin.write(frame)
        output.stdin.flush()


Thread(target=feed_camera, daemon=True).start()
print("The bench is ready.", flush=True)
server.serve_forever()
