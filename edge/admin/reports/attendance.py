"""A month's report: entries by person and by day, refusals, and who has not come."""

import calendar
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from edge.access.reasons import Reason, Result, reasons_with, result, words
from edge.access.rules import Rules
from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.admin.people.accounts import namesake_titles
from edge.admin.people.terms import days_in
from edge.admin.reports.event_log import whose
from edge.errors import MistypedError
from edge.formats.spreadsheet import as_text, csv_lines
from edge.hardware.clock import local_now, local_time
from edge.store.audit import Action, Entry
from edge.store.events import Filter
from edge.store.store import Store

OTHERS = "(let in by an admin or remotely)"
_NOT_ENTRIES = {Reason.EXIT_BUTTON, Reason.HOLD_OPEN, Reason.UNLOCK_HOURS}
_ENTRIES = set(reasons_with(Result.UNLOCKED)) - _NOT_ENTRIES
_WITH_DATES = Action.ADDED, Action.RULES_CHANGED
_SUSPENDED_BEFORE: dict[str, bool] = {Action.SUSPENDED: False, Action.RESUMED: True}
_LAPSED_BEFORE: dict[str, bool] = {Action.LAPSED: False, Action.REJOINED: True}
_CHANGES = {*_WITH_DATES, *_SUSPENDED_BEFORE, *_LAPSED_BEFORE}


@dataclass
class Report:
    month: date  # its first day
    known_days: list[date] = field(default_factory=list)  # of which the log can tell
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
        return {day: total[day.day] for day in self.known_days}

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
    start, end = _midnight(month, zone), _midnight(found.days[-1] + timedelta(1), zone)
    in_month, untrusted = Filter(since=start, until=end, zone=zone), 0
    by_reason, today = store.events.count_by_reason(in_month), local_now(zone).date()
    if not (by_reason and (oldest := store.events.oldest())):
        cause = "This month has not begun" if month > today else "The log has nothing of this month"
        found.caveats.append(f"{cause}, so it is not known who came.")
        return found
    for reason, events, without_clock in by_reason:
        untrusted += without_clock
        if result(reason) == Result.REFUSED:
            found.refusals[reason] = events
    counts = store.events.count_by_day(replace(in_month, reasons=_ENTRIES))
    # A clock that was wrong may have dated an event before the log began, or after today.
    logged = [oldest, *(each for each in store.events.newest(Filter(), 1) if each.clock_trusted)]
    ends = [today, *(local_time(each.time, zone).date() for each in logged)]
    ends += [counted.day for counted in counts]
    first, last = min(ends), max(ends)
    found.known_days = [day for day in found.days if first <= day <= last]
    entries: dict[str, Counter[int]] = defaultdict(Counter)
    namesakes = namesake_titles(store)
    for counted in counts:
        name = namesakes.get(counted.person or "") or whose(counted) or OTHERS
        entries[name][counted.day.day] += counted.events
    changes = defaultdict(list)
    for row in store.audit.all():
        if row.action in _CHANGES:
            changes[row.person].append(row)
    for person, rules, *_ in store.people.all():
        if (name := namesakes.get(person.token, person.name)) in entries:
            found.entries[name] = entries.pop(name)
        elif found.known_days and _had_access(rules, changes[person.token], found.known_days, zone):
            found.absent.append(name)
    found.entries |= entries
    if first > month:
        found.caveats.append(f"The log begins on {first}, so earlier days are not counted.")
    if last < found.days[-1]:
        found.caveats.append(f"The month is not over, and is counted up to {last}.")
    if untrusted:
        found.caveats.append(f"The clock was not set for {untrusted} of these events.")
    return found


def _had_access(rules: Rules, rows: list[Entry], days: list[date], zone: tzinfo | None) -> bool:
    """Goes back from today's `rules`, through their audit rows, to how it was on these days."""
    dates, suspended, lapsed = (rules.first_day, rules.last_day), rules.suspended, rules.lapsed
    stated = [row.detail for row in rows if row.action in _WITH_DATES]
    until, change = date.max, None

    def had_since(since: date) -> bool:
        first, last = dates[0] or date.min, dates[1] or date.max
        return not (suspended or lapsed) and max(since, first, days[0]) <= min(
            until, last, days[-1]
        )

    for row in reversed(rows):
        day = local_time(row.time, zone).date()
        # The rows of one change took effect together.
        if (row.change is None or row.change != change) and had_since(day):
            return True
        until, change = day, row.change
        if row.action == Action.ADDED:
            return False
        if row.action == Action.RULES_CHANGED and len(stated) > 1:  # or the oldest known stand
            stated.pop()
            dates = days_in(stated[-1])
        suspended = _SUSPENDED_BEFORE.get(row.action, suspended)
        lapsed = _LAPSED_BEFORE.get(row.action, lapsed)
    return had_since(date.min)


def _midnight(day: date, zone: tzinfo | None) -> float:
    return datetime.combine(day, time(), zone).timestamp()


def export(store: Store, actor: Actor, found: Report) -> Iterator[str]:
    """The CSV has a row for each person and a column for each day. An unknown day is empty."""
    require_admin(actor)
    detail, days, known = f"{found.month:%Y-%m}", found.days, set(found.known_days)
    store.audit.add(actor.name, Action.REPORT_EXPORTED, detail=detail)
    everybody = found.entries | {name: Counter[int]() for name in found.absent}
    rows = (
        [as_text(name), own.total(), *(own[day.day] if day in known else "" for day in days)]
        for name, own in everybody.items()
    )
    return csv_lines([["name", "entries", *days], *rows])
