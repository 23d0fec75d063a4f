"""A judged frame, stage by stage, beside dlib. Each contestant takes a whole clip in its turn."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

from edge.cli.output import progress
from edge.door.pipeline import FacePipeline
from edge.hardware.frames import Frame
from edge.hardware.recordings import frames_of
from tools.benchmark.bench import Bench, Door
from tools.benchmark.peer import peer
from tools.benchmark.timings import show, timed

USUAL_SIZE = 100
_PEERS = {"tuned dlib": "tuned", "default dlib": "default"}
_WHOLE, _LAST_STAGE = "a judged frame", "shortlist, BMU and CMQE"
_GRANTING = "the whole, when it grants"

Stages = dict[str, float]


def time_frames(bench: Bench) -> None:
    """A frame counts only if every contestant did all its work on it."""
    ours: dict[Door, dict[Path, Stages]] = defaultdict(dict)
    theirs: dict[str, dict[Path, float]] = defaultdict(dict)
    with ExitStack() as stack:
        peers = {
            name: stack.enter_context(peer(bench.peer, mode, USUAL_SIZE))
            for name, mode in _PEERS.items()
            if bench.peer
        }
        for clip in progress(bench.clips, "clips"):
            frames = list(frames_of(clip))
            for door in bench.doors:
                played = zip(clip, _play(frames, door), strict=True)
                ours[door] |= {file: stages for file, stages in played if _LAST_STAGE in stages}
            for name, ask in peers.items():
                theirs[name] |= {file: time for file in clip if (time := ask(file))}
    done: list[Collection[Path]] = [*ours.values(), *theirs.values()]
    files = [f for clip in bench.clips for f in clip if all(f in each for each in done)]
    dlib = {name: [times[file] for file in files] for name, times in theirs.items()}
    for name, times in dlib.items():
        show(name, times)
    firsts = {clip[0] for clip in bench.clips}
    for door, timings in ours.items():
        usual = door in bench.doors_near(USUAL_SIZE)
        show(f"{_WHOLE}, {door}", [timings[file][_WHOLE] for file in files], dlib)
        if usual and files:
            for stage in list(dict.fromkeys(name for f in files for name in timings[f]))[1:]:
                show(f"  {stage}", [timings[f][stage] for f in files if stage in timings[f]])
            first_sight = [timings[file][_WHOLE] for file in files if file in firsts]
            show("  the whole, when a face is first seen", first_sight, dlib)


def _play(frames: list[Frame], door: Door) -> Iterator[Stages]:
    """Through the door's own loop, with a clock round each stage."""
    recogniser = door.cache.recogniser
    calls = {
        "locating": (recogniser.locator, "faces"),
        "skin and quality": (recogniser, "quality_issue"),
        "liveness": (recogniser, "is_live"),
        "describing": (recogniser, "describe"),
        "of which the verifier": (recogniser, "verifier"),
        _LAST_STAGE: (door.cache.gallery(), "match"),
    }
    times: dict[str, list[float]] = {name: [] for name in [_WHOLE, *calls]}
    with ExitStack() as stack:
        for name, (owner, method) in calls.items():
            if call := getattr(owner, method, None):
                stack.enter_context(patch.object(owner, method, _clocked(call, times[name])))
        pipeline, opened = FacePipeline(door.config, door.cache), False
        for frame in frames:
            with timed(times[_WHOLE]):
                granted = pipeline.decide(frame, frame.time, door_free=not opened).granted
            opened |= granted
            stages = {name: sum(spans) for name, spans in times.items() if spans}
            yield stages | ({_GRANTING: stages[_WHOLE]} if granted else {})
            for spans in times.values():
                spans.clear()


def _clocked(call: Callable[..., Any], times: list[float]) -> Callable[..., Any]:
    def clocked(*arguments: Any) -> Any:
        with timed(times):
            return call(*arguments)

    return clocked
