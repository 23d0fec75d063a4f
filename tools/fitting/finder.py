"""Trains the finder to mark the centre and size of each face in a scene."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from edge.arrays import Array
from edge.vision.finder import STRIDE, TYPICAL_SIZE, finder_input
from edge.vision.warps import shrink
from tools.fitting import convnet
from tools.fitting.convnet import Layer
from tools.fitting.scenes import SIDE, Scene

_LAYERS = [Layer(16, 2), Layer(32, 2), Layer(32), Layer(32, 1, 3, 2, 2), Layer(32, 1, 3, 2, 2)]
_BATCH = 48
_LARGEST = 40  # pixels; a larger face is left to a coarser level


def fit_finder(scenes: list[Scene], steps: int, random: Generator, path: Path) -> None:
    network = convnet.build(_LAYERS, 4)

    def next_loss() -> torch.Tensor:
        side = int(random.choice([32, 48, 64]))
        picks = random.integers(len(scenes), size=_BATCH)
        examples = [_example(scenes[pick], side, random) for pick in picks]
        inputs, labels, shapes = (
            torch.tensor(np.stack(each)) for each in zip(*examples, strict=True)
        )
        outputs = network(inputs)
        hits = labels == 1
        errors = functional.binary_cross_entropy_with_logits(
            outputs[:, 0], hits.float(), reduction="none"
        )
        misplacement = (outputs[:, 1:] - shapes).abs().transpose(0, 1)[:, hits]
        total = errors[labels >= 0].sum() + misplacement[:2].sum() / 2 + 2 * misplacement[2].sum()
        return total / hits.sum().clamp(min=1)

    convnet.train(network, next_loss, steps, "finder")
    convnet.export(network, path)


def _example(scene: Scene, side: int, random: Generator) -> tuple[Array, Array, Array]:
    """Gives a view of the scene, and each cell's label (1 face, 0 none, -1 either) and shape."""
    shrunk = max(side, round(SIDE * np.exp(random.uniform(np.log(0.19), np.log(0.72)))))
    factor = shrunk / SIDE
    centre = (scene.face.centre + 0.5) * factor - 0.5 if scene.face else np.full(2, shrunk / 2)
    corner = (centre - side * random.uniform(0.25, 0.75, 2)).clip(0, shrunk - side).astype(int)
    view = shrink(scene.grey, factor)[corner[1] :, corner[0] :][:side, :side]

    cells = side // STRIDE
    labels, shapes = np.zeros((cells, cells), np.float32), np.zeros((3, cells, cells), np.float32)
    if scene.face:
        size = scene.face.size * factor
        shapes[:2] = ((centre - corner) / STRIDE)[:, None, None] - np.mgrid[:cells, :cells][::-1]
        shapes[2] = np.log(size / TYPICAL_SIZE)
        distance = np.hypot(*shapes[:2]) * STRIDE
        if size < 1.3 * _LARGEST:
            labels[distance < max(0.3 * size, 5)] = -1
        if size < _LARGEST:
            labels[distance < max(0.15 * size, 2.9)] = 1
    return finder_input(view), labels, shapes
