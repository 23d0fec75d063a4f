"""A month's report: entries by person and by day, refusals, and who has not come."""

import calendar
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from edge.access.reasons import Reason, Result, reasons_with, result, words
from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.admin.people.accounts import namesake_titles
from edge.admin.reports.event_log import stamp, whose
from edge.errors import MistypedError
from edge.formats.spreadsheet import as_text, csv_lines
from edge.store.audit import Action, AuditFilter
from edge.store.events import Filter
from edge.store.store import Store

OTHERS = "(let in by an admin or remotely)"
_NOT_ENTRIES = {Reason.EXIT_BUTTON, Reason.HOLD_OPEN, Reason.UNLOCK_HOURS}
_ENTRIES = set(reasons_with(Result.UNLOCKED)) - _NOT_ENTRIES


@dataclass
class Report:
    month: date  # its first day
    entries: dict[str, Counter[int]] = field(default_factory=dict)  # by name, then day of the month
    refusals: Counter[str] = field(default_factory=Counter)  # by reason
    absent: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)

    @property
    def days(self) -> list[date]:
        length = calendar.monthrange(self.month.year, self.month.month)[1]
        return [self.month + timedelta(days) for days in range(length)]

    def by_day(self) -> dict[date, int]:
        total: Counter[int] = Counter()
        for days in self.entries.values():
            total.update(days)
        return {day: total[day.day] for day in self.days}

    def refusals_in_words(self) -> list[tuple[str, int]]:
        return [(words(reason), times) for reason, times in self.refusals.most_common()]

    def record(self) -> dict[str, Any]:
        return {
            "month": f"{self.month:%Y-%m}",
            "by_person": {name: days.total() for name, days in self.entries.items()},
            "by_day": {str(day): entries for day, entries in self.by_day().items()},
            "refusals": dict(self.refusals.most_common()),
            "absent": self.absent,
            "caveats": self.caveats,
        }


def parse_month(typed: str | None, today: date) -> date:
    if not typed:
        return today.replace(day=1)
    try:
        month = datetime.strptime(typed.strip(), "%Y-%m").date()
        if 1970 < month.year < 9000:
            return month
    except ValueError:
        pass
    raise MistypedError(f'"{typed}" is not a month; write it like 2027-03')


def report(store: Store, month: date, zone: tzinfo | None) -> Report:
    found = Report(month)
    start, end = (
        datetime.combine(day, time(), zone).timestamp()
        for day in (month, found.days[-1] + timedelta(1))
    )
    in_month, untrusted = Filter(since=start, until=end, zone=zone), 0
    for reason, events, without_clock in store.events.count_by_reason(in_month):
        untrusted += without_clock
        if result(reason) == Result.REFUSED:
            found.refusals[reason] = events
    entries: dict[str, Counter[int]] = defaultdict(Counter)
    accounts, namesakes = store.people.all(), namesake_titles(store)
    for counted in store.events.count_by_day(replace(in_month, reasons=_ENTRIES)):
        entries[namesakes.get(counted.person or "") or whose(counted) or OTHERS][
            counted.day.day
        ] += counted.events
    later = store.audit.all(AuditFilter(since=end))
    added_later = {row.person for row in later if row.action == Action.ADDED}
    last_day = found.days[-1]
    for account in accounts:
        name, rules = namesakes.get(account.person.token, account.person.name), account.rules
        has_access = (rules.first_day or month) <= last_day and month <= (rules.last_day or month)
        has_access &= not (rules.suspended or rules.lapsed)
        if name in entries:
            found.entries[name] = entries.pop(name)
        elif has_access and account.person.token not in added_later:
            found.absent.append(name)
    found.entries |= entries
    oldest = store.events.oldest()
    if oldest and oldest.time > start:
        began = stamp(oldest.time, zone)[:10]
        found.caveats.append(f"The log begins on {began}, so earlier days are not counted.")
    if untrusted:
        found.caveats.append(f"The clock was not set for {untrusted} of these events.")
    return found


def export(store: Store, actor: Actor, found: Report) -> Iterator[str]:
    """As CSV: a row for each person, and a column for each day."""
    require_admin(actor)
    detail, days = f"{found.month:%Y-%m}", found.days
    store.audit.add(actor.name, Action.REPORT_EXPORTED, detail=detail)
    everybody = found.entries | {name: Counter[int]() for name in found.absent}
    rows = (
        [as_text(name), own.total(), *(own[day.day] for day in days)]
        for name, own in everybody.items()
    )
    return csv_lines([["name", "entries", *days], *rows])
