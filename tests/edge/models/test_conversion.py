import itertools
import json
import os
import pickle
import platform
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import skimage.data

from edge.cmqe.vectors import unit
from edge.inference import Network
from edge.models.catalogue import SOURCES
from edge.models.conversion import sface
from edge.models.conversion.checkpoint import read_checkpoint
from edge.models.detector import Detector
from edge.models.verifier import DIMENSIONS, network_input
from edge.vision.photos import files_under, read_photo
from tools.yunet import YuNet


def formula_image(side):
    y, x, channel = np.indices((side, side, 3))
    image = (3 * x + 5 * y + 40 * channel + x * y // 7) % 256
    return image.transpose(2, 0, 1)[None].astype(np.float32)


@pytest.fixture(scope="module")
def expected(shared):
    return json.loads((shared / "models/expected.json").read_text())


@pytest.fixture(scope="module")
def in_floats(shared, tmp_path_factory):
    path = tmp_path_factory.mktemp("floats") / "verifier.onnx"
    weights = sface.read((shared / "models" / SOURCES["verifier.onnx"].file).read_bytes())
    path.write_bytes(sface.in_floats(weights))
    network = Network(path)
    return lambda batch: network(batch)[0, :DIMENSIONS]


@pytest.mark.parametrize("file", ["liveness-near.onnx", "liveness-wide.onnx"])
def test_liveness_gives_its_makers_outputs(networks, expected, file):
    output = Network(networks / file)(formula_image(80))[0]
    assert output == pytest.approx(expected[SOURCES[file].file.removesuffix(".pth")], abs=1e-4)


def test_so_does_the_verifier_in_floats(in_floats, expected):
    reference = expected["face_recognition_sface_2021dec_int8bq"]
    assert in_floats(formula_image(112)) == pytest.approx(reference, abs=1e-4)


# One process, with few imports, because emulation is slow.
EMBED = """
import pathlib, sys, numpy
from edge.inference import Network
network = Network(pathlib.Path(sys.argv[1]))
numpy.save(sys.argv[3], [network(each)[0] for each in numpy.load(sys.argv[2])])
"""


@pytest.mark.parametrize("processor", ["this", "Haswell", "Cortex-A72"])
def test_in_8_bits_it_stays_close_on_any_processor(
    root, shared, networks, verified, in_floats, tmp_path, processor
):
    """Haswell has no VNNI, so its 8-bit products can overflow."""
    emulators = root / ".venv-aarch64"
    python = {
        "this": [sys.executable],
        "Haswell": [emulators / "usr/bin/qemu-x86_64-static", "-cpu", "Haswell", sys.executable],
        "Cortex-A72": [emulators / "python"],
    }[processor]
    if not Path(python[0]).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs .ci/aarch64 to have run")
    if processor == "Haswell" and platform.machine() != "x86_64":
        pytest.skip("needs an x86 Python")
    sets = ["gt", "london", "lfw/people", "nuaa/live", "orl", "faces96"]
    each = 10 if processor == "this" else 1
    photos = [files_under(shared / "faces" / name)[::19][:each] for name in sets]
    pictures = map(read_photo, itertools.chain(*photos[: 6 if each > 1 else 3]))
    inputs = [network_input(picture, verified.detector.faces(picture)[0]) for picture in pictures]
    np.save(tmp_path / "in.npy", inputs)
    files = networks / "verifier.onnx", tmp_path / "in.npy", tmp_path / "out.npy"
    subprocess.run([*python, "-c", EMBED, *files], cwd=root, check=True, capture_output=True)
    floats = np.array([in_floats(each) for each in inputs])
    assert (unit(np.load(files[2])) * unit(floats)).sum(axis=1).min() >= 0.99


def test_the_detector_agrees_with_opencvs(shared, networks):
    picture = cv2.cvtColor(skimage.data.astronaut()[:320, :448], cv2.COLOR_RGB2BGR)
    (ours,) = Detector(networks / "detector.onnx").scan(picture)
    (theirs,) = YuNet(shared / "models/face_detection_yunet_2023mar.onnx").faces(picture)
    assert ours.box == pytest.approx(theirs.box, abs=0.01)
    assert ours.landmarks == pytest.approx(theirs.landmarks, abs=0.01)


def test_a_checkpoint_may_name_only_arrays():
    with pytest.raises(pickle.UnpicklingError, match=r"builtins\.len"):
        read_checkpoint(pickle.dumps(len))
