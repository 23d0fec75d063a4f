"""Makes the tables and figures of both papers."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from edge.errors import InputError
from edge.terminal import exit_status, note, result
from tools.papers.experiments import ON_ANY_PEOPLE, ON_THE_SETS, plan
from tools.papers.people import survey


def reproduce(arguments: Namespace) -> int:
    experiments = plan(arguments.faces, arguments.only)
    problems: list[InputError] = []
    folders = dict.fromkeys(folder for _, folder in experiments.values())
    people = {folder: survey(folder, problems) for folder in folders}
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, (run, folder) in experiments.items():
        note(f"{name}, on {folder}")
        for row in run(people[folder], arguments.out / name):
            share = f"{row.correct / row.total:.2%}" if row.total else ""
            text = f"{name:10} {row.method:56} {share:>7}  {row.correct} of {row.total}"
            result(arguments.json, {"experiment": name, **row._asdict()}, text)
    return 1 if problems else 0


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser("python -m tools.papers", description=__doc__)
    add, names = parser.add_argument, list(ON_THE_SETS | ON_ANY_PEOPLE)
    add(
        "--faces",
        type=Path,
        required=True,
        metavar="DIR",
        help="holds orl/, yale/, london/ and gt/, or else one sub-folder a person",
    )
    add("--only", action="append", choices=names, default=[], metavar="NAME", help=", ".join(names))
    add("--out", type=Path, default="build/papers", metavar="DIR", help="for figures (%(default)s)")
    add("--json", action="store_true", help="one line of JSON for each row")
    arguments = parser.parse_args(argv)
    return exit_status(lambda: reproduce(arguments))


if __name__ == "__main__":
    sys.exit(main())
