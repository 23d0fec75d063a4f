"""Times the search beside LBPH and the paper's configuration, and a change to the gallery."""

from contextlib import ExitStack, closing

import cv2
import numpy as np

from edge.arrays import Array, Grey
from edge.cmqe.cmqe import Masks
from edge.cmqe.model import MaskModel
from edge.cmqe.settings import COMPACT, PAPER, Settings
from edge.recognition.recogniser import Probe, Recogniser
from edge.recognition.stills import sight
from edge.store.store import Store
from edge.store.templates import Templates
from edge.terminal import progress
from edge.training.setups import keep_template
from edge.vision.align import align
from edge.vision.photos import read_photo
from tools.benchmark.bench import Bench, Door
from tools.benchmark.peer import peer
from tools.benchmark.timings import show, timed

SIZE = 1000
CHANGES = 20
_BATCH = 8  # of the paper's people; larger products fall out of the cache


def time_search(bench: Bench) -> None:
    doors = bench.doors_near(SIZE)
    size, embedded = doors[0].size, bench.recognisers[0]
    pictures = [read_photo(clip[0]) for clip in bench.clips]
    probes: dict[Door, list[Probe]] = {
        door: [seen.probe for each in pictures if (seen := sight(each, door.recogniser))]
        for door in doors
    }
    paper = MaskModel(PAPER, None, np.empty(0))
    descriptors = [paper.describe(face) for face in _aligned(pictures, embedded, PAPER)]
    # A search takes the same time whoever is in it, so a few SOMs stand in for everyone's.
    soms = [paper.train([each]) for each in descriptors[:_BATCH]]
    masks = [Masks(soms[: size - start]) for start in range(0, size, len(soms))]
    ours: dict[Door, list[float]] = {door: [] for door in doors}
    theirs: dict[str, list[float]] = {"the paper's configuration": [], "LBPH": []}
    np.save(bench.work / "aligned.npy", _aligned(pictures, embedded, COMPACT))
    with ExitStack() as stack:
        lbph = bench.peer and stack.enter_context(
            peer(bench.peer, "LBPH", size, bench.work / "aligned.npy")
        )
        for index, each in enumerate(progress(descriptors, "probes")):
            with timed(theirs["the paper's configuration"]):
                np.concatenate([batch.cmqe(each) for batch in masks]).argmin()
            if lbph:
                theirs["LBPH"].append(lbph(index).cpu)
            for door in doors:
                for probe in probes[door][index : index + 1]:
                    with timed(ours[door]):
                        door.cache.gallery().match(probe)
    for name, times in theirs.items():
        show(f"{name}, {size:,} people", times)
    for door, times in ours.items():
        show(f"BMU and CMQE, {door}", times, theirs)
    for door in bench.doors:
        show(f"loading a change, {door}", _changes(door))


def _aligned(pictures: list[Array], recogniser: Recogniser, settings: Settings) -> list[Grey]:
    return [
        align(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), face, settings.side, settings.span)
        for picture in pictures
        for face in recogniser.detector.faces(picture)[:1]
    ]


def _changes(door: Door) -> list[float]:
    """The door's pause after another connection has added one person, or removed one."""
    recogniser = door.recogniser
    times: list[float] = []
    with closing(Store(door.store.folder)) as store:
        first = store.people.search("", 1)[0].person.token
        template = Templates(store, recogniser.fingerprint).template(first) or b""
        for _ in range(CHANGES // 2):
            token = store.people.add("newcomer").token
            keep_template(store, recogniser, token, template)
            with timed(times):
                door.cache.gallery()
            store.people.remove(token)
            with timed(times):
                door.cache.gallery()
    return times
