"""Rates, with intervals that allow for one person's trials being alike."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from scipy.stats import beta

from edge.terminal import result


@dataclass
class Rate:
    measure: str
    enrolled: int | None = None
    outcomes: dict[str, list[bool]] = field(default_factory=dict)  # by person

    def add(self, person: str, outcome: bool) -> None:
        self.outcomes.setdefault(person, []).append(bool(outcome))

    def among(self, people: set[str], label: str) -> "Rate":
        outcomes = {name: each for name, each in self.outcomes.items() if name in people}
        return Rate(f"{self.measure}, {label}", self.enrolled, outcomes)

    @property
    def count(self) -> int:
        return sum(map(sum, self.outcomes.values()))

    @property
    def trials(self) -> int:
        return sum(map(len, self.outcomes.values()))

    @property
    def share(self) -> float:
        return self.count / self.trials

    def interval(self) -> tuple[float, float]:
        """Gives the 95% interval of a bootstrap over people. It is widened to the exact binomial
        one, which also covers a count of 0.
        """
        people = np.array([(sum(each), len(each)) for each in self.outcomes.values()])
        draws = np.random.default_rng(0).choice(people, (2000, len(people))).sum(axis=1)
        low, high = np.quantile(draws[:, 0] / draws[:, 1], (0.025, 0.975))
        others = self.trials - self.count
        least = beta.ppf(0.025, self.count, others + 1) if self.count else 0
        most = beta.ppf(0.975, self.count + 1, others) if others else 1
        return float(min(low, least)), float(max(high, most))


def report(source: Path | str, rates: Iterable[Rate], as_json: bool) -> None:
    name = source.name if isinstance(source, Path) else source
    for rate in (rate for rate in rates if rate.trials):
        low, high = rate.interval()
        record = {
            "set": str(source),
            "measure": rate.measure,
            "enrolled": rate.enrolled,
            "count": rate.count,
            "trials": rate.trials,
            "interval": [round(low, 5), round(high, 5)],
        }
        text = f"{name:20} {rate.measure:56} {rate.share:8.3%} ({low:.3%} to {high:.3%}), "
        text += f"{rate.count} of {rate.trials}" + f", {rate.enrolled} enrolled" * bool(
            rate.enrolled
        )
        result(as_json, record, text)
