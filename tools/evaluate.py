"""Measures the product's own code on folders of people (one sub-folder a person)."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from edge.access.policy import Policy, Security
from edge.arrays import Array
from edge.config import DoorConfig
from edge.parameters import SHIPPED
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser
from edge.terminal import exit_status
from edge.vision.photos import files_under, people_in
from tools.datasets import ENROLLED_PHOTOS, fairface_groups, halves, subjects_in
from tools.protocols import plans, visits
from tools.protocols.crowd import crowd_of
from tools.protocols.groups import impostors_by_group
from tools.protocols.locating import faces_found
from tools.protocols.rates import Rate, report
from tools.protocols.stills import Stills, numbered, outsiders_admitted, sightings
from tools.yunet import YuNet

SMALL_GALLERIES = 1, 4, 16
LARGE_GALLERY = 1000


def evaluate(arguments: Namespace) -> int:
    networks, parameters = arguments.networks, arguments.parameters
    recogniser = (
        Recogniser.with_networks(networks, parameters)
        if networks
        else Recogniser.embedded(parameters)
    )
    policy = Policy.FACE if networks else Policy.CMQE
    door = DoorConfig(policy=frozenset([policy]), security=Security(arguments.security))
    yunet = YuNet(arguments.yunet) if arguments.yunet else None
    crowd = []
    if fairface := arguments.fairface:
        people = crowd_of(files_under(fairface / "train"), LARGE_GALLERY, recogniser)
        crowd = [person.template for person in people]
        report(fairface, _fairface(fairface, crowd, door, recogniser, yunet), arguments.json)
    for folder in arguments.folders:
        rates: list[Rate] = []
        if yunet:
            photos = {file: name for name, files in people_in(folder).items() for file in files}
            rates.append(faces_found(photos, recogniser.detector, yunet))
        if arguments.protocol == "stills":
            stills = Stills(subjects_in(folder, arguments.enrol), recogniser, door.security)
            rates += _stills(stills, crowd, arguments.strangers)
        elif arguments.protocol == "sequences":
            rates += visits.run_visits(plans.sequences(folder), "", door, recogniser)
        else:
            rates += visits.run_visits(plans.same_day(folder), ", same day", door, recogniser)
            rates += visits.run_visits(plans.other_day(folder), ", other day", door, recogniser)
        if printed := arguments.prints:
            rates += visits.prints_that_open(plans.prints(folder, printed), door, recogniser)
            rates.append(visits.prints_called_live(printed, recogniser))
        rates += second_half(folder, [rate for rate in rates if "galler" not in rate.measure])
        report(folder, rates, arguments.json)
    return 0


def second_half(folder: Path, rates: Iterable[Rate]) -> list[Rate]:
    """Gives the rates among the people on whom no threshold was set."""
    names = list(people_in(folder))
    unseen = {names[index] for index in halves(len(names))[1]}
    return [rate.among(unseen, "second half") for rate in rates]


def _stills(stills: Stills, crowd: list[bytes], strangers: Path | None) -> Iterator[Rate]:
    everyone = len(stills.subjects)
    yield from (stills.refused, *stills.residents(), stills.strangers())
    yield from stills.pairs_passed()
    if strangers:
        seen = sightings(files_under(strangers), stills.recogniser)
        admitted = Rate("outsiders admitted", everyone)
        yield outsiders_admitted(seen, stills.gallery(stills.enrolled), stills.security, admitted)
    for size in SMALL_GALLERIES:
        if size < everyone:
            yield from stills.at_small_doors(size)
    if crowd and everyone < LARGE_GALLERY:
        yield from stills.residents(crowd[: LARGE_GALLERY - everyone])


def _fairface(
    folder: Path, crowd: list[bytes], door: DoorConfig, recogniser: Recogniser, yunet: YuNet | None
) -> Iterator[Rate]:
    photos, groups = files_under(folder / "strangers"), fairface_groups(folder)
    gallery = Gallery(recogniser, {numbered(i): template for i, template in enumerate(crowd)})
    admitted = Rate("strangers admitted", len(crowd))
    rates = [outsiders_admitted(sightings(photos, recogniser), gallery, door.security, admitted)]
    if yunet:
        rates.append(faces_found({file: file.name for file in photos}, recogniser.detector, yunet))
    for rate in rates:
        yield rate
        for group in sorted(set(groups.values())):
            yield rate.among({file.name for file in photos if groups[file] == group}, group)
    yield from pairs_likely(fairface_impostors(folder, recogniser), recogniser, door.security)


def fairface_impostors(folder: Path, recogniser: Recogniser) -> dict[str, Array]:
    photos, residents = files_under(folder / "strangers"), files_under(folder / "train")
    groups = fairface_groups(folder)
    return impostors_by_group(photos, residents[:LARGE_GALLERY], groups, recogniser)


def pairs_likely(
    impostors: Mapping[str, Array], recogniser: Recogniser, security: Security
) -> Iterator[Rate]:
    for group, table in impostors.items():
        scores = recogniser.calibration.scores(table[..., None], LARGE_GALLERY)[..., 0]
        passes = scores >= recogniser.calibration.likely[security]
        outcomes = {str(row): each for row, each in enumerate(passes.tolist())}
        yield Rate(f"pairs likely, {group}", None, outcomes)


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser("python -m tools.evaluate", description=__doc__)
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="DIR")
    add(
        "--protocol",
        choices=["stills", "sequences", "clips"],
        default="stills",
        help="a person's folder holds photos, the frames of one take, or DAY-CLIP folders",
    )
    add("--networks", type=Path, metavar="DIR", help="the folder STATE/networks-*")
    add("--enrol", type=int, default=ENROLLED_PHOTOS, metavar="N", help="photos that enrol each")
    add("--strangers", type=Path, metavar="DIR", help="with stills: photos of yet other people")
    add("--security", choices=[level.value for level in Security], default="standard")
    add("--prints", type=Path, metavar="DIR", help="with clips: the same people, as prints")
    add("--fairface", type=Path, metavar="DIR", help="also try a gallery of 1,000")
    add("--yunet", type=Path, metavar="FILE", help="also measure faces found")
    add("--parameters", type=Path, default=SHIPPED, metavar="DIR")
    add("--json", action="store_true", help="one line of JSON for each figure")
    arguments = parser.parse_args(argv)
    return exit_status(lambda: evaluate(arguments))


if __name__ == "__main__":
    sys.exit(main())
