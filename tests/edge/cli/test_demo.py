import json
import re
import signal
import subprocess
import sys
import time
from urllib.request import Request, urlopen

import pytest
from people import ANN, visit
from rig import wait_for

from edge.hardware.frames import Frame


def opened(output):
    return re.findall(r"^(.*) walks up: (?:unlocked for (.*) after|stayed)", output, re.M)


def test_drawn_people(foveagate, state):
    done = foveagate("demo")
    residents = [(f"Drawn person {number}",) * 2 for number in (1, 2, 3)]
    assert opened(done.out) == [*residents, ("A drawn stranger", "")]
    assert (done.status, "faces are drawn" in done.out, state.exists()) == (0, True, False)


def test_a_folder_of_photos(foveagate, photos):
    done = foveagate("demo", "--faces", photos)
    assert opened(done.out) == [("ann", "ann"), ("bob", "bob"), ("cy (a stranger)", "")]


def test_whoever_is_at_the_camera(foveagate, monkeypatch, caplog):
    def enrolling(config):
        yield from (Frame(picture, 1 + 2.5 * n) for n, picture in enumerate(visit(ANN, 8)))

    def visiting(config, stops):
        for picture in visit(ANN, 16)[8:]:
            time.sleep(0.08)
            yield Frame(picture, time.monotonic())

    cameras = iter([enrolling])
    monkeypatch.setattr(
        "edge.cli.demo.camera_frames", lambda *given: next(cameras, visiting)(*given)
    )
    monkeypatch.setattr("signal.signal", lambda *_: None)
    done = foveagate("demo", "--camera", "0")
    assert (done.status, "Enrolled you from 5" in done.out) == (0, True)
    assert "unlocked for number 1" in caplog.text


@pytest.mark.slow
def test_the_pages_say_that_it_is_a_demo_and_nobody_interrupts_the_guest(root):
    def view():
        return json.load(urlopen(f"{address}screen/view"))

    def press(key):
        kind = {"Content-Type": "application/json"}
        urlopen(Request(f"{address}screen/key", json.dumps(key).encode(), kind))

    line = [sys.executable, "-m", "edge", "demo", "--port", "0"]
    with subprocess.Popen(line, cwd=root, stdout=subprocess.PIPE, text=True) as demo:
        try:
            address = next(text.split()[2] for text in demo.stdout if text.startswith("The screen"))
            page = urlopen(address).read().decode()
            assert "Face recognition is in use" in page
            entry = re.search(r"This is a demo.*: (\d+) (\d+)<", page)
            assert b"One-time code" in urlopen(f"{address}admin").read()
            wait_for(lambda: view()["text"] == "Drawn person 1")
            wait_for(lambda: view()["cue"] == "idle")
            press("number")
            for digits, key in enumerate(entry[1] + entry[2], 1):
                time.sleep(0.8)  # so slowly that the next resident is due meanwhile
                press(key)
                wait_for(lambda: view()["digits"] == digits)  # noqa: B023
                assert view()["cue"] == "number"
            press("enter")
            assert wait_for(lambda: view()["text"]) == "A demo guest"
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
