"""The laws of the merge, which let stores agree whatever the way by which records reach them."""

from functools import reduce

from hypothesis import given
from hypothesis import strategies as st

from edge.store.records.merging import (
    CLEARED,
    FACE,
    MARK,
    REMOVED,
    WITHDRAWN,
    Record,
    from_text,
    merge,
    stamp_of,
    standing_in,
    to_text,
)

PLAIN = ["suspended", "hours", f"{FACE}1", f"{FACE}2", f"{MARK}1"]
COUNTED = st.builds(stamp_of, st.sampled_from([0, 1, 2, 15, 16]), st.sampled_from(["", "aa", "bb"]))
RECORDS = st.builds(
    Record,
    COUNTED | st.builds(standing_in, COUNTED, COUNTED),
    st.sampled_from([None, False, True, "08:00-12:00", ["hash", False]]),
)
PLAIN_FIELDS = st.dictionaries(st.sampled_from(PLAIN), RECORDS)
FIELDS = st.dictionaries(st.sampled_from([*PLAIN, REMOVED, CLEARED, WITHDRAWN]), RECORDS)


@given(FIELDS, FIELDS)
def test_order_does_not_matter(one, other):
    assert to_text(merge(one, other)) == to_text(merge(other, one))


@given(FIELDS, FIELDS)
def test_repetition_does_not_matter(one, other):
    merged = merge(one, other)
    assert [merge(merged, again) for again in (one, other, merged)] == [merged] * 3


@given(FIELDS, FIELDS, FIELDS)
def test_grouping_does_not_matter(first, second, third):
    assert merge(merge(first, second), third) == merge(first, merge(second, third))


@given(FIELDS, st.randoms(use_true_random=False))
def test_records_may_arrive_one_at_a_time(fields, chance):
    pieces = [{field: record} for field, record in fields.items()]
    chance.shuffle(pieces)
    assert reduce(merge, pieces, {}) == merge({}, from_text(to_text(fields)))


@given(PLAIN_FIELDS, PLAIN_FIELDS)
def test_each_field_keeps_its_latest_record(one, other):
    merged, every = merge(one, other), [*one.items(), *other.items()]
    assert all(merged[field].stamp >= record.stamp for field, record in every)
    assert all(each in every for each in merged.items())


@given(PLAIN_FIELDS)
def test_a_removal_is_final_and_leaves_only_marks(later):
    left = merge({REMOVED: Record(stamp_of(0), True)}, later)
    assert left.keys() == {REMOVED} | (later.keys() & {f"{MARK}1"})


def test_a_withdrawal_erases_the_earlier_faces_and_nothing_else():
    early, middle, late = (Record(stamp_of(count), True) for count in (1, 2, 3))
    merged = merge({f"{FACE}1": early, f"{FACE}2": late, "hours": early}, {WITHDRAWN: middle})
    assert merged.keys() == {f"{FACE}2", "hours", WITHDRAWN}
