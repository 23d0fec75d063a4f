"""Whether the shortlist decides as a search of everyone's SOMs does, in the largest gallery."""

from pathlib import Path

import numpy as np

from edge.access.decision import Person
from edge.access.policy import Security
from edge.arrays import Array
from edge.cli.output import progress, say
from edge.recognition.gallery import judge
from edge.recognition.workers import on_every_core
from tools.benchmark.bench import Bench, Door
from tools.benchmark.timings import show, timed
from tools.protocols.stills import sightings

_BATCH = 32


def compare_with_exhaustive(bench: Bench) -> None:
    groups = {
        "enrolled": [file for each in bench.residents[: bench.sizes[-1]] for file in each.probes],
        "strangers'": [file for each in bench.outsiders for file in each.files],
    }
    for door in bench.doors_near(bench.sizes[-1]):
        for group, files in groups.items():
            _compare(door, group, files)


def _compare(door: Door, group: str, files: list[Path]) -> None:
    store, recogniser = door.cache.store, door.cache.recogniser
    probes = [s.probe for s in sightings(files, recogniser).values() if s and not s.quality_issue]
    people = [Person(each.id, each.name, each.twin) for each in store.people()]

    def similarity(templates: list[bytes]) -> Array:
        index = recogniser.index(templates)
        return np.array([index(probe) for probe in probes])

    batches = (
        [store.template(each.id, recogniser.fingerprint) or b"" for each in people[at:][:_BATCH]]
        for at in progress(range(0, len(people), _BATCH), "batches")
    )
    table = np.hstack(list(on_every_core(similarity, batches)))
    for security in Security:
        same = granted = wrongly = 0
        times: list[float] = []
        for probe, row in zip(probes, table, strict=True):
            exact = judge(people, row, len(people), recogniser.calibration, security).verdict
            with timed(times):
                verdict = door.cache.gallery().match(probe, security).verdict
            same += verdict == exact
            granted += isinstance(exact, Person)
            wrongly += isinstance(verdict, Person) and verdict != exact
        say(
            f"{door}, {security}: the same verdict on {same} of {len(probes)} {group} probes; "
            f"exhaustive search names {granted}; named by the shortlist alone: {wrongly}"
        )
        show(f"  the search (the slowest took {max(times, default=0):.0f} ms)", times)
