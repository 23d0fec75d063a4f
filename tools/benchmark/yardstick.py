"""Times the one call whose time on a Raspberry Pi 4 is published, to scale the others by."""

from statistics import median

import cv2

from edge.terminal import say
from edge.vision.photos import read_photo
from tools.benchmark.bench import Bench
from tools.benchmark.timings import show, timed
from tools.yunet import YuNet

PI_4_MILLISECONDS = 6.23  # OpenCV Zoo's figure


def time_yunet(bench: Bench) -> None:
    if not bench.models:
        say("not timed without --models")
        return
    yunet = YuNet(bench.models / "face_detection_yunet_2023mar.onnx")
    times: list[float] = []
    for picture in [cv2.resize(read_photo(clip[0]), (160, 120)) for clip in bench.clips] * 5:
        with timed(times):
            yunet.faces(picture)
    show("OpenCV's YuNet at 160x120", times)
    say(f"a Pi 4 is reported to take {PI_4_MILLISECONDS / median(times):.1f} times as long")
