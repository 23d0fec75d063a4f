"""Public holidays and closure dates."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple


class Closure(NamedTuple):
    first_day: date
    last_day: date  # the whole of it counts

    def __str__(self) -> str:
        first, last = self
        return f"on {first}" if first == last else f"from {first} to {last}"


@dataclass(frozen=True)
class Calendar:
    country: str | None = None  # an ISO 3166 code
    region: str | None = None
    closures: tuple[Closure, ...] = ()

    def holidays(self, year: int) -> Mapping[date, str]:
        return _holidays(self.country, self.region, year) if self.country else {}

    def is_holiday(self, day: date) -> bool:
        return day in self.holidays(day.year)

    def is_closed(self, day: date) -> bool:
        return any(first <= day <= last for first, last in self.closures)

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
