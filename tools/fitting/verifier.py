"""Fits the ranges of the verifier's 8-bit activations, and the centre of its embeddings."""

import tempfile
from pathlib import Path

import numpy as np

from edge.cmqe.vectors import unit
from edge.inference import Network
from edge.models.catalogue import SOURCES
from edge.models.conversion import sface, yunet
from edge.models.detector import Detector
from edge.models.verifier import DIMENSIONS, network_input
from edge.terminal import progress
from edge.vision.photos import read_photo

RANGE_FACES = 300
PERCENTILE = 99.5  # of each channel's extremes; a wider range rounds more coarsely


def fit_verifier(photos: list[Path], models: Path, out: Path) -> None:
    def original(name: str) -> bytes:
        return (models / SOURCES[name].file).read_bytes()

    with tempfile.TemporaryDirectory() as scratch:

        def saved(network: bytes) -> Path:
            (path := Path(scratch, "network.onnx")).write_bytes(network)
            return path

        detector = Detector(saved(yunet.convert(original("detector.onnx"))))
        inputs = [
            network_input(picture, face)
            for picture in map(read_photo, progress(photos, "photos"))
            for face in detector.faces(picture)[:1]
        ]
        weights = sface.read(original("verifier.onnx"))
        in_floats = Network(saved(sface.in_floats(weights)))
        extremes = [in_floats(each)[0, DIMENSIONS:] for each in inputs[:RANGE_FACES]]
        ranges = np.percentile(extremes, PERCENTILE, axis=0).astype(np.float16)
        in_bytes = Network(saved(sface.in_bytes(weights, ranges.astype(np.float32))))
    np.save(out / "ranges.npy", ranges)
    np.save(out / "centre.npy", unit(np.concatenate([in_bytes(x) for x in inputs])).mean(axis=0))
