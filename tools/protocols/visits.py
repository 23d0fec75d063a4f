"""The protocols on visits, each replayed through the door's loop."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

from edge.access.policy import Policy
from edge.admin.setups import keep_template
from edge.cli.intake import trained
from edge.cli.output import Problems, progress
from edge.config import DoorConfig
from edge.door.replay import replay
from edge.formats.gallery import Trained
from edge.hardware.recordings import frames_of
from edge.recognition.cache import GalleryCache
from edge.recognition.recogniser import Recogniser
from edge.recognition.workers import on_every_core
from edge.store.names import clean_name
from edge.store.people import Store
from edge.vision.photos import read_photo
from tools.datasets import halves
from tools.protocols.plans import Clip, Plan, clips_by_day
from tools.protocols.rates import Rate


def fill(store: Store, people: list[Trained], recogniser: Recogniser) -> None:
    """Without enrolment's checks, which would turn look-alikes away."""
    with store.transaction():
        store.switch(recogniser.setup, recogniser.fingerprint)
        for name, faces, template in people:
            store.save(name, list(faces), recogniser.fingerprint, template or b"")
            if template:
                keep_template(store, recogniser, name, template)


@contextmanager
def scratch_roster(people: list[Trained], recogniser: Recogniser) -> Iterator[GalleryCache]:
    with tempfile.TemporaryDirectory() as folder, closing(Store(Path(folder))) as store:
        fill(store, people, recogniser)
        yield GalleryCache(store, recogniser)


def run_visits(
    plans: list[Plan], label: str, door: DoorConfig, recogniser: Recogniser
) -> tuple[Rate, Rate]:
    """Missed, with everyone enrolled; and admitted, with each half visiting the other's door."""
    most = max(len(plan.enrolment) for plan in plans)
    missed = Rate(f"visits missed{label}", most)
    admitted = Rate(f"strangers' visits admitted{label}", (most + 1) // 2)
    for plan in plans:
        names, people = list(plan.enrolment), list(trained(plan.enrolment, recogniser, Problems()))
        with scratch_roster(people, recogniser) as cache:
            for name, opened_for in _play(plan, names, door, cache):
                missed.add(name, opened_for != clean_name(name))
        for half in halves(len(names)):
            outside = [clean_name(names[index]) for index in half]
            if inside := [person for person in people if person.name not in outside]:
                with scratch_roster(inside, recogniser) as cache:
                    for name, opened_for in _play(plan, [names[i] for i in half], door, cache):
                        admitted.add(name, opened_for is not None)
    return missed, admitted


def prints_that_open(plans: list[Plan], door: DoorConfig, recogniser: Recogniser) -> list[Rate]:
    """How many prints open the door without liveness, and how many of those do with it."""
    blind = door.model_copy(update={"policy": Policy.CMQE})
    without, with_it = Rate("prints that open without liveness"), Rate("of those, with liveness")
    for plan in plans:
        people = list(trained(plan.enrolment, recogniser, Problems()))
        with scratch_roster(people, recogniser) as cache:
            for name, clip in ((n, clip) for n, clips in plan.visits.items() for clip in clips):
                without.add(name, opened := _opened_for(clip, blind, cache) is not None)
                if opened and recogniser.is_live:
                    with_it.add(name, _opened_for(clip, door, cache) is not None)
    return [without, with_it]


def prints_called_live(printed: Path, recogniser: Recogniser) -> Rate:
    """Liveness alone. A clip counts if even one of its frames passes."""
    passed = Rate("print clips with a frame called live")
    if is_live := recogniser.is_live:
        for name, days in clips_by_day(printed).items():
            for clip in (clip for clips in days.values() for clip in clips):
                faces = [
                    (p, f) for p in map(read_photo, clip) for f in recogniser.locator.faces(p)[:1]
                ]
                passed.add(name, any(is_live(picture, face) for picture, face in faces))
    return passed


def _play(
    plan: Plan, names: list[str], door: DoorConfig, cache: GalleryCache
) -> Iterator[tuple[str, str | None]]:
    """For each visit of these people, who came and whom the door opened for."""

    def visit(name: str) -> list[tuple[str, str | None]]:
        with closing(Store(cache.store.folder)) as store:  # each thread needs its own
            own = GalleryCache(store, cache.recogniser)
            return [(name, _opened_for(clip, door, own)) for clip in plan.visits[name]]

    return chain.from_iterable(on_every_core(visit, progress(names, "visitors")))


def _opened_for(clip: Clip, door: DoorConfig, cache: GalleryCache) -> str | None:
    person = replay(frames_of(clip), door, cache).decision.person
    return person.name if person else None
