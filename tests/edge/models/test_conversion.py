import json
import pickle

import cv2
import numpy as np
import pytest
import skimage.data

from edge.inference import Network
from edge.models.conversion.checkpoint import read_checkpoint
from edge.models.detector import Detector
from tools.yunet import YuNet


@pytest.mark.parametrize(
    ("file", "reference"),
    [
        ("verifier.onnx", "dlib_face_recognition_resnet_model_v1"),
        ("liveness-near.onnx", "2.7_80x80_MiniFASNetV2"),
        ("liveness-wide.onnx", "4_0_0_80x80_MiniFASNetV1SE"),
    ],
)
def test_outputs_are_those_of_dlib_and_pytorch(shared, networks, file, reference):
    side = 150 if file == "verifier.onnx" else 80
    y, x, channel = np.indices((side, side, 3))
    image = (3 * x + 5 * y + 40 * channel + x * y // 7) % 256
    if file == "verifier.onnx":
        image = (image - (122.782, 117.001, 104.298)) / 256
    output = Network(networks / file)(image.transpose(2, 0, 1)[None].astype(np.float32))[0]
    expected = json.loads((shared / "models/expected.json").read_text())[reference]
    assert output == pytest.approx(expected, abs=1e-4)


def test_the_detector_agrees_with_opencvs(shared, networks):
    picture = cv2.cvtColor(skimage.data.astronaut()[:320, :448], cv2.COLOR_RGB2BGR)
    (ours,) = Detector(networks / "detector.onnx").scan(picture)
    (theirs,) = YuNet(shared / "models/face_detection_yunet_2023mar.onnx").faces(picture)
    assert ours.box == pytest.approx(theirs.box, abs=0.01)
    assert ours.landmarks == pytest.approx(theirs.landmarks, abs=0.01)


def test_a_checkpoint_may_name_only_arrays():
    with pytest.raises(pickle.UnpicklingError, match=r"builtins\.len"):
        read_checkpoint(pickle.dumps(len))
