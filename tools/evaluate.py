"""Measures the product's own code on folders of people (one sub-folder a person)."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from edge.cli.main import exit_status
from edge.cli.output import progress, result
from edge.parameters import SHIPPED
from edge.recognition.recogniser import Recogniser
from edge.vision.photos import files_under, people_in
from tools.datasets import fairface_groups, halves, subjects_in
from tools.protocols import visits
from tools.protocols.locating import faces_found
from tools.protocols.rates import Rate
from tools.protocols.stills import Stills, describe_photo
from tools.yunet import YuNet

SMALL_GALLERIES = 1, 4, 16


def evaluate(arguments: Namespace) -> int:
    recogniser = Recogniser(arguments.parameters)
    yunet = YuNet(arguments.yunet) if arguments.yunet else None
    files = files_under(arguments.fairface / "strangers") if arguments.fairface else []
    outsiders = {file: describe_photo(file, recogniser) for file in progress(files, "photos")}
    for folder in arguments.folders:
        people = people_in(folder)
        rates: list[Rate] = []
        if yunet:
            photos = {file: name for name, files in people.items() for file in files}
            rates.append(faces_found(photos, recogniser.locator, yunet))
        if arguments.protocol == "stills":
            stills = Stills(subjects_in(folder), recogniser)
            rates += [*_stills(stills), stills.outsiders(outsiders)]
        elif arguments.protocol == "sequences":
            rates += visits.run_visits(visits.sequences(folder), "", recogniser)
        else:
            rates += visits.run_visits(visits.same_day(folder), ", same day", recogniser)
            rates += visits.run_visits(visits.other_day(folder), ", other day", recogniser)
        _report(folder, rates, arguments.json)
    if yunet and arguments.fairface:
        found = faces_found({file: file.name for file in files}, recogniser.locator, yunet)
        groups = fairface_groups(arguments.fairface)
        by_group = [
            found.among({file.name for file in files if groups[file] == group}, group)
            for group in sorted(set(groups.values()))
        ]
        _report(arguments.fairface, [found, *by_group], arguments.json)
    return 0


def _stills(stills: Stills) -> Iterator[Rate]:
    everyone = len(stills.subjects)
    unseen = {stills.subjects[index].name for index in halves(everyone)[1]}
    for rate in *stills.residents(), stills.strangers():
        yield from (rate, rate.among(unseen, "second half"))
    yield from (stills.strangers_at_small_doors(n) for n in SMALL_GALLERIES if n < everyone)


def _report(folder: Path, rates: list[Rate], as_json: bool) -> None:
    for rate in (rate for rate in rates if rate.trials):
        low, high = rate.interval()
        record = {
            "set": str(folder),
            "measure": rate.measure,
            "enrolled": rate.enrolled,
            "count": rate.count,
            "trials": rate.trials,
            "interval": [round(low, 5), round(high, 5)],
        }
        text = (
            f"{folder.name:10} {rate.measure:40} {rate.share:7.2%} ({low:.2%} to {high:.2%}), "
            f"{rate.count} of {rate.trials}"
            + (f", {rate.enrolled} enrolled" if rate.enrolled else "")
        )
        result(as_json, record, text)


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser("python -m tools.evaluate", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR")
    parser.add_argument(
        "--protocol",
        choices=["stills", "sequences", "clips"],
        default="stills",
        help="a person's folder holds photos, the frames of one take, or DAY-CLIP folders",
    )
    parser.add_argument("--yunet", type=Path, metavar="FILE", help="also measure faces found")
    parser.add_argument("--fairface", type=Path, metavar="DIR", help="also try its strangers")
    parser.add_argument("--parameters", type=Path, default=SHIPPED, metavar="DIR")
    parser.add_argument("--json", action="store_true", help="one line of JSON for each figure")
    arguments = parser.parse_args(argv)
    return exit_status(lambda: evaluate(arguments))


if __name__ == "__main__":
    sys.exit(main())
