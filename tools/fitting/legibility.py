"""Trains the test of legibility, on portraits that are spoilt at random. It needs PyTorch.

The verifier is the teacher: a spoilt view is illegible if it no longer resembles its own portrait.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from edge.arrays import Picture
from edge.demo.drawing import draw_person
from edge.recognition.matchers import EmbeddingMatcher
from edge.recognition.recogniser import FaceDetector
from edge.terminal import progress
from edge.vision.legibility import face_square, network_input
from edge.vision.photos import read_photo
from tools.fitting import convnet
from tools.fitting.convnet import Layer
from tools.fitting.spoiling import dressed, masked, refilmed, spoilt

STEPS, BATCH, DRAWINGS = 10_000, 64, 200
KNOWN, LOST = 0.55, 0.75  # cosines: the least of a harmless change, and the most of a harmful one
_LAYERS = [Layer(16, 2), Layer(32, 2), Layer(32), Layer(48, 2), Layer(64, 2), Layer(64, 1, 3, 0)]
Example = tuple[Picture, bool]  # a face's square, and whether it is illegible


def examples(
    photos: Sequence[Path],
    detectors: Sequence[FaceDetector],
    verifier: EmbeddingMatcher,
    random: Generator,
) -> Iterator[Example]:
    """Spoils each portrait. The detectors take turns, since each is misled in its own way."""
    for index, picture in enumerate(map(read_photo, progress(photos, "photos"))):
        detector = detectors[index % len(detectors)]
        for face in detector.faces(picture)[:1]:
            own = verifier.describe(picture, face)
            yield face_square(picture, face), False
            for change in None, None, dressed, dressed, masked, masked, *[spoilt] * 6:
                view = change(picture, face, random) if change else picture
                view = refilmed(view, random) if not change or random.random() < 0.5 else view
                found = detector.face_near(view, face.centre, face.size)
                # A mask leaves a person much like themselves, and still makes strangers alike.
                cosine = 0 if change is masked else verifier.describe(view, found) @ own
                is_harmful = change in (masked, spoilt)
                if cosine < LOST if is_harmful else cosine > KNOWN:
                    yield face_square(view, found), is_harmful


def hard_examples(
    photos: Sequence[Path], detector: FaceDetector, random: Generator
) -> Iterator[Example]:
    """Adds masks in the colour of the skin, which the network otherwise takes for bare faces."""
    for picture in map(read_photo, progress(photos, "photos")):
        for face in detector.faces(picture)[:1]:
            view = masked(picture, face, random, like_skin=True)
            found = detector.face_near(view, face.centre, face.size)
            yield face_square(view, found), True
            yield face_square(refilmed(view, random), found), True


def drawings(detectors: Sequence[FaceDetector], random: Generator) -> Iterator[Example]:
    """Draws people as the demonstration does, since it must be able to enrol them."""
    for person in progress(range(1000, 1000 + DRAWINGS), "drawings"):
        picture, detector = draw_person(person, person % 20), detectors[person % len(detectors)]
        for face in detector.faces(picture)[:1]:
            yield face_square(picture, face), False
            yield face_square(refilmed(picture, random), face), False


def fit_legibility(views: Sequence[Example], random: Generator, path: Path) -> None:
    torch.manual_seed(int(random.integers(1 << 31)))
    torch.set_num_threads(1)  # the same sums in the same order, whatever the machine's size
    inputs = torch.tensor(np.array([network_input(square) for square, _ in views]))
    labels = torch.tensor([float(is_illegible) for _, is_illegible in views])
    network = convnet.build(_LAYERS, 1, channels=3)

    def next_loss() -> torch.Tensor:
        picks = torch.tensor(random.integers(len(views), size=BATCH))
        batch = inputs[picks].roll(random.integers(-2, 3, 2).tolist(), (2, 3))
        outputs = network(batch.flip(3) if random.random() < 0.5 else batch).flatten()
        return functional.binary_cross_entropy_with_logits(outputs, labels[picks])

    convnet.train(network, next_loss, STEPS, "legibility")
    convnet.export(network, path)
