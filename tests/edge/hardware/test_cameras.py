import os
import struct
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from people import drawn, write, write_video

from edge.config import CameraConfig
from edge.errors import HardwareError
from edge.hardware.cameras import camera_frames
from edge.hardware.capture import StuckCameraError
from edge.hardware.drivers import Device, load_driver, sensor_mode
from edge.vision.exposure import Exposure

RED = np.full((480, 640, 3), (0, 0, 255), np.uint8)
PI = Device("picamera2", 0, (640, 480), None, False)


@pytest.mark.parametrize("source", ["picamera2", "usb", "folder", "video"])
def test_every_source_gives_contiguous_bgr(source, fakes, tmp_path, monkeypatch):
    folder = write(tmp_path / "frames", [RED])[0].parent
    video = write_video(tmp_path / "red.mp4", [RED])
    monkeypatch.setenv("FAKE_CAMERA", str(folder))
    path = {"folder": folder, "video": video}.get(source)
    with closing(
        camera_frames(CameraConfig(kind="recording" if path else source, path=path, device=video))
    ) as it:
        picture = next(it).picture
    assert picture.flags.c_contiguous
    assert picture[240, 320] == pytest.approx((0, 0, 255), abs=8)


def test_a_missing_pi_camera_is_named(fakes):
    with pytest.raises(HardwareError, match="Pi camera 0 is absent"):
        next(camera_frames(CameraConfig()))


def test_a_busy_pi_camera_gives_its_cause(fakes, monkeypatch):
    monkeypatch.setenv("FAKE_CAMERA", "")
    monkeypatch.setenv("FAKE_CAMERA_BUSY", "1")
    with pytest.raises(HardwareError, match="did not complete: Failed to acquire camera"):
        next(camera_frames(CameraConfig()))


def test_a_usb_camera_is_followed_when_its_number_moves(tmp_path, monkeypatch):
    def plug(name, number, picture):
        write_video(tmp_path / "clip.mp4", [picture]).replace(tmp_path / f"dev/video{number}")
        (link := by_id / f"usb-{name}-video-index0").unlink(missing_ok=True)
        link.symlink_to(f"../../video{number}")
        return link

    def redness():
        return next(camera_frames(CameraConfig(kind="usb", index=2))).picture[..., 2].mean()

    monkeypatch.setenv("FOVEAGATE_ROOT", str(tmp_path))
    monkeypatch.setattr("edge.hardware.cameras._stable_paths", {})
    (by_id := tmp_path / "dev/v4l/by-id").mkdir(parents=True)
    plug("inside", 0, RED * 0)
    plug("door", 2, RED)
    assert redness() > 200
    plug("inside", 2, RED * 0)
    link = plug("door", 4, RED)
    assert redness() > 200
    link.unlink()
    with pytest.raises(HardwareError, match="usb-door-video-index0 is absent"):
        redness()


@pytest.mark.parametrize(("rotation", "corner"), [(90, (0, -1)), (180, (-1, -1)), (270, (-1, 0))])
def test_rotation_is_clockwise(fakes, tmp_path, monkeypatch, rotation, corner):
    marked = np.zeros_like(RED)
    marked[:50, :50] = 255
    monkeypatch.setenv("FAKE_CAMERA", str(write(tmp_path / "frames", [marked])[0].parent))
    assert next(camera_frames(CameraConfig(rotation=rotation))).picture[corner].min() > 200


def test_a_noir_tuning_reaches_the_camera_and_a_wrong_one_is_named(fakes, monkeypatch, tmp_path):
    monkeypatch.setenv("FAKE_CAMERA", str(write(tmp_path / "frames", [RED])[0].parent))
    next(load_driver(PI._replace(tuning="imx219_noir.json"))(float))
    assert sys.modules["picamera2"].opened[0].tuning == {"from": "imx219_noir.json"}
    with pytest.raises(HardwareError, match=r"camera\.tuning"):
        next(camera_frames(CameraConfig(tuning="typo")))


@pytest.mark.parametrize(("light", "brightened"), [(0.3, True), (1, False)])
def test_exposure_follows_a_backlit_face_and_then_lets_go(
    fakes, tmp_path, monkeypatch, recogniser, light, brightened
):
    picture, exposure = np.full_like(RED, 255), Exposure()
    [face] = recogniser.detector.faces(drawn(1, 0))
    picture[60:420, 160:480] = drawn(1, 0)[60:420, 160:480] * light
    monkeypatch.setenv("FAKE_CAMERA", str(write(tmp_path / "frames", [picture])[0].parent))
    frames = camera_frames(CameraConfig(), lambda: exposure.stops)
    for second in range(8):
        exposure.follow(seen := next(frames).picture, face, second)
    assert (seen[200:280, 280:360].mean() > picture[200:280, 280:360].mean() + 5) == brightened
    assert exposure.stops <= 2
    exposure.follow(seen, None, 60)
    assert exposure.stops == 0


def test_a_hung_camera_gives_no_last_frame_and_its_process_is_ended(fakes, tmp_path, monkeypatch):
    [file] = write(tmp_path / "frames", [RED])
    monkeypatch.setenv("FAKE_CAMERA", str(file.parent))
    monkeypatch.setattr("edge.hardware.capture.CAPTURE_SECONDS", 0.3)
    started, real = [], subprocess.Popen
    monkeypatch.setattr(
        "subprocess.Popen", lambda *a, **k: started.append(real(*a, **k)) or started[0]
    )
    next(frames := camera_frames(CameraConfig()))
    file.unlink()
    with pytest.raises(HardwareError, match="gives no frames"):
        next(frames)
    assert [process.returncode for process in started] == [-9]


def test_a_process_that_outlives_its_kill_is_reported_as_stuck(fakes, monkeypatch):
    class Unkillable(subprocess.Popen):
        def wait(self, timeout=None):
            raise subprocess.TimeoutExpired("camera", timeout)

    monkeypatch.setattr("subprocess.Popen", Unkillable)
    with pytest.raises(StuckCameraError, match="needs a reboot"):
        next(camera_frames(CameraConfig()))


def test_the_cameras_process_loads_neither_the_configuration_nor_the_vision():
    script = "import sys, edge.hardware.capture; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"cv2", "onnxruntime", "PIL", "pydantic"} & set(loaded)


MODULE_1 = [(640, 480, 58, 2560, 1920), (1296, 972, 43, 2592, 1944), (1920, 1080, 30, 1928, 1080)]
MODULE_1 += [(2592, 1944, 15, 2592, 1944)]
MODULE_3 = [(1536, 864, 120, 3072, 1728), (2304, 1296, 56, 4608, 2592)]
MODULE_3 += [(4608, 2592, 14, 4608, 2592)]


@pytest.mark.parametrize(
    ("sensor", "width", "chosen"),
    [(MODULE_1, 640, 1296), (MODULE_1, 320, 640), (MODULE_3, 640, 2304), (MODULE_3, 1920, 2304)],
)
def test_the_sensor_mode_is_whole_fast_and_twice_as_wide(sensor, width, chosen):
    modes = [
        {"size": mode[:2], "fps": mode[2], "bit_depth": 10, "crop_limits": (0, 0, *mode[3:])}
        for mode in sensor
    ]
    assert sensor_mode(modes, width)["output_size"][0] == chosen


def test_hdr_is_set_both_ways_and_needs_module_3(fakes, tmp_path, monkeypatch):
    monkeypatch.setenv("FAKE_CAMERA", str(write(tmp_path / "frames", [RED])[0].parent))
    monkeypatch.setenv("FOVEAGATE_ROOT", str(tmp_path))
    with pytest.raises(HardwareError, match="needs a Camera Module 3"):
        next(camera_frames(CameraConfig(hdr=True)))
    for number, module in enumerate(["dw9807_vcm", "imx708"]):
        driver = tmp_path / f"sys/class/video4linux/v4l-subdev{number}/device/driver"
        driver.mkdir(parents=True)
        (driver / "module").symlink_to(f"/sys/module/{module}")
        (tmp_path / "dev").mkdir(exist_ok=True)
        (tmp_path / f"dev/v4l-subdev{number}").touch()
    controls = []
    monkeypatch.setattr("fcntl.ioctl", lambda node, _, data: controls.append((node.name[-1], data)))
    for hdr in True, False:
        next(load_driver(PI._replace(hdr=hdr))(float))
    assert controls == [("1", struct.pack("Ii", 0x009A0915, on)) for on in (1, 0)]
    assert sys.modules["picamera2"].opened[0].sensor["output_size"] == (1640, 1232)


@pytest.fixture
def usb_camera(tmp_path, monkeypatch):
    """Gives the camera's process an OpenCV whose camera of 640x480 repeats an array."""

    def giving(frame):
        np.save(tmp_path / "frame.npy", frame)
        return next(camera_frames(CameraConfig(kind="usb"))).picture

    (tmp_path / "cv2.py").write_text(
        "import numpy, unittest.mock\n"
        "CAP_PROP_FRAME_WIDTH, CAP_PROP_FRAME_HEIGHT = 3, 4\n"
        "VideoCapture = unittest.mock.Mock()\n"
        "VideoCapture().get = {3: 640.0, 4: 480.0}.get\n"
        f"VideoCapture().read = lambda: (True, numpy.load({str(tmp_path / 'frame.npy')!r}))\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    return giving


@pytest.mark.parametrize("padding", [0, 128])
def test_a_bgr24_camera_whose_frames_come_as_one_row_works(usb_camera, padding):
    picture = drawn(1, 0)
    flat = np.pad(picture.reshape(480, -1), [(0, 0), (0, padding)]).reshape(1, -1)
    assert np.array_equal(usb_camera(flat), picture)


@pytest.mark.parametrize(
    "frame",
    [RED[..., :2].reshape(1, -1), RED[..., 0], RED[:8], RED.astype(np.uint16)],
    ids=["flat", "grey", "a strip", "16 bits"],
)
def test_any_other_odd_frame_is_a_fault_of_the_camera(usb_camera, frame):
    with pytest.raises(HardwareError, match="USB camera 0 gives frames of the shape"):
        usb_camera(frame)
