"""Measures every figure of docs/research/accuracy.md and docs/research/liveness.md."""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from itertools import product
from pathlib import Path

from edge.access.policy import Security
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser
from edge.terminal import exit_status, note, say
from edge.vision.photos import files_under
from tools import compare, evaluate
from tools.datasets import ENROLLED_PHOTOS, Subject, fairface_groups, subjects_in
from tools.protocols import disguises, enrolment, forgeries, learning, plans, spoofs, visits
from tools.protocols.crowd import crowd_of
from tools.protocols.locating import faces_found
from tools.protocols.rates import Rate, report
from tools.protocols.stills import Stills, numbered, outsiders_admitted, sightings
from tools.yunet import YuNet

LFW, NUAA = "lfw/people", "nuaa/live"
STILLS = "orl", "yale", "london", "faces96", "gt", LFW, "yaleb", NUAA
VISITS = (
    ("faces96", "", plans.sequences),
    (NUAA, ", same day", plans.same_day),
    (NUAA, ", other day", plans.other_day),
)
Results = Iterator[tuple[str, Iterable[Rate]]]  # for each set, by name


class Figures:
    """Each part is a method, which measures one set-up."""

    def __init__(self, faces: Path, recogniser: Recogniser, seed: int = 0) -> None:
        self._faces, self._recogniser, self._seed = faces, recogniser, seed
        self._levels = list(Security) if recogniser.verifies else [Security.STANDARD]

    def photos(self) -> Results:
        for name in STILLS:
            stills = Stills(self._subjects(name), self._recogniser)
            for stills.security in self._levels:
                rates = [*stills.residents(), stills.strangers(), *stills.pairs_passed()]
                rates += evaluate.second_half(self._faces / name, rates[1:3])
                yield f"{name}, {stills.security}", rates
            yield name, [stills.refused]
            if name == LFW:
                seen = sightings(files_under(self._faces / "lfw/strangers"), self._recogniser)
                gallery, rate = stills.gallery(stills.enrolled), Rate("outsiders admitted")
                yield name, [outsiders_admitted(seen, gallery, Security.STANDARD, rate)]

    def groups(self) -> Results:
        folder, recogniser = self._faces / "fairface", self._recogniser
        tables = evaluate.fairface_impostors(folder, recogniser)
        for security in self._levels:
            yield f"fairface, {security}", evaluate.pairs_likely(tables, recogniser, security)

    def crowd(self) -> Results:
        folder, recogniser = self._faces / "fairface", self._recogniser
        people = crowd_of(files_under(folder / "train"), evaluate.LARGE_GALLERY, recogniser)
        gallery = Gallery(recogniser, {numbered(i): each.template for i, each in enumerate(people)})
        seen = sightings(files_under(folder / "strangers"), recogniser)
        admitted = Rate("strangers admitted", len(people))
        yield "fairface", [outsiders_admitted(seen, gallery, Security.STANDARD, admitted)]

    def enrolment(self) -> Results:
        for name in "orl", "gt", "faces96", "yale":
            yield name, enrolment.mixed_folders(self._subjects(name), self._recogniser)

    def learning(self) -> Results:
        for light in None, forgeries.side_light:
            yield NUAA, learning.new_light(self._faces / NUAA, self._recogniser, light)
        for name in "yaleb", "gt", "faces96", NUAA:
            stills = Stills(self._subjects(name), self._recogniser)
            if name == "yaleb":
                yield name, learning.every_other_photo(stills)
            if self._recogniser.verifies:
                yield name, learning.strangers(stills)
            if self._recogniser.verifies and name == "faces96":
                yield name, learning.look_alikes(stills)

    def visits(self) -> Results:
        for name, label, plan in VISITS:
            folder = self._faces / name
            rates = visits.run_visits(plan(folder), label, spoofs.FACE, self._recogniser)
            yield name, [*rates, *evaluate.second_half(folder, rates[:1])]

    def prints(self) -> Results:
        live, printed, recogniser = self._faces / NUAA, self._faces / "nuaa/print", self._recogniser
        yield "nuaa", [visits.prints_called_live(printed, recogniser)]
        yield "nuaa", visits.prints_that_open(plans.prints(live, printed), spoofs.FACE, recogniser)
        yield "nuaa", spoofs.altered_prints(live, printed, recogniser)
        yield "nuaa", spoofs.altered_visits(plans.same_day(live), ["overexposed"], recogniser)

    def night(self) -> Results:
        for name, label, plan in VISITS:
            grains, doors = ["in coloured grain", "in grey grain"], plan(self._faces / name)
            yield name + label, spoofs.altered_visits(doors, grains, self._recogniser)

    def screens(self) -> Results:
        for name in "gt", "london", "faces96", LFW, NUAA:
            kinds = list(forgeries.SCREENS) if name in ("gt", "faces96") else ["moved"]
            yield name, spoofs.on_screens(self._subjects(name), kinds, self._recogniser, self._seed)

    def posters(self) -> Results:
        photos = [subject.files[0] for subject in self._subjects("gt")]
        yield NUAA, spoofs.posters(plans.same_day(self._faces / NUAA), photos, self._recogniser)

    def disguises(self) -> Results:
        for name, how in product(("gt", "faces96"), forgeries.DISGUISES):
            yield name, disguises.disguised_strangers(self._subjects(name), how, self._recogniser)

    def legibility(self) -> Results:
        for name in STILLS:
            photos = {file: each.name for each in self._subjects(name) for file in each.files[:25]}
            yield name, [disguises.called_illegible(photos, self._recogniser)]
        rate = disguises.called_illegible(self._unseen_groups(), self._recogniser)
        yield "fairface", [rate, *(rate.among({each}, each) for each in sorted(rate.outcomes))]

    def locator(self, yunet: YuNet) -> Results:
        detector, groups = self._recogniser.detector, self._unseen_groups()
        for name in "orl", "yale", "gt", "london", "faces96", NUAA:
            photos = {file: each.name for each in self._subjects(name) for file in each.files}
            yield name, [faces_found(photos, detector, yunet)]
        found = faces_found(groups, detector, yunet)
        yield "fairface", [found.among({group}, group) for group in sorted(set(groups.values()))]

    def _subjects(self, name: str) -> list[Subject]:
        return subjects_in(self._faces / name, 4 if name == LFW else ENROLLED_PHOTOS)

    def _unseen_groups(self) -> dict[Path, str]:
        groups = fairface_groups(self._faces / "fairface")
        return {photo: groups[photo] for photo in files_under(self._faces / "fairface/strangers")}


BOTH_SETUPS = "photos", "groups", "enrolment", "legibility", "learning"
NETWORKS_ONLY = "crowd", "visits", "prints", "night", "screens", "posters", "disguises"
PARTS = *BOTH_SETUPS, *NETWORKS_ONLY, "locator", "peers"


def measure(arguments: Namespace) -> int:
    faces = arguments.faces
    networks = Figures(faces, Recogniser.with_networks(arguments.networks), arguments.seed)
    embedded = Figures(faces, Recogniser.embedded())

    def show(heading: str, part: Callable[[], Results]) -> None:
        say(f"== {heading}")
        start = time.monotonic()
        for name, rates in part():
            report(name, rates, as_json=False)
        note(f"{heading}: {time.monotonic() - start:.0f} s")

    for part in arguments.only:
        if part in BOTH_SETUPS + NETWORKS_ONLY:
            show(f"{part}, with the networks", getattr(networks, part))
        if part in BOTH_SETUPS:
            show(f"{part}, embedded", getattr(embedded, part))
    if "locator" in arguments.only:
        show("locator", lambda: embedded.locator(YuNet(arguments.yunet)))
    if "peers" in arguments.only:
        say("== peers")
        arguments.folders = [faces / name for name in ("orl", "yale", "gt", "london", "faces96")]
        compare.compare(arguments)
    return 0


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser("python -m tools.figures", description=__doc__)
    add = parser.add_argument
    add("faces", type=Path, metavar="DIR", help="the data sets")
    add("--networks", type=Path, required=True, metavar="DIR", help="the folder STATE/networks-*")
    add("--only", choices=PARTS, nargs="+", default=PARTS, metavar="PART", help=", ".join(PARTS))
    add("--seed", type=int, default=0, metavar="N", help="for the screens: other random movements")
    add("--yunet", type=Path, metavar="FILE", help="for the locator: YuNet's own file")
    add("--peer-python", type=Path, metavar="FILE", help="for the peers")
    add("--out", type=Path, default=Path("det.png"), metavar="FILE.png", help="the peers' curves")
    arguments = parser.parse_args(argv)
    for part, option in ("locator", "yunet"), ("peers", "peer_python"):
        if part in arguments.only and not getattr(arguments, option):
            parser.error(f"give --{option.replace('_', '-')}, or leave out {part} with --only")
    return exit_status(lambda: measure(arguments))


if __name__ == "__main__":
    sys.exit(main())
