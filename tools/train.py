"""Fits every array that ships with Foveagate, from one seed."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from edge.cli.main import exit_status
from edge.masks.settings import COMPACT, PAPER
from edge.parameters import SHIPPED
from edge.recognition.recogniser import Recogniser
from edge.vision.locator import Locator
from edge.vision.photos import files_under
from tools.fitting.backdrops import video_stills
from tools.fitting.calibration import SETS, calibrate
from tools.fitting.masks import aligned_faces, fit_masks
from tools.fitting.portraits import label_portraits
from tools.fitting.skin import fit_skin_prior
from tools.yunet import YuNet

CONFIGURATIONS = {"compact": COMPACT, "paper": PAPER}
STAGES = {  # each needs those before it
    "locator": ["finder.onnx", "refiner.onnx"],
    "skin": ["skin.npz"],
    "masks": ["masks.npz"],
    "calibration": ["calibration.json"],
}


def train(arguments: Namespace) -> int:
    data, out = arguments.faces, arguments.out
    stages = list(STAGES)
    kept, stages = stages[: stages.index(arguments.start)], stages[stages.index(arguments.start) :]
    out.mkdir(parents=True, exist_ok=True)
    for file in (file for stage in kept for file in STAGES[stage] if not (out / file).exists()):
        shutil.copyfile(SHIPPED / file, out / file)

    if "masks" in stages:
        yunet = YuNet(arguments.yunet)
        portraits = label_portraits(data / "fairface", yunet)
        rooms = [
            still for video in files_under(data / "video") for still in video_stills(video, yunet)
        ]
    if "locator" in stages:
        from tools.fitting.locator import fit_locator  # only this stage needs PyTorch

        fit_locator(portraits, rooms, arguments.seed, out)
    if "skin" in stages:
        np.savez(out / "skin.npz", prior=fit_skin_prior(portraits, rooms))
    if "masks" in stages:
        settings = CONFIGURATIONS[arguments.configuration]
        faces = aligned_faces(portraits, Locator(out), settings)
        fit_masks(faces, settings, arguments.seed).save(out / "masks.npz")
    calibrate([data / name for name in SETS], Recogniser(out), arguments.seed).save(
        out / "calibration.json"
    )
    return 0


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser("python -m tools.train", description=__doc__)
    parser.add_argument("--faces", type=Path, required=True, metavar="DIR", help="the data sets")
    parser.add_argument("--yunet", type=Path, required=True, metavar="FILE", help="labels faces")
    parser.add_argument("--out", type=Path, default=SHIPPED, metavar="DIR")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--configuration", choices=CONFIGURATIONS, default="compact")
    parser.add_argument(
        "--start", choices=STAGES, default="locator", help="keep what earlier stages made"
    )
    arguments = parser.parse_args(argv)
    return exit_status(lambda: train(arguments))


if __name__ == "__main__":
    sys.exit(main())
