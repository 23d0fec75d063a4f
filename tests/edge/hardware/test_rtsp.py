import itertools
import threading
import time
from contextlib import closing

import numpy as np
import pytest

from edge.config import CameraConfig
from edge.errors import HardwareError
from edge.hardware.cameras import camera_frames
from edge.hardware.frames import Frame, Region
from edge.hardware.rtsp import StreamClock
from edge.vision.photos import read_photo
from tools.h264 import RATE, encode


def stamping_errors(delays, clock_rate=1.0):
    """For frames at ten a second that each take so long to come, how much too new each seems."""
    clock, errors, arrival = StreamClock(), [], 0
    for number, delay in enumerate(delays):
        arrival = max(arrival, (moment := 500 + number / 10) + delay)
        taken = clock.taken(clock_rate * number / 10, arrival)
        errors.append(None if taken is None else taken - moment)
    return errors


def test_frames_that_waited_out_a_stall_keep_their_age():
    errors = stamping_errors([0] * 20 + [5] + [0] * 80)
    assert errors[11:] == pytest.approx([0] * 90, abs=0.01)


@pytest.mark.parametrize("speed", [1.3, 3, 100])
def test_a_backlog_at_the_start_is_never_taken_for_the_present(speed):
    errors = stamping_errors([max(0, 5 - number / 10 * (1 - 1 / speed)) for number in range(300)])
    assert errors[-1] is not None
    assert max(error for error in errors if error is not None) < 0.01


def test_jitter_and_a_slow_clock_do_not_age_the_frames():
    jitter = np.random.default_rng(0).uniform(0, 0.15, 100_000)
    errors = stamping_errors(jitter, clock_rate=0.9998)[30:]
    assert max(map(abs, errors)) < 0.1


@pytest.mark.parametrize("turns", [0, 1, 2, 3])
def test_a_region_is_given_in_the_upright_picture(turns):
    picture = np.arange(100 * 100).reshape(100, 100)
    left, top, right, bottom = Region(10, 20, 40, 90).before_turning(90 * turns)
    cut = np.rot90(picture[top:bottom, left:right], -turns)
    assert np.array_equal(cut, np.rot90(picture, -turns)[20:90, 10:40])


def test_the_region_is_drawn_on_the_whole_view(foveagate, tmp_path, monkeypatch):
    def frames(config):
        assert config.region == [0, 0, 100, 100]
        yield Frame(np.full((960, 1280, 3), 128, np.uint8), 0)

    monkeypatch.setattr("edge.admin.system.region.camera_frames", frames)
    config, view = tmp_path / "door.toml", tmp_path / "view.jpg"
    assert "only a network camera" in foveagate("region", view).err
    config.write_text('[camera]\nkind = "rtsp"\nurl = "rtsp://a.invalid"\nregion = [25, 5, 75, 55]')
    assert "[25, 5, 75, 55]" in foveagate("--config", config, "region", view).out
    rows, columns = np.nonzero(np.ptp(read_photo(view), axis=2) > 150)
    outline = columns.min(), rows.min(), columns.max(), rows.max()
    assert outline == pytest.approx((320, 48, 960, 528), abs=4)


def test_a_real_stream_is_cut_to_its_region_and_keeps_its_times_through_a_stall(network_camera):
    def numbered(number):
        picture = np.full((720, 960, 3), (0, 0, 200), np.uint8)
        picture[:360, 480:] = 30 + 4 * number
        return picture

    blank = encode([np.zeros((720, 960, 3), np.uint8)] * 3, 500_000)
    camera, settings = network_camera(blank)
    visit = encode(map(numbered, range(40)), 2_000_000)
    config = CameraConfig(**settings, region=[50, 0, 100, 50], width=320, height=240)
    with closing(camera_frames(config)) as frames:
        next(frames)
        camera.show(visit)
        seen = [next(frame for frame in frames if frame.picture.mean() > 20)]
        camera.sending.clear()
        threading.Timer(1.2, camera.sending.set).start()
        seen += itertools.takewhile(lambda frame: frame.picture.mean() > 20, frames)
    assert {frame.picture.shape for frame in seen} == {(240, 320, 3)}
    assert max(np.ptp(frame.picture) for frame in seen) < 12  # nothing of the red around it
    taken = [camera.visit_began + (frame.picture.mean() - 30) / 4 / RATE for frame in seen]
    assert [frame.time for frame in seen] == pytest.approx(taken, abs=0.3)
    assert (len(seen) > 30, seen[-1].time <= time.monotonic()) == (True, True)

    with pytest.raises(HardwareError, match=r"^the camera at 127.0.0.1 refuses this door"):
        next(camera_frames(CameraConfig(kind="rtsp", url=camera.url)))
    with pytest.raises(HardwareError, match=r"^the camera at 127.0.0.1 has no such stream"):
        next(camera_frames(config.model_copy(update={"url": f"{camera.url}s"})))
    settings["password_file"].unlink()
    with pytest.raises(HardwareError, match=r"camera\.password_file: .*No such file"):
        next(camera_frames(config))
