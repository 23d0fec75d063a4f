import re
import time

from people import ANN, visit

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
        yield from (Frame(picture, second) for second, picture in enumerate(visit(ANN, 8)))

    def visiting(config):
        for picture in visit(ANN, 16)[8:]:
            time.sleep(0.08)
            yield Frame(picture, time.monotonic())

    monkeypatch.setattr("edge.cli.demo.camera_frames", enrolling)
    monkeypatch.setattr("edge.cli.door.camera_frames", visiting)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    done = foveagate("demo", "--camera", "0")
    assert (done.status, "Enrolled you from 5" in done.out) == (0, True)
    assert "unlocked for you" in caplog.text
