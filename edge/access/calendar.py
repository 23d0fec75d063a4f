"""Public holidays and closure dates."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, NamedTuple


class Closure(NamedTuple):
    first_day: date
    last_day: date  # the whole of it counts

    def overlaps(self, other: "Closure") -> bool:
        return self.first_day <= other.last_day and other.first_day <= self.last_day

    def __str__(self) -> str:
        first, last = self
        return f"on {first}" if first == last else f"from {first} to {last}"


@dataclass(frozen=True)
class Calendar:
    country: str | None = None  # an ISO 3166 code
    region: str | None = None
    closures: tuple[Closure, ...] = ()

    def __post_init__(self) -> None:
        # What Britain's nations share lacks Easter Monday and the August holiday.
        if self.country in ("GB", "GBR", "UK") and not self.region:
            object.__setattr__(self, "region", "ENG")

    def holidays(self, year: int) -> Mapping[date, str]:
        return _holidays(self.country, self.region, year) if self.country else {}

    def is_holiday(self, day: date) -> bool:
        return day in self.holidays(day.year)

    def is_closed(self, day: date) -> bool:
        return any(first <= day <= last for first, last in self.closures)

    def closing(self, days: Closure) -> "Calendar":
        """Closures that overlap become one."""
        joined = [days, *filter(days.overlaps, self.closures)]
        whole = Closure(min(c.first_day for c in joined), max(c.last_day for c in joined))
        return replace(self, closures=tuple(sorted([*self.reopening(whole).closures, whole])))

    def reopening(self, days: Closure) -> "Calendar":
        kept = []
        for first, last in self.closures:
            if first < days.first_day:
                kept.append(Closure(first, min(last, days.first_day - timedelta(1))))
            if last > days.last_day:
                kept.append(Closure(max(first, days.last_day + timedelta(1)), last))
        return replace(self, closures=tuple(kept))

    def to_json(self) -> dict[str, Any]:
        closures = [[day.isoformat() for day in closure] for closure in self.closures]
        return {"country": self.country, "region": self.region, "closures": closures}

    @staticmethod
    def from_json(record: Mapping[str, Any] | None) -> "Calendar":
        if not record:
            return Calendar()
        closures = (Closure(*map(date.fromisoformat, days)) for days in record["closures"])
        return Calendar(record["country"], record["region"], tuple(closures))


@lru_cache(4)
def _holidays(country: str, region: str | None, year: int) -> Mapping[date, str]:
    import holidays  # slow, and most doors have no use for it

    return dict(sorted(holidays.country_holidays(country, region, year).items()))
