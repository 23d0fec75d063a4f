from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.access.decision import Reason
from edge.access.hours import parse_hours
from edge.access.permission import Permission
from edge.access.throttling import Misses
from edge.errors import InputError

DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
MINUTES = st.integers(0, 24 * 60 - 1)


@pytest.mark.parametrize(
    "typed",
    [
        "mon-fri 8:00-18:00",
        " Monday \u2013 Friday  08.00 \u2013 18.00; ",
        "Mon to Fri 8am to 6 PM",
        "weekdays: 8-18",
        "Mo,Tu, Wed Thu-Fri 08:00-18:00\r\n",
    ],
)
def test_hours_as_people_type_them(typed):
    assert parse_hours(typed).spans == parse_hours("Mon-Fri 08:00-18:00").spans


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "Mon",
        "9-5",
        "9:00-5:00",
        "9-5pm",
        "Mon 08:00-08:00",
        "Mon 8-25",
        "Mun 8-9",
        "8-9 Mon",
        "T 8-9",
    ],
)
def test_unclear_hours_are_refused(typed):
    with pytest.raises(InputError, match="write hours like"):
        parse_hours(typed)


def test_a_second_span_has_the_days_of_the_first():
    assert parse_hours("Sat 9-12, 14-17").spans == parse_hours("Sat 9-12, Sat 14-17").spans


@given(st.integers(0, 6), MINUTES, MINUTES, st.datetimes())
def test_a_span_covers_its_day_or_runs_into_the_next(day, start, end, moment):
    if start != end:
        hours = parse_hours(
            f"{DAYS[day]} {start // 60:02}:{start % 60:02}-{end // 60:02}:{end % 60:02}"
        )
        minute, days_on = moment.hour * 60 + moment.minute, (moment.weekday() - day) % 7
        tonight = days_on == 0 and start <= minute and (minute < end or end < start)
        assert hours.cover(moment) == (tonight or (days_on == 1 and minute < end < start))


@pytest.mark.parametrize(
    ("utc", "allowed"),
    [("03-27 20:59", False), ("03-27 21:00", True), ("03-28 03:59", True), ("03-28 04:00", False),
     ("10-30 20:00", True), ("10-31 04:59", True), ("10-31 05:00", False)],
)  # fmt: skip
def test_the_nights_on_which_the_clocks_change(utc, allowed):
    moment = datetime.fromisoformat(f"2027-{utc}").replace(tzinfo=UTC)
    refusal = Permission(parse_hours("Sat 22:00-06:00")).refusal(
        moment.astimezone(ZoneInfo("Europe/Rome"))
    )
    assert refusal is (None if allowed else Reason.OUTSIDE_HOURS)


@given(
    st.lists(st.dates(), min_size=2, max_size=2).map(sorted),
    st.booleans(),
    st.none() | st.datetimes(),
)
def test_dates_and_suspension_hold_wherever_the_clock_jumps(days, suspended, moment):
    within = moment is not None and days[0] <= moment.date() <= days[1]
    assert (Permission(None, *days, suspended).refusal(moment) is None) == (
        within and not suspended
    )


def test_the_last_day_counts_whole():
    assert Permission(last_day=date(2027, 3, 31)).refusal(datetime(2027, 3, 31, 23, 59)) is None


def test_delays_grow_to_a_cap_and_old_misses_are_forgotten():
    misses, now, delays = Misses(), 0, []
    for _ in range(13):
        misses = misses.one_more(now)
        delays.append(misses.delay(now))
        now += delays[-1]
    assert delays == [0, 0, 5, 10, 20, 40, 80, 160, 320, 640, 900, 900, 900]
    assert misses.one_more(later := now + 14 * 24 * 3600).delay(later) == 0
