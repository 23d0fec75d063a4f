"""Runs each stage under the emulator, on one thread, and prints its millions of instructions."""

import os
import sys
from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain
from pathlib import Path

import cv2

from edge.access.observation import Need, Observation
from edge.access.person import Person
from edge.arrays import Picture
from edge.config import Config
from edge.door.pipeline import FacePipeline
from edge.hardware.frames import Frame
from edge.recognition.gallery import SHORTLIST, Gallery
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import sole_face
from edge.recognition.workers import keep_to_one_core
from edge.vision.photos import files_under, read_photo
from tools.peers.timing import NATIVE, native_peer

RESIDENT, OTHER, DAY = "nuaa/live/0011", "nuaa/live/0012", "day3"
FRAMES, RATE = 40, 10


def counted(work: Callable[[], object]) -> float:
    def count() -> int:
        os.getppid()  # which has the plugin write it
        return int.from_bytes(Path(os.environ["INSTRUCTIONS"]).read_bytes(), "little")

    before = count()
    work()
    return (count() - before) / 1e6


def show(label: str, millions: float) -> None:
    print(f"{label:40} {millions:9.1f}", flush=True)


def count_stages(stages: Mapping[str, Callable[[], object]]) -> float:
    """Counts each one's second call, since the first allocates. It returns their sum."""
    total = 0.0
    for label, work in stages.items():
        work()
        show(label, millions := counted(work))
        total += millions
    return total


def count_visit(pictures: list[Picture], gallery: Gallery) -> None:
    """The last frame is the one that Enter waits for."""
    pipeline, total = FacePipeline(Config(), gallery.recogniser, lambda: gallery), 0.0
    seen: list[Observation] = []

    def observe(index: int) -> None:
        need = Need.PROOF if index == FRAMES - 1 else Need.BEST
        seen.append(pipeline.observe(Frame(pictures[index], index / RATE), index / RATE, need=need))

    for index in range(FRAMES):
        total += counted(partial(observe, index))
        if seen[-1].face and not any(each.face for each in seen[:-1]):
            show(f"until it is recognised, in {index + 1} frames", total)
    judged = sum(not each.followed for each in seen)
    show(f"a visit of {FRAMES} frames, {judged} of them judged", total)


def main(faces: Path, networks: Path, native: Path | None = None) -> None:
    cv2.setNumThreads(1)
    keep_to_one_core()
    recogniser = Recogniser.with_networks(networks)

    def enrol(photo: Path) -> bytes:
        return recogniser.train([recogniser.extract(sole_face(read_photo(photo), recogniser))])

    first, *later = map(files_under, sorted((faces / RESIDENT).glob(f"{DAY}-*")))
    forwards = list(chain(*later))
    files = [*forwards, *forwards[-2::-1]][:FRAMES]  # no clip is long enough
    pictures = [read_photo(file) for file in files]
    picture, detector = pictures[0], recogniser.detector
    template, others = enrol(first[0]), enrol(files_under(faces / OTHER)[0])
    people = {Person(str(n), n, ""): others if n else template for n in range(SHORTLIST)}
    gallery, [face, *_] = Gallery(recogniser, people), detector.faces(picture)
    assert recogniser.liveness and recogniser.verifier
    count_stages(
        {
            "decoding a JPEG": partial(read_photo, files[0]),
            "a glance": partial(detector.glance, picture),
            "the scan and its two looks": partial(detector.faces, picture),
            "quality": partial(recogniser.quality_issue, picture, face),
            "liveness": partial(recogniser.liveness, picture, face),
            "salient points and RFD": partial(recogniser.cmqe.describe, picture, face),
            "the verifier": partial(recogniser.verifier.describe, picture, face),
            "the search": partial(gallery.match, recogniser.describe(picture, face)),
        }
    )
    count_visit(pictures, gallery)
    if native:
        peers = {f"the peer's {name}": native_peer(0, str(native), name) for name in NATIVE}
        stages = {label: peer(str(files[0])) for label, peer in peers.items()}
        show("a frame of the peer", count_stages(stages))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
