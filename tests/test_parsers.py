"""Whatever a parser is fed, it gives a value or one of our own errors."""

import io
import json
import zipfile
from contextlib import closing, suppress
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.access.hours import WEEK, parse_hours
from edge.access.permission import parse_day
from edge.admin import restoring
from edge.admin.reports import event_filter
from edge.config import parse_config
from edge.errors import InputError, UsageError
from edge.formats import encryption
from edge.formats.backup import backup_bytes, read_backup
from edge.formats.gallery import Archive, Trained, write_archive
from edge.store.names import clean_name
from edge.store.people import Store

EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 4), st.binary(max_size=4)), min_size=1, max_size=3
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)


def words(*choices):
    return st.lists(st.sampled_from(choices) | st.text(max_size=2), max_size=12).map("".join)


def edited(data, edits):
    for share, cut, new in edits:
        place = int(share * len(data))
        data = data[:place] + new + data[place + cut :]
    return data


@given(words("mon", "Fri", "daily", " ", ",", "-", "8", "24:00", "08:30", "pm", "8-9", " to "))
def test_hours(typed):
    with suppress(InputError):
        hours = parse_hours(typed)
        assert all(0 <= start <= WEEK and 0 < length <= 24 * 60 for start, length in hours.spans)
        assert parse_hours(hours.text) == hours


@given(words("2027-03-28", "9999-12-31", "0001-01-01", " ", "T", "02:30", "+23:59", "Z", "-W01"))
def test_dates_and_times(store, typed):
    with suppress(InputError):
        assert parse_day(typed).year > 0
    for zone in None, ZoneInfo("Pacific/Kiritimati"):
        with suppress(InputError):
            wanted = event_filter(store, zone, since=typed, until=typed)
            assert not typed or wanted.since <= wanted.until


@given(st.text(st.characters(), max_size=110))
def test_names(typed):
    try:
        name = clean_name(typed)
    except InputError:
        return
    assert clean_name(name).encode() == name.encode()


@given(st.data(), VALUES, EDITS)
def test_configuration(root, data, value, edits):
    sample = (root / "firmware_config/foveagate.toml").read_text()
    lines = [line for line in sample.splitlines() if " = " in line and len(line) < 50]
    line = data.draw(st.sampled_from(lines))
    changed = sample.replace(f"\n{line}", f"\n{line.lstrip('# ').split()[0]} = {json.dumps(value)}")
    for text in changed, edited(sample.encode(), edits).decode(errors="replace"):
        with suppress(UsageError):
            assert 0.1 <= parse_config(text, "").door.unlock_seconds <= 30


@given(EDITS, st.booleans())
def test_galleries(store, tmp_path, edits, inside):
    path, face = tmp_path / "gallery", store.faces("ann")[0]
    write_archive(path, "any", [Trained("ann", {face: ""}, b"soms")])
    if inside:
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in members.items():
                archive.writestr(
                    name,
                    edited(data[:700], edits) + data[700:]
                    if len(edits) % 2 == ("json" in name)
                    else data,
                )
    else:  # the directory is at the end
        path.write_bytes((data := path.read_bytes())[:-300] + edited(data[-300:], edits))
    with suppress(InputError), closing(Archive(path)) as archive:
        assert archive.made
        assert all(len(archive.person(index).faces) == 1 for index in range(len(archive)))


@pytest.fixture
def small_backup(tmp_path, monkeypatch):
    monkeypatch.setattr(
        encryption, "_derive", lambda secret, salt: encryption.Key(salt, salt * 2)
    )  # quick
    with closing(Store(tmp_path / "old")) as store:
        store.save("ann", [b"face"], "any", b"template")
        return b"".join(backup_bytes(store, "", encryption.new_key("p" * 10)))


@given(EDITS)
def test_a_changed_backup_is_always_refused(small_backup, edits):
    if not (data := edited(small_backup, edits)).startswith(small_backup):
        with pytest.raises(InputError):
            list(read_backup(io.BytesIO(data), "", "")[1])


@given(st.data(), VALUES)
def test_a_backups_records(small_backup, state, data, value):
    records = list(map(json.loads, encryption.unseal(io.BytesIO(small_backup), "")))
    record = data.draw(st.sampled_from(records))
    record[data.draw(st.sampled_from(sorted(record)))] = value
    sealed = encryption.seal(
        [json.dumps(each).encode() for each in records], encryption.new_key("p" * 10)
    )
    with suppress(InputError):
        plan = restoring.plan(state, read_backup(io.BytesIO(b"".join(sealed)), "", ""))
        assert len(plan.restored) == 1
