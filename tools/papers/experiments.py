"""Lists every experiment, and the folder of people that it runs on."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from edge.errors import InputError
from edge.vision.photos import people_in
from tools.papers.attention.table1 import foa
from tools.papers.people import People
from tools.papers.rows import Row
from tools.papers.singularities.figure6 import figure6
from tools.papers.singularities.figure7 import figure7
from tools.papers.singularities.table1 import table1
from tools.papers.singularities.table2 import table2
from tools.papers.singularities.training import training


class Experiment(NamedTuple):
    run: Callable[[People, Path], Iterable[Row]]  # given the path that its figures start with
    folder: Path


ON_THE_SETS = {
    "table1": Experiment(table1, Path("london")),
    "table1-gt": Experiment(table1, Path("gt")),
    "figure6": Experiment(figure6, Path("gt")),
    "orl": Experiment(table2, Path("orl")),
    "yale": Experiment(table2, Path("yale")),
    "figure7": Experiment(figure7, Path("orl")),
    "training": Experiment(training, Path("gt")),
    "foa": Experiment(foa, Path("london")),
    "foa-gt": Experiment(foa, Path("gt")),
}
ON_ANY_PEOPLE = {run.__name__: Experiment(run, Path()) for run, _ in ON_THE_SETS.values()}


def plan(faces: Path, only: list[str]) -> dict[str, Experiment]:
    """Says what to run on `faces`, which holds either the sets or one sub-folder a person."""
    sets = {folder for _, folder in ON_THE_SETS.values()}
    if any((faces / folder).is_dir() for folder in sets):
        offered = ON_THE_SETS
    elif any(file.parent.parent == faces for files in people_in(faces).values() for file in files):
        offered = ON_ANY_PEOPLE
    else:
        names = ", ".join(sorted(f"{folder}/" for folder in sets))
        raise InputError(f"{faces}: holds neither {names} nor a sub-folder of photos a person")

    chosen = {}
    for name in only or offered:
        if name not in offered:
            raise InputError(f"{faces}: {name} does not run on it; these do: {', '.join(offered)}")
        run, folder = offered[name]
        if not (faces / folder).is_dir():
            raise InputError(f"{faces / folder}: missing, and {name} needs it; choose with --only")
        chosen[name] = Experiment(run, faces / folder)
    return chosen
