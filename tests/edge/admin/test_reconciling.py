from datetime import date, datetime
from itertools import product

from edge.access.hours import parse_hours
from edge.access.permission import Permission
from edge.admin.reconciling import reconcile
from edge.formats.records import Saved

DAYS = [None, date(2030, 2, 1), date(2030, 4, 1)]
MOMENTS = [datetime(2030, month, 1, hour) for month in range(1, 6) for hour in (3, 9)]
PERSON = Saved(
    id=1, token=bytes(16), name="ann", twin=0, hours=None, first_day=None, last_day=None,
    suspended=False, pin_alone=False, pin_hash=None, consent_day=None, history="a",
)  # fmt: skip


def versions(**rest):
    for hours, first, last, suspended in product([None, "8-10"], DAYS, DAYS, [False, True]):
        if not (first and last and first > last):
            rules = {"hours": hours, "first_day": first, "last_day": last, "suspended": suspended}
            yield PERSON.model_copy(update=rules | rest)


def openings(person):
    hours = person.hours and parse_hours(person.hours)
    permission = Permission(hours, person.first_day, person.last_day, person.suspended)
    return {moment for moment in MOMENTS if not permission.refusal(moment)}


def test_the_rules_allow_nothing_that_both_refuse_and_a_suspension_stays():
    doors = [{"history": history} for history in ("", "a", "ab", "c")] + [{"token": b"1" * 16}]
    for door, is_undo in product(doors, [False, True]):
        for saved, now in product(versions(), versions(**door)):
            person = reconcile(saved, now, is_undo)
            assert openings(person) <= openings(saved) | openings(now)
            assert person.suspended >= now.suspended
