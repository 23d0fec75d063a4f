"""Residents missed against strangers admitted, as one threshold moves."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from edge.arrays import Array
from tools.datasets import halves


class Tradeoff:
    def __init__(self) -> None:
        self._residents, self._strangers = np.empty(0), np.empty(0)

    def add(
        self, similarity: Array, who: Array, probes: Array, score: Callable[[Array], Array]
    ) -> None:
        """Adds a set. `similarity` is (files, people). `who` and `probes` describe each file."""
        scores = score(similarity[probes])
        named = np.where(scores.argmax(axis=1) == who[probes], scores.max(axis=1), -np.inf)
        self._residents = np.append(self._residents, named)
        for half in halves(similarity.shape[1]):
            outside = similarity[~np.isin(who, half)][:, half]
            self._strangers = np.append(self._strangers, score(outside).max(axis=1))

    def at(self, threshold: float) -> tuple[float, float]:
        """Strangers admitted and residents missed, where a score must exceed `threshold`."""
        return float(np.mean(self._strangers > threshold)), float(
            np.mean(self._residents <= threshold)
        )

    def missed_at(self, admitted: float) -> float:
        return self.at(np.sort(self._strangers)[-1 - int(admitted * len(self._strangers))])[1]

    def curve(self) -> Array:
        return np.array([self.at(threshold) for threshold in np.unique(self._strangers)[:-1]])


def plot(
    curves: Mapping[str, Tradeoff], points: Mapping[str, tuple[float, float]], out: Path
) -> None:
    figure = Figure(figsize=(7.5, 4.8), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log", xlim=(0.025, 100), ylim=(0.1, 100))
    for name, tradeoff in curves.items():
        axes.plot(*(100 * tradeoff.curve().T), label=name)
    for name, (admitted, missed) in points.items():
        axes.plot(100 * admitted, 100 * missed, "ko", label=name)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_formatter("{x:g}%")
    axes.set(xlabel="Strangers admitted", ylabel="Residents missed")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(out, dpi=110, metadata={"Software": None})
