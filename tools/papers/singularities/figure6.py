"""Figure 6 shows how the SOMs' size and the face's subdivision bear on naming by CMQE."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from edge.arrays import Array
from edge.cmqe.cmqe import Masks
from tools.papers.figures import save
from tools.papers.people import People
from tools.papers.rows import Row, tally
from tools.papers.singularities.layouts import Layout
from tools.papers.singularities.pairs import both_ways, described_pairs

SUBDIVISIONS = (1, 1), (2, 2), (4, 2), (4, 4)  # rows, columns
SOM_SIDES = 2, 3, 5, 10, 20


def figure6(people: People, out: Path) -> Iterator[Row]:
    rfds = described_pairs(people)
    figure = Figure(figsize=(6.5, 4), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="SOM size", ylabel="Named rightly (%)")
    for rows, columns in SUBDIVISIONS:
        layouts = [Layout(rows, columns, side) for side in SOM_SIDES]
        outcomes = both_ways([(partial(by_cmqe, layout), rfds) for layout in layouts])
        yield from map(tally, map(str, layouts), outcomes)
        axes.plot(SOM_SIDES, 100 * np.mean(outcomes, axis=1), "o-", label=f"D{columns}x{rows}")
    axes.set_xticks(SOM_SIDES, [f"{side}x{side}" for side in SOM_SIDES])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(title="Subdivision")
    save(figure, out)


def by_cmqe(layout: Layout, enrolled: Array, probes: Array) -> Array:
    masks = Masks([layout.train([layout.regroup(face)]) for face in enrolled])
    return np.array([masks.cmqe(layout.regroup(probe)).argmin() for probe in probes])
