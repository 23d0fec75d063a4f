"""Strangers within each of FairFace's groups, where faces are more alike than across them."""

from collections.abc import Mapping
from pathlib import Path

from edge.arrays import Array
from edge.recognition.recogniser import Recogniser
from edge.recognition.workers import on_every_core
from edge.terminal import progress
from tools.protocols.stills import enrol, sightings, similarities


def impostors_by_group(
    strangers: list[Path], residents: list[Path], groups: Mapping[Path, str], recogniser: Recogniser
) -> dict[str, Array]:
    """Gives each group's similarities, as (strangers, residents). Each photo is one person."""
    tables = {}
    for group in progress(sorted({groups[photo] for photo in strangers}), "groups"):
        own = ([photo] for photo in residents if groups[photo] == group)
        enrolled = on_every_core(lambda photos: enrol(photos, recogniser), own)
        templates = [each.template for each in enrolled if each]
        seen = sightings([photo for photo in strangers if groups[photo] == group], recogniser)
        tables[group] = similarities(seen, templates, recogniser)
    return tables
