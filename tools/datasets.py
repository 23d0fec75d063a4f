"""Folders of people, as the protocols divide them."""

import csv
from pathlib import Path
from typing import NamedTuple

from edge.vision.photos import people_in

ENROLLED_PHOTOS = 5


class Subject(NamedTuple):
    name: str
    files: list[Path]
    enrolment: list[Path]
    probes: list[Path]


def subjects_in(folder: Path, enrolled_photos: int = ENROLLED_PHOTOS) -> list[Subject]:
    """Each person's first few files enrol them, or all but the last; the rest are probes.

    A file that is byte for byte an enrolment file is no probe.
    """
    subjects = []
    for name, files in people_in(folder).items():
        count = max(1, min(enrolled_photos, len(files) - 1))
        enrolled = {file.read_bytes() for file in files[:count]}
        probes = [file for file in files[count:] if file.read_bytes() not in enrolled]
        subjects.append(Subject(name, files, files[:count], probes))
    return subjects


def halves(count: int) -> tuple[range, range]:
    """Gives the people whom calibration may see, and those whom it may not."""
    middle = (count + 1) // 2
    return range(middle), range(middle, count)


def fairface_groups(fairface: Path) -> dict[Path, str]:
    with (fairface / "labels.csv").open(newline="", encoding="utf-8-sig") as labels:
        return {fairface / row["file"]: row["race"] for row in csv.DictReader(labels)}
