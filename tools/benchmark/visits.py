"""Times the frames until a face is recognised, beside three frames of each peer, clip by clip."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from statistics import median
from typing import NamedTuple

from edge.access.observation import Need
from edge.access.reasons import Reason
from edge.access.voting import FRAMES_TO_AGREE
from edge.door.pipeline import FacePipeline
from edge.hardware.frames import Frame
from edge.hardware.recordings import frames_of
from edge.terminal import progress, say
from tools.benchmark.bench import CONFIG, USUAL_SIZE, Bench, Door
from tools.benchmark.peer import Answer, peer
from tools.benchmark.timings import Cost, costed, show, timed

ROUNDS = 3
_UNFIT = {Reason.NO_FACE, Reason.TOO_FAR, Reason.TOO_DARK, Reason.NOT_FACING, Reason.BLURRED}


class Visit(NamedTuple):
    judged: list[Cost]  # each frame, from the first that is fit to judge
    needed: int | None  # of those, until the face was recognised


def time_visits(bench: Bench) -> None:
    """A visit counts if the door recognised the face and every peer saw it."""
    ours: dict[Door, list[Visit]] = defaultdict(list)
    theirs: dict[str, list[list[Answer]]] = defaultdict(list)
    decoding: list[float] = []  # ours, for one frame of each clip
    with ExitStack() as stack:
        peers = {
            name: stack.enter_context(peer(bench.peer, name, USUAL_SIZE, *files))
            for name, files in _peers(bench).items()
            if bench.peer
        }
        for clip in progress(bench.clips * ROUNDS, "clips"):
            with timed(decoding):
                frames = list(frames_of(clip))
            decoding[-1] /= len(frames)
            for door in bench.doors:
                ours[door].append(play(frames, door))
            for name, ask in peers.items():
                theirs[name].append([ask(file) for file in clip[:FRAMES_TO_AGREE]])
    for door, visits in ours.items():
        counted = [
            place
            for place, visit in enumerate(visits)
            if visit.needed and all(a.saw_face for each in theirs.values() for a in each[place])
        ]
        totals = [Cost.total(visits[n].judged[: visits[n].needed]) for n in counted]
        reading = [decoding[n] * (visits[n].needed or 0) for n in counted]
        rivals = {name: [each[n] for n in counted] for name, each in theirs.items()}
        _report(door, visits, totals, reading, rivals)


def play(frames: list[Frame], door: Door) -> Visit:
    """Judges every frame under the default policy, to the clip's end, and follows none."""
    pipeline, judged = FacePipeline(CONFIG, door.recogniser, door.cache.gallery), list[Cost]()
    needed = None
    for frame in frames:
        with costed(judged):
            seen = pipeline.observe(frame, frame.time, need=Need.PROOF)
        if len(judged) == 1 and seen.issue in _UNFIT:
            judged.clear()
        needed = needed or (len(judged) if seen.face else None)
    return Visit(judged, needed)


def _report(
    door: Door,
    visits: list[Visit],
    totals: list[Cost],
    reading: list[float],
    rivals: dict[str, list[list[Answer]]],
) -> None:
    def theirs(part: Callable[[Answer], float]) -> dict[str, list[float]]:
        return {name: [sum(map(part, visit)) for visit in each] for name, each in rivals.items()}

    needed = [visit.needed for visit in visits if visit.needed]
    quick = sum(count == FRAMES_TO_AGREE for count in needed)
    say(f"{door}: {len(needed)} of {len(visits)} visits recognised, {quick} in the fewest frames")
    cpu, wall = theirs(lambda answer: answer.cpu), theirs(lambda answer: answer.wall)
    show("  a visit's CPU time", [cost.cpu for cost in totals], cpu)
    decoded = [cost.cpu + more for cost, more in zip(totals, reading, strict=True)]
    show("  the same with decoding", decoded, theirs(lambda answer: answer.cpu + answer.reading))
    show("  a visit by the wall clock", [cost.wall for cost in totals], wall)
    frames = [cost.cpu for visit in visits for cost in visit.judged]
    one_frame = {name: [time / FRAMES_TO_AGREE for time in times] for name, times in cpu.items()}
    show("  a judged frame's CPU time", frames, one_frame)
    if frames:
        say(f"  the slowest frame took {max(frames) / median(frames):.1f} times the median")


def _peers(bench: Bench) -> dict[str, list[object]]:
    peers: dict[str, list[object]] = {"tuned dlib": []}
    if bench.native:
        peers["the native peer"] = [bench.native]
    if bench.models:
        peers["OpenCV"] = [bench.models]
    return peers
