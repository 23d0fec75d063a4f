"""Trains the refiner on faces, on near misses, and on the finder's own mistakes."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional
from tqdm import tqdm

from edge.arrays import Array
from edge.inference import Network
from edge.vision import refiner
from edge.vision.face import Face
from edge.vision.finder import propose
from edge.vision.warps import cut, shrink
from tools.fitting import convnet
from tools.fitting.convnet import Layer
from tools.fitting.scenes import SIDE, Scene

_LAYERS = [
    *(Layer(16, 2), Layer(32, 2), Layer(32), Layer(64, 2), Layer(64), Layer(64, 2)),
    Layer(96, kernel=4, padding=0),
]
_FACES, _MISSES, _MISTAKES = 44, 5, 15  # in a batch

Place = tuple[Scene, Array, float]  # a centre and a size in a scene


def fit_refiner(
    scenes: list[Scene], finder: Network, steps: int, random: Generator, path: Path
) -> None:
    network = convnet.build(_LAYERS, 15)
    peopled = [(scene.grey, scene.face) for scene in scenes if scene.face and scene.face.size < 170]
    mistakes = _mistakes(scenes, finder, random)
    hardness = np.ones(len(mistakes))  # how much each still looks like a face
    labels = (torch.arange(_FACES + _MISSES + _MISTAKES) < _FACES).float()

    def next_loss() -> torch.Tensor:
        squares, targets = [], []
        for pick in random.integers(len(peopled), size=_FACES):
            grey, face = peopled[pick]
            matrix = _window_near(face, random)
            squares.append(cut(grey, matrix, refiner.SIDE))
            targets.append(refiner.encode(face.moved(matrix)))
        pool = random.integers(len(mistakes), size=1000)
        picks = random.choice(pool, _MISTAKES, p=hardness[pool] / hardness[pool].sum())
        places = [_miss(scenes, random) for _ in range(_MISSES)] + [mistakes[i] for i in picks]
        for scene, centre, size in places:
            roll, mirror = random.normal(0, 0.2), random.random() < 0.5
            matrix = refiner.refiner_window(centre, size * random.uniform(0.9, 1.1), roll, mirror)
            squares.append(cut(scene.grey, matrix, refiner.SIDE))
        inputs = torch.tensor(np.stack([refiner.refiner_input(square) for square in squares]))
        outputs = network(inputs).flatten(1)
        hardness[picks] = outputs[-_MISTAKES:, 0].detach().sigmoid().numpy() + 0.02
        wanted = torch.tensor(np.stack(targets), dtype=torch.float32)
        misplacement = functional.smooth_l1_loss(outputs[:_FACES, 1:], wanted, beta=0.05)
        return functional.binary_cross_entropy_with_logits(outputs[:, 0], labels) + 4 * misplacement

    convnet.train(network, next_loss, steps, "refiner")
    convnet.export(network, path)


def _window_near(face: Face, random: Generator) -> Array:
    """Gives a window as rough as the finder's, or as close as the refiner's second look."""
    spread, roll = (0.08, 0.0) if random.random() < 0.5 else (0.03, face.roll)
    return refiner.refiner_window(
        face.centre + random.normal(0, spread, 2) * face.size,
        face.size * np.exp(random.normal(0, 1.8 * spread)),
        roll + random.normal(0, 0.07),
        random.random() < 0.5,
    )


def _is_wrong(scene: Scene, centre: Array, size: float) -> bool:
    face = scene.face
    if face is None or not 0.5 < size / face.size < 2.2:
        return True
    return bool(np.linalg.norm(centre - face.centre) > 0.45 * max(size, face.size))


def _mistakes(scenes: list[Scene], finder: Network, random: Generator) -> list[Place]:
    places = []
    for scene in tqdm(scenes, desc="the finder's mistakes", mininterval=5):
        factor = random.choice([0.5, 0.625, 0.75])
        for proposal in propose(finder, shrink(scene.grey, factor)):
            place = scene, proposal.centre / factor, proposal.size / factor
            if _is_wrong(*place):
                places.append(place)
    return places


def _miss(scenes: list[Scene], random: Generator) -> Place:
    while True:
        scene = scenes[random.integers(len(scenes))]
        place = scene, random.uniform(0.2, 0.8, 2) * SIDE, random.uniform(18, 80)
        if _is_wrong(*place):
            return place
