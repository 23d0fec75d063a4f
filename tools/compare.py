"""Draws the DET plot: our scores and the peers', on the same probes, with all sets pooled."""

import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array
from edge.recognition.recogniser import Recogniser
from edge.terminal import exit_status, say
from edge.vision.align import align
from edge.vision.photos import read_photo
from tools.datasets import subjects_in
from tools.protocols.stills import Stills, similarities
from tools.protocols.tradeoff import Tradeoff, plot

PEER = "face_recognition"
PEER_RULE = -0.6  # its default: a distance under 0.6
NOTHING = -1e9  # the similarity of a face that was not found


def compare(arguments: Namespace) -> int:
    recogniser = Recogniser.with_networks(arguments.networks)
    curves: dict[str, Tradeoff] = defaultdict(Tradeoff)
    for folder in arguments.folders:
        stills = Stills(subjects_in(folder), recogniser)
        who = np.array([i for i, subject in enumerate(stills.subjects) for _ in subject.files])
        probes = np.array([file in each.probes for each in stills.subjects for file in each.files])
        embedded, networks = Recogniser.embedded().calibration, recogniser.calibration
        for name, similarity in _ours(stills).items():
            calibration = embedded if name == "CMQE alone" else networks
            curves[name].add(similarity, who, probes, calibration.scores)
        for name, similarity in _peers(stills, arguments.peer_python).items():
            curves[name].add(similarity, who, probes, lambda similarity: similarity)
    for name, curve in curves.items():
        missed = ", ".join(f"{curve.missed_at(r):.1%} at {r:.1%}" for r in (0.01, 0.001))
        say(f"{name}: missed {missed} of strangers admitted")
    rule = curves[PEER].at(PEER_RULE)
    say(f"{PEER}'s own rule: missed {rule[1]:.1%}, with {rule[0]:.1%} of strangers admitted")
    plot(curves, {f"{PEER}'s own rule": rule}, arguments.out)
    return 0


def _ours(stills: Stills) -> Mapping[str, Array]:
    """Gives each method's similarity, as (files, people)."""
    templates, recogniser = [each.template for each in stills.enrolled.values()], stills.recogniser
    methods = {"CMQE alone": replace(recogniser, verifier=None), "with the networks": recogniser}
    tables = {
        name: np.full((len(stills.sightings), len(stills.subjects)), NOTHING) for name in methods
    }
    for name, method in methods.items():
        tables[name][:, list(stills.enrolled)] = similarities(stills.sightings, templates, method)
    return tables


def _peers(stills: Stills, python: Path) -> Mapping[str, Array]:
    """Minus the distance to each person's nearest enrolment photo. LBPH is given our alignment."""
    rows = {file: row for row, file in enumerate(stills.sightings)}
    aligned = np.zeros((len(rows), 96, 96), np.uint8)
    with tempfile.TemporaryDirectory() as scratch:
        copies = [f"{scratch}/{row}.bmp" for row in rows.values()]  # dlib reads few formats
        for row, (file, sighting) in enumerate(stills.sightings.items()):
            picture = read_photo(file)
            cv2.imwrite(copies[row], picture)
            if sighting:
                aligned[row] = align(
                    cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), sighting.face, 96, 2.6
                )
        work, answer = f"{scratch}/work.npz", f"{scratch}/answer.npz"
        np.savez(work, files=copies, aligned=aligned)
        subprocess.run([python, "-m", "tools.peers.features", work, answer], check=True)
        features = dict(np.load(answer))
    distances: dict[str, tuple[Array, Callable[[Array, Array], float]]] = {
        "LBPH": (features["lbph"], lambda a, b: cv2.compareHist(a, b, cv2.HISTCMP_CHISQR_ALT)),
        PEER: (features["dlib"], lambda a, b: np.nan_to_num(np.linalg.norm(a - b), nan=-NOTHING)),
    }
    enrolled = [[rows[file] for file in subject.enrolment] for subject in stills.subjects]
    return {
        name: -np.array([[min(apart(xs[i], x) for i in own) for own in enrolled] for x in xs])
        for name, (xs, apart) in distances.items()
    }


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser("python -m tools.compare", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR")
    parser.add_argument("--networks", type=Path, required=True, metavar="DIR")
    parser.add_argument("--peer-python", type=Path, required=True, metavar="FILE")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.png")
    arguments = parser.parse_args(argv)
    return exit_status(lambda: compare(arguments))


if __name__ == "__main__":
    sys.exit(main())
