"""Trains the locator's two networks. It needs PyTorch."""

from pathlib import Path

import cv2
import numpy as np
import torch
from tqdm import trange

from edge.arrays import Picture
from edge.inference import Network
from tools.fitting.backdrops import stock_photos
from tools.fitting.finder import fit_finder
from tools.fitting.portraits import Portrait
from tools.fitting.refiner import fit_refiner
from tools.fitting.scenes import compose, empty_scene

SCENES, FINDER_STEPS, REFINER_STEPS = 80_000, 20_000, 40_000


def fit_locator(portraits: list[Portrait], rooms: list[Picture], seed: int, out: Path) -> None:
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # the same sums in the same order, whatever the machine's size
    photos = [cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for picture in stock_photos() * 3 + rooms]
    # Turned heads are few and hard, so they are shown twice as often.
    portraits = portraits + [each for each in portraits if abs(each.face.turn) > 0.12]
    scenes = []
    for _ in trange(SCENES, desc="scenes", mininterval=5):
        picture, face, _ = portraits[random.integers(len(portraits))]
        if random.random() < 0.2:
            scenes.append(empty_scene(picture, photos, random))
        else:
            scenes.append(compose(picture, face, photos, random))
    fit_finder(scenes, FINDER_STEPS, random, out / "finder.onnx")
    fit_refiner(scenes, Network(out / "finder.onnx"), REFINER_STEPS, random, out / "refiner.onnx")
