"""Times a visit of four seconds, in which a resident is recognised and types their PIN.

The door's pipeline, controller and checks all count, except the PIN's slow hash, which no peer has.
The native peer runs on every frame.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

import cv2

from edge.access.keypad import ENTER
from edge.door.replay import SimulatedDoor
from edge.hardware.frames import Frame
from edge.store import hashing
from edge.terminal import progress, say
from edge.vision.photos import read_photo
from tools.benchmark.bench import CONFIG, USUAL_SIZE, Bench, Door
from tools.benchmark.peer import peer
from tools.benchmark.timings import timed
from tools.protocols import plans

SECONDS, RATES = 4, (10, 30)
PIN, FIRST_KEY_SECONDS = "314159", 1.0
FACES96_PEOPLE = 12


class Recording(NamedTuple):
    group: str
    name: str  # as the bench enrols them
    files: list[Path]

    def lasting(self, frames: int) -> list[Path]:
        """Plays it forwards and then backwards, since no clip is long enough."""
        return list(islice(cycle([*self.files, *self.files[-2:0:-1]]), frames))


class Times(NamedTuple):
    """Each is a visit's CPU time in milliseconds."""

    work: float
    decoding: float


def time_whole_visits(bench: Bench) -> None:
    """A visit counts if the door opened at its end."""
    recordings = list(_recordings(bench))
    door, hashed = bench.doors_near(USUAL_SIZE)[-1], hashing.slow_hash(PIN)
    with ExitStack() as stack:
        native = bench.peer and bench.native and (bench.peer, "the native peer", 0, bench.native)
        ask = stack.enter_context(peer(*native)) if native else None
        for rate in RATES:
            pairs: dict[str, list[tuple[Times | None, Times]]] = defaultdict(list)
            for recording in progress(recordings, "visits"):
                if not (accounts := door.store.people.named(recording.name)):
                    continue
                door.store.credentials.set_pin(accounts[0].person.token, hashed)
                files = recording.lasting(SECONDS * rate)
                answers = list(map(ask, files)) if ask else []
                theirs = Times(sum(a.cpu for a in answers), sum(a.reading for a in answers))
                pairs[recording.group].append((visit(door, files, rate), theirs))
            pairs["all"] = list(chain(*pairs.values()))
            for group, each in pairs.items():
                _report(f"{door}, {rate} frames a second, {group}", each)


def visit(door: Door, files: list[Path], rate: int) -> Times | None:
    """The keys come at an even pace, and Enter just before the last two frames."""
    simulated = SimulatedDoor(CONFIG, door.store, door.cache)
    first, last = round(FIRST_KEY_SECONDS * rate), len(files) - 2
    keys = {first + (last - first) * n // len(PIN): key for n, key in enumerate([*PIN, ENTER])}
    work, decoding = list[float](), list[float]()
    for index, file in enumerate(files):
        with timed(decoding):
            frame = Frame(read_photo(file), index / rate)
        with timed(work if index < last else []):
            if key := keys.get(index):
                simulated.take(key)
        with timed(work):
            seen = simulated.observe(frame)
        with timed(work if index < last else []):
            if seen:
                simulated.take(seen)
    return Times(sum(work), sum(decoding)) if simulated.lock.unlocked else None


def _recordings(bench: Bench) -> Iterator[Recording]:
    """Following was tuned on the first half of NUAA's people, and on no clip of faces96."""
    people = plans.clips_by_day(bench.faces / "nuaa/live")
    for place, (name, days) in enumerate(people.items()):
        half = "first" if place < len(people) / 2 else "second"
        for clips in days.values():
            yield Recording(f"NUAA's {half} half", name, list(chain(*clips[1:])))
    [plan], folder = plans.sequences(bench.faces / "faces96"), bench.work / "enlarged"
    folder.mkdir(exist_ok=True)
    for name, clips in list(plan.visits.items())[50:][:FACES96_PEOPLE]:
        yield Recording("faces96", f"faces96 {name}", [_enlarged(f, folder) for f in chain(*clips)])


def _enlarged(file: Path, folder: Path) -> Path:
    """Makes a frame of 640x480 from a small square one, which would be too cheap to work on."""
    square = cv2.resize(read_photo(file), (480, 480), interpolation=cv2.INTER_CUBIC)
    copy = folder / f"{file.parent.name}-{file.stem}.jpg"
    cv2.imwrite(str(copy), cv2.copyMakeBorder(square, 0, 0, 80, 80, cv2.BORDER_REPLICATE))
    return copy


def _report(label: str, visits: list[tuple[Times | None, Times]]) -> None:
    """Gives means, so that a visit which needed the whole pipeline throughout counts in full."""
    opened = [(ours, theirs) for ours, theirs in visits if ours]
    say(f"{label}: {len(opened)} of {len(visits)} visits opened")
    for what, parts in ("CPU time", 1), ("with decoding", 2):
        ours, theirs = (sum(sum(pair[side][:parts]) for pair in opened) for side in (0, 1))
        if ours:
            ratio = f"; {theirs / ours:.2f}x the native peer's {theirs / len(opened):.0f} ms"
            say(f"  {what:16} {ours / len(opened):6.1f} ms{ratio if theirs else ''}")
