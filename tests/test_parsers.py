"""Whatever a parser is fed, it gives a value or one of our own errors."""

import io
import json
import shutil
import zipfile
from contextlib import closing, suppress
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from edge.access.calendar import Calendar
from edge.access.hours import WEEK, parse_hours
from edge.access.rules import Group, Rules, parse_day
from edge.admin.actors import full_admin
from edge.admin.backup import restoring, saving
from edge.admin.people.accounts import find
from edge.admin.reports.event_log import event_filter
from edge.config import parse_config
from edge.errors import InputError, UsageError
from edge.formats import bundles, encryption
from edge.formats.backup import read_backup
from edge.formats.gallery import Archive, GalleryFace, Trained, write_archive
from edge.store.doors import Door
from edge.store.events import Event, Filter
from edge.store.faces import Origin, StoredFace
from edge.store.names import clean_name
from edge.store.store import Store
from edge.training import setups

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


DAY_NAMES = ["mon", "Tue", "wednesday", "Thu", "fri", "Sat", "sun"]
MINUTES = st.integers(0, 24 * 60 - 1)


@given(
    st.integers(0, 6),
    st.integers(0, 6),
    MINUTES,
    MINUTES,
    st.sampled_from(["-", " to ", " \u2013 "]),
)
def test_hours_mean_what_was_written(first, last, start, end, dash):
    assume(start != end)
    times = dash.join(f"{minute // 60:02}:{minute % 60:02}" for minute in (start, end))
    overnight = " (next day)" * (0 < end < start)
    hours = parse_hours(f"{DAY_NAMES[first]}{dash}{DAY_NAMES[last]} {times}{overnight}")
    days = {(first + step) % 7 for step in range((last - first) % 7 + 1)}
    assert set(hours.spans) == {(day * 1440 + start, (end - start) % 1440) for day in days}
    assert parse_hours(hours.text) == hours


@given(st.sampled_from(["Mon-Fri 08:00-18:00, Sat 22:00-06:00", "daily 8am-5pm"]), EDITS)
def test_mistyped_hours(sample, edits):
    try:
        hours = parse_hours(edited(sample.encode(), edits).decode(errors="replace"))
    except InputError:
        return
    assert hours.spans
    assert all(0 <= start < WEEK and 0 < length <= 24 * 60 for start, length in hours.spans)
    assert sorted(parse_hours(hours.text).spans) == sorted(hours.spans)


@given(st.dates(date(2000, 1, 2), date(2100, 1, 1)))
def test_a_day_is_read_as_written_and_lasts_from_midnight_to_midnight(store, day):
    assert parse_day(f" {day} ") == day
    zone = ZoneInfo("Europe/Rome")
    wanted = event_filter(store, zone, since=str(day), until=str(day))
    bounds = [datetime.fromtimestamp(each, zone) for each in (wanted.since, wanted.until)]
    assert [(each.date() - day, each.time()) for each in bounds] == [
        (timedelta(days), time()) for days in (0, 1)
    ]


@given(words("2027-03-28", "9999-12-31", "0001-01-01", " ", "T", "02:30", "+23:59", "Z", "-W01"))
def test_mistyped_dates_and_times(store, typed):
    with suppress(InputError):
        parse_day(typed)
    for zone in None, ZoneInfo("Pacific/Kiritimati"):
        with suppress(InputError):
            wanted = event_filter(store, zone, since=typed, until=typed)
            assert not typed.strip() or wanted.since <= wanted.until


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
    path, face = tmp_path / "gallery", store.faces.of(find(store, "ann").person.token)[0]
    people = [Trained("ann", [GalleryFace(face.crop, face.source_digest)], b"soms")]
    write_archive(path, "any", people)
    if inside:
        with zipfile.ZipFile(path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        members["gallery.json"] = edited(members["gallery.json"], edits)
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in members.items():
                archive.writestr(name, data)
    else:  # the directory is at the end
        path.write_bytes((data := path.read_bytes())[:-300] + edited(data[-300:], edits))
    try:
        with closing(Archive(path)) as archive:
            found = [archive.person(index) for index in range(len(archive))]
    except InputError:
        return
    assert [(each.faces[0].crop, each.template) for each in found] == [(face.crop, b"soms")]
    assert inside or found[0].name == "ann"


@pytest.fixture
def small_backup(tmp_path, monkeypatch, recogniser):
    monkeypatch.setattr(encryption, "_derive", lambda _, salt: encryption.Key(salt, salt * 2))
    monkeypatch.setattr(setups, "recogniser_of", lambda store: recogniser)  # both to save time
    with closing(Store(tmp_path / "old")) as store:
        rules = Rules(parse_hours("08:00-18:00"), date(2030, 1, 1))
        store.groups.save(Group("a" * 32, "staff"))
        token = store.people.add("ann", rules, "7", groups=["a" * 32]).token
        store.events.add([Event(1.5, True, "card", token, 1)], 9)
        store.admins.set("Desk", "hash")
        store.credentials.add_card(token, "8")
        store.faces.add(token, [StoredFace(0, b"face", None, Origin.PHOTO)])
        store.people.remove(store.people.add("bob").token)
        store.doors.put(Door("d" * 32, "Back", 1, expelled=True))
        store.settings.set_calendar(Calendar("IT"))
    return b"".join(saving.download(tmp_path / "old", full_admin("me"), "", "p" * 10))


@given(EDITS)
def test_a_changed_backup_is_always_refused(small_backup, edits):
    assume(not (data := edited(small_backup, edits)).startswith(small_backup))
    with pytest.raises(InputError):
        list(read_backup(io.BytesIO(data), "", "").contents())


def places(tree):
    """Each (container, key) of some JSON."""
    keys = tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ()
    return [place for key in keys for place in [(tree, key), *places(tree[key])]]


@given(st.data(), VALUES)
def test_a_backups_records(small_backup, tmp_path, data, value):
    cover, *pieces = encryption.unseal(io.BytesIO(small_backup), "")[1]()
    parts = [bundles.split(piece[1:]) for piece in pieces]  # each begins with two of JSON
    trees = [[json.loads(cover)], *(list(map(json.loads, each[:2])) for each in parts)]
    every = [place for piece in trees for tree in piece for place in places(tree)]
    container, key = every[data.draw(st.integers(0, len(every) - 1))]
    container[key] = value
    [cover], *heads = ([json.dumps(tree).encode() for tree in piece] for piece in trees)
    changed = [
        piece[:1] + bundles.joined(head + each[2:])
        for piece, head, each in zip(pieces, heads, parts, strict=True)
    ]
    file = io.BytesIO(b"".join(encryption.seal([cover, *changed], encryption.new_key("p" * 10))))
    shutil.rmtree(state := tmp_path / "state", ignore_errors=True)
    try:
        plan = restoring.plan(state, full_admin("me"), read_backup(file, "", ""), None)
    except InputError:
        return
    try:
        restoring.restore(state, full_admin("me"), plan, lambda: None)
    except InputError:  # only the logs are checked this late
        assert any(container is each for _, rows in trees[-2:] for each in (rows, *rows))
        with closing(Store(state)) as store:
            assert (store.people.all(), list(store.audit.all())) == ([], [])
        return
    with closing(Store(state)) as store:
        assert (len(store.people.all()), store.settings.calendar().closures) == (plan.total, ())
        assert len(list(store.events.all(Filter()))) <= 1 <= len(list(store.audit.all()))
    assert restoring.plan(state, full_admin("me"), plan.backup, None).total == plan.total
