"""Writes figures to files."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from edge.arrays import Array
from edge.terminal import note


def panels(pictures: Mapping[str, Array], columns: int) -> Figure:
    """Draws a grid of titled pictures, which may be grey or BGR."""
    rows = -(-len(pictures) // columns)
    figure = Figure(figsize=(2 * columns, 2.2 * rows), layout="constrained")
    for place, (title, picture) in enumerate(pictures.items(), 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.imshow(picture[..., ::-1] if picture.ndim == 3 else picture, cmap="gray")
        axes.set_title(title, fontsize=10)
        axes.set_axis_off()
    return figure


def save(figure: Figure, stem: Path) -> None:
    file = stem.with_suffix(".png")
    figure.savefig(file, dpi=100, metadata={"Software": None})
    note(f"wrote {file}")
