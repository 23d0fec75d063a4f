"""Fits every array that ships with Foveagate, from one seed."""

import shutil
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from edge.cmqe.settings import COMPACT, PAPER
from edge.models.catalogue import SOURCES
from edge.models.detector import Detector
from edge.models.install import install
from edge.models.verifier import Verifier
from edge.parameters import SHIPPED
from edge.recognition.matchers import EmbeddingMatcher
from edge.recognition.recogniser import FaceDetector, Recogniser
from edge.terminal import exit_status
from edge.vision.locator import Locator
from edge.vision.photos import files_under
from tools.fitting.backdrops import video_stills
from tools.fitting.calibration import calibrate
from tools.fitting.masks import aligned_faces, fit_masks
from tools.fitting.portraits import label_portraits
from tools.fitting.skin import fit_skin_prior
from tools.fitting.verifier import fit_verifier
from tools.yunet import YuNet

CONFIGURATIONS = {"compact": COMPACT, "paper": PAPER}
STAGES = {  # in order, with the files that each makes
    "locator": ["finder.onnx", "refiner.onnx"],
    "skin": ["skin.npz"],
    "verifier": ["ranges.npy", "centre.npy"],
    "legibility": ["legibility.onnx"],
    "masks": ["masks.npz"],
    "calibration": ["embedded.json", "networks.json"],
}


def train(arguments: Namespace, networks: Path) -> int:
    data, out, seed = arguments.faces, arguments.out, arguments.seed
    stages = list(STAGES)[list(STAGES).index(arguments.start) :]
    photos = files_under(data / "fairface/train")
    out.mkdir(parents=True, exist_ok=True)
    for file in (file for stage in STAGES.keys() - stages for file in STAGES[stage]):
        if not (out / file).exists():
            shutil.copyfile(SHIPPED / file, out / file)

    if "masks" in stages:
        yunet = YuNet(arguments.models / SOURCES["detector.onnx"].file)
        portraits = label_portraits(data / "fairface", yunet)
        videos = files_under(data / "video")
        rooms = [still for video in videos for still in video_stills(video, yunet)]
    if "locator" in stages:
        from tools.fitting.locator import fit_locator  # it needs PyTorch

        fit_locator(portraits, rooms, seed, out)
    if "skin" in stages:
        np.savez(out / "skin.npz", prior=fit_skin_prior(portraits, rooms))
    if "verifier" in stages:
        fit_verifier(photos, arguments.models, out)
    install(networks, arguments.models)
    if "legibility" in stages:
        from tools.fitting.legibility import drawings, examples, fit_legibility, hard_examples

        verifier, centre = Verifier(networks / "verifier.onnx"), np.load(out / "centre.npy")
        detector, random = Detector(networks / "detector.onnx"), np.random.default_rng(seed)
        detectors: list[FaceDetector] = [detector, detector, detector, Locator(out)]
        views = list(examples(photos, detectors, EmbeddingMatcher(verifier, centre), random))
        views += [*drawings(detectors, random), *hard_examples(photos, detector, random)]
        fit_legibility(views, random, out / "legibility.onnx")
    if "masks" in stages:
        settings = CONFIGURATIONS[arguments.configuration]
        faces = aligned_faces(portraits, Locator(out), settings)
        fit_masks(faces, settings, seed).save(out / "masks.npz")
    for recogniser in Recogniser.embedded(out), Recogniser.with_networks(networks, out):
        calibrate(data, recogniser, seed).save(out / f"{recogniser.setup}.json")
    return 0


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser("python -m tools.train", description=__doc__)
    add = parser.add_argument
    add("--faces", type=Path, required=True, metavar="DIR", help="the data sets")
    add("--models", type=Path, required=True, metavar="DIR", help="the networks' makers' files")
    add("--out", type=Path, default=SHIPPED, metavar="DIR")
    add("--seed", type=int, default=0)
    add("--configuration", choices=CONFIGURATIONS, default="compact")
    add("--start", choices=STAGES, default="locator", help="keep what earlier stages made")
    arguments = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as scratch:
        return exit_status(lambda: train(arguments, Path(scratch, "networks")))


if __name__ == "__main__":
    sys.exit(main())
