from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.access.calendar import Calendar, Closure
from edge.access.hours import parse_hours, stored_hours
from edge.access.person import Person
from edge.access.reasons import Reason
from edge.access.rules import Account, Group, Rules, refusal
from edge.access.throttling import Misses
from edge.errors import InputError

DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
MINUTES = st.integers(0, 24 * 60 - 1)
NIGHTS = parse_hours("22:00-06:00")
CALENDAR = Calendar("DE", "BY", (Closure(date(2027, 8, 2), date(2027, 8, 6)),))


def verdict(moment, rules=None, *groups):
    if isinstance(moment, str):
        moment = datetime.fromisoformat(f"2027-{moment}")
    account = Account(Person("a" * 32, 1, "ann"), rules or Rules(), groups)
    return refusal(account, moment, CALENDAR, "front")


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
        "Mon-Fri 9-12, 1-5",
        "Mon-Fri 9-12, 7-9",
        "1:30-17:00",
        "Sat 2-6",
        "9-17 (next day)",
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
        assert parse_hours(hours.text) == hours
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
    local = moment.astimezone(ZoneInfo("Europe/Rome"))
    assert verdict(local, Rules(parse_hours("Sat 22:00-06:00"))) is (
        None if allowed else Reason.OUTSIDE_HOURS
    )


@given(
    st.lists(st.dates(), min_size=2, max_size=2).map(sorted),
    st.booleans(),
    st.none() | st.datetimes(),
)
def test_dates_and_suspension_hold_wherever_the_clock_jumps(days, suspended, moment):
    within = moment is not None and days[0] <= moment.date() <= days[1]
    rules = Rules(None, *days, suspended=suspended)
    assert (verdict(moment, rules) is None) == (within and not suspended)


def test_the_last_day_counts_whole():
    assert verdict("03-31 23:59", Rules(last_day=date(2027, 3, 31))) is None


def test_delays_grow_to_a_cap_and_old_misses_are_forgotten():
    misses, now, delays = Misses(), 0, []
    for _ in range(13):
        misses = misses.one_more(now)
        delays.append(misses.delay(now))
        now += delays[-1]
    assert delays == [0, 0, 5, 10, 20, 40, 80, 160, 320, 640, 900, 900, 900]
    assert misses.one_more(later := now + 14 * 24 * 3600).delay(later) == 0


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("mon 18:00-9:00", "Mon 18:00-09:00 (next day)"),
        ("weekdays 9-12, 1pm-5pm", "Mon-Fri 09:00-12:00, 13:00-17:00"),
        ("sat,sun,mon 22-6", "Mon,Sat-Sun 22:00-06:00 (next day)"),
        ("Sun 24:00-01:00, daily 18:00-00:00", "Mon 00:00-01:00, Daily 18:00-24:00"),
    ],
)
def test_hours_are_read_back(typed, text):
    assert parse_hours(typed).text == text
    assert parse_hours(text) == parse_hours(typed)


def test_stored_hours_keep_the_meaning_that_they_had():
    assert stored_hours("Mon-Fri 9-12, 1-5").text == "Mon-Fri 09:00-12:00, 01:00-05:00"


@pytest.mark.parametrize("own", [True, False], ids=["own hours", "a group's hours"])
def test_the_dates_bound_a_night_shift(own):
    rules = Rules(NIGHTS if own else None, date(2027, 3, 1), date(2027, 3, 5))
    groups = [] if own else [Group("g", "nights", NIGHTS)]
    moments = "03-01 03:00", "03-01 12:00", "03-01 22:00", "03-06 05:59", "03-06 22:00"
    assert [verdict(moment, rules, *groups) for moment in moments] == [
        *("not_yet_valid", "outside_hours", None, None, "expired")
    ]


def test_a_guest_has_a_start_and_an_end_time():
    day = date(2027, 3, 1)
    rules = Rules(None, day, day, time(9), time(17))
    verdicts = [verdict(f"03-01 {at}", rules) for at in ("08:59", "09:00", "16:59", "17:00")]
    assert verdicts == ["not_yet_valid", None, None, "expired"]
    with pytest.raises(InputError, match="cannot end"):
        Rules(None, day, day, time(17), time(9))


def test_one_group_is_enough_and_ones_own_rules_always_bind():
    days = Group("d", "days", parse_hours("08:00-18:00"))
    store = Group("s", "store", doors=frozenset(["back"]))
    assert verdict("03-01 12:00", None, store) == "wrong_door"
    assert verdict("03-01 20:00", None, days, store) == "outside_hours"
    assert verdict("03-01 23:00", None, days, Group("n", "nights", NIGHTS)) is None
    assert verdict("03-01 12:00", Rules(NIGHTS), days) == "outside_hours"
    assert verdict(None, None, days) == "clock_unset"
    assert verdict(None, None, days, Group("k", "keyholders")) is None


def test_each_group_has_its_say_on_holidays_and_closures():
    staff = Group("s", "staff", on_holidays=False, on_closures=False)
    moments = "01-06 12:00", "01-07 12:00", "08-06 23:59", None
    assert [verdict(each, None, staff) for each in moments] == [
        *("holiday", None, "closed", "clock_unset")
    ]
    assert {verdict(each, None, Group("k", "keyholders")) for each in moments} == {None}
    nights = Group("n", "nights", NIGHTS, on_holidays=False)
    assert [verdict(each, None, nights) for each in ("01-06 03:00", "01-07 03:00")] == [
        None,
        "holiday",
    ]
