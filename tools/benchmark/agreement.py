"""Checks whether the shortlist decides as a search of everyone's templates does."""

from pathlib import Path

from edge.access.policy import Security
from edge.terminal import progress, say
from tools.benchmark.bench import Bench, Door
from tools.protocols.stills import sightings

SIZE, PROBES = 1000, 600  # an exhaustive search is slow


def compare_with_exhaustive(bench: Bench) -> None:
    groups = {
        "enrolled": [file for each in bench.residents[:SIZE] for file in each.probes],
        "strangers'": [file for each in bench.outsiders for file in each.files],
    }
    for door in bench.doors_near(SIZE):
        for group, files in groups.items():
            _compare(door, group, files[:: len(files) // PROBES + 1])


def _compare(door: Door, group: str, files: list[Path]) -> None:
    seen = sightings(files, door.recogniser).values()
    probes = [each.probe for each in seen if each and not each.quality_issue]
    gallery, same, wrongly = door.cache.gallery(), 0, 0
    for probe in progress(probes, "probes"):
        exact = gallery.match(probe, Security.STANDARD, shortlist=len(gallery))
        found = gallery.match(probe, Security.STANDARD)
        same += (found.certain, found.likely[:1]) == (exact.certain, exact.likely[:1])
        wrongly += found.certain not in (None, exact.certain)
    say(
        f"{door}: the same verdict on {same} of {len(probes)} {group} probes; "
        f"certain by the shortlist alone: {wrongly}"
    )
