import re
import signal
import subprocess
import sys
import time
from urllib.request import urlopen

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

    monkeypatch.setattr("edge.cli.demo.camera_frames", enrolling)
    monkeypatch.setattr("edge.cli.demo_server.camera_frames", visiting)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    done = foveagate("demo", "--camera", "0")
    assert (done.status, "Enrolled you from 5" in done.out) == (0, True)
    assert "unlocked for you" in caplog.text


def test_the_pages(root):
    line = [sys.executable, "-m", "edge", "demo", "--port", "0"]
    with subprocess.Popen(line, cwd=root, stdout=subprocess.PIPE, text=True) as demo:
        try:
            address = next(text.split()[2] for text in demo.stdout if text.startswith("The screen"))
            assert b"Face recognition is in use" in urlopen(address).read()
            assert b"One-time code" in urlopen(f"{address}admin").read()
            wait_for(lambda: b"Drawn person" in urlopen(f"{address}screen/view").read())
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
