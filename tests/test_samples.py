"""Files in each format there has been, made with drawn faces. They are never made again."""

import json
import shutil
import tarfile
from contextlib import closing
from types import SimpleNamespace

import pytest
from backups import files_with
from described import described
from people import ANN, BOB, drawn, write

from edge.admin.people.accounts import find, find_or_none
from edge.formats import encryption, gallery
from edge.store import database, hashing, schema
from edge.store.records import ledger, marks, merging
from edge.store.store import Store

PASSPHRASE = "a sample passphrase\n"


@pytest.fixture
def samples(root):
    return root / "tests/samples"


def test_each_present_format_has_its_sample(samples):
    formats = {"store": schema.FORMAT, "gallery": gallery.FORMAT, "backup": encryption.FORMAT}
    assert {f"{kind}-{n}" for kind, n in formats.items()} <= {p.stem for p in samples.iterdir()}


@pytest.mark.parametrize("format", [1, 2, 3, 4])
def test_each_sample_gets_the_tables_of_a_new_store(samples, state, format):
    state.mkdir()
    shutil.copy(samples / f"store-{format}.db", state / database.FILE_NAME)
    query = """SELECT own.type, own.name, iif(own.type = 'index', own.sql, ''), part.*
        FROM sqlite_master AS own
        LEFT JOIN pragma_table_info(own.name) AS part WHERE own.name NOT LIKE 'sqlite%'"""
    with closing(Store(state)) as sample, closing(Store(state / "new", create=False)) as new:
        assert set(sample.sql.execute(query)) == set(new.sql.execute(query))


@pytest.mark.parametrize(
    "name",
    [
        "store-1.db",
        "store-2.db",
        "store-3.db",
        "store-4.db",
        "gallery-1.zip",
        "backup-1.backup",
        "backup-2.backup",
        "backup-3.backup",
    ],
)
def test_it_opens_whole(name, samples, foveagate, state, tmp_path, typing):
    typing(PASSPHRASE)
    if name.startswith("store"):
        state.mkdir()
        shutil.copy(samples / name, state / database.FILE_NAME)
    else:
        assert foveagate("import" if "gallery" in name else "restore", samples / name).status == 0
    probes = write(tmp_path / "probes", [drawn(ANN, 10), drawn(BOB, 10)])
    assert [r["person"] for r in foveagate("identify", "--json", *probes).records] == ["ann", "Zoë"]
    store = Store(state)
    ann, zoe, guest = (find_or_none(store, each) for each in ["ann", "Zoë", "guest"])
    assert (ann.faces, zoe.faces, bool(store.people.marked(marks.of_name("cy")))) == (
        2,
        2,
        "gallery" not in name,
    )
    if name not in ("store-1.db", "gallery-1.zip"):
        assert (ann.rules.hours.spans, str(ann.consent_day)) == (((8520, 480),), "2026-12-24")
        assert (zoe.rules.suspended, guest.rules.pin_alone) == (True, True)
        assert hashing.matches(guest.pin_hash, "123456")
    if name in ("store-3.db", "store-4.db", "backup-2.backup", "backup-3.backup"):
        assert (ann.cards, ann.member_id, ann.groups[0].name) == (("1234",), "M7", "staff")
        assert [face.origin for face in store.faces.of(ann.person.token)][1:] == [
            "photo",
            "learned",
        ]
        assert (guest.pin_once, store.credentials.is_lost("5678")) == (True, True)
        assert (store.settings.calendar().country, store.doors.all()[0].name) == ("IT", "Back")
        assert ("suspended", "Zoë") in [(row.action, row.name) for row in store.audit.all()]
    is_present_format = name in ("store-4.db", "backup-3.backup")
    assert [admin.name for admin in store.admins.all()] == ["Me"] or not is_present_format
    has_event = is_present_format or name in ("store-2.db", "store-3.db")
    assert len(foveagate("events", "--json").records) == has_event


def test_the_ledger_has_what_its_store_has_but_the_names(samples, state):
    state.mkdir()
    shutil.copy(samples / "store-4.db", state / database.FILE_NAME)
    (state / "ledger").write_bytes((samples / "ledger-4.txt").read_bytes() + b"\n- 0badc0de pers")
    merged = {}
    for subject, fields in ledger.read(state):
        merged[subject] = merging.merge(merged.get(subject, {}), fields)
    with closing(Store(state)) as store:
        stored = {subject: store.records.get(subject) for subject in store.records.digests()}
    for subject in filter(lambda each: each.startswith("person:"), stored):
        stored[subject].pop("name", None)
    assert merged == stored


@pytest.mark.parametrize(("ledger", "backup"), [(3, 2), (4, 3)])
def test_a_ledger_that_knows_no_more_than_the_backup_changes_nobody(
    samples, foveagate, state, tmp_path, typing, ledger, backup
):
    state.mkdir()
    shutil.copy(samples / f"ledger-{ledger}.txt", state / "ledger")
    for folder in state, tmp_path / "new":
        typing(PASSPHRASE)
        assert (
            foveagate("--state", folder, "restore", samples / f"backup-{backup}.backup").status == 0
        )
    assert described(state)["people"] == described(tmp_path / "new")["people"]


def test_the_ledger_of_format_2_outlives_its_store(samples, foveagate, state, tmp_path, typing):
    typing(PASSPHRASE * 2)
    foveagate("--state", tmp_path / "look", "restore", samples / "backup-1.backup")
    with closing(Store(tmp_path / "look")) as look:
        ann, guest, _ = (each.person.token for each in look.people.all())
    state.mkdir()
    (state / "ledger").write_text(f"\n{ann} removed\n{guest} resumed\n{guest} suspended\n12")
    assert foveagate("restore", samples / "backup-1.backup").status == 0
    with closing(Store(state)) as store:
        assert [(each.person.name, each.rules.suspended) for each in store.people.all()] == [
            ("guest", True),
            ("Zoë", True),
        ]
        assert store.people.marked(marks.of_name("ann")) == [ann]


def test_an_upgraded_store_keeps_its_limits_when_a_backup_1_is_restored(
    samples, foveagate, state, typing
):
    typing(PASSPHRASE)
    state.mkdir()
    shutil.copy(samples / "store-2.db", state / database.FILE_NAME)
    foveagate("access", "ann", "--hours", "Sat 22:00-23:00")
    assert foveagate("restore", samples / "backup-1.backup").status == 0
    with closing(Store(state)) as store:
        assert find(store, "ann").rules.hours.text == "Sat 22:00-23:00"


@pytest.fixture
def site(samples, tmp_path, foveagate, typing):
    """This is a site that the version of store format 3 ran, with what that version said of it.

    After `early.backup`, Dropped Dan was added and suspended, and a restore dropped him. Then ann
    lost a card and a face, guest got another PIN, courier used up a one-time PIN, bob withdrew his
    consent, Removed Rita was removed, cy was suspended, a list changed a card and left out Leo,
    a door was expelled, the primary was locked down, and the door Back was ordered to lock down.
    """
    with tarfile.open(samples / "site-3.tar.xz") as archive:
        archive.extractall(folder := tmp_path / "site", filter="data")

    def restore(state, backup):
        typing(PASSPHRASE)
        done = foveagate("--state", folder / state, "restore", folder / backup)
        assert done.status == 0, done.err
        return described(folder / state)

    said = json.loads((folder / "said.json").read_text())
    return SimpleNamespace(folder=folder, said=said, restore=restore)


def lockdowns(folder):
    with closing(Store(folder)) as store:
        return store.doors.mode().lockdown, store.doors.mode("d" * 32).lockdown


def without_logs(description):
    return {key: each for key, each in description.items() if key not in ("audit", "events")}


@pytest.mark.parametrize("door", ["primary", "follower"])
def test_both_versions_say_the_same_of_a_released_store(site, door):
    assert described(site.folder / door) == site.said[door]
    assert lockdowns(site.folder / door) == (True, True)


def test_both_versions_make_the_same_of_a_released_backup(site):
    restored, said = site.restore("new", "late.backup"), site.said["new"]
    assert without_logs(restored) == without_logs(said)
    assert restored["audit"][:-1] == said["audit"][:-1]
    assert lockdowns(site.folder / "new")[0]


@pytest.mark.parametrize("is_damaged", [False, True])
@pytest.mark.parametrize("backup", ["early.backup", "late.backup"])
def test_a_released_backup_gives_back_nothing_that_was_taken(site, backup, is_damaged):
    described(primary := site.folder / "primary")
    if is_damaged:
        (primary / database.FILE_NAME).unlink()
    restored, said = site.restore("primary", backup), site.said["primary"]
    if is_damaged and backup == "early.backup":  # no ledger has a picture
        del said["people"]["ann"]["faces"][-1]
    assert without_logs(restored) == without_logs(said)
    assert lockdowns(primary) == (True, True)


def test_both_versions_mend_a_damaged_store_alike_from_its_old_ledger(site):
    (site.folder / "primary" / database.FILE_NAME).unlink()
    assert without_logs(site.restore("primary", "early.backup")) == without_logs(
        site.said["damaged"]
    )
    assert lockdowns(site.folder / "primary")[0]


@pytest.mark.parametrize("state", ["primary", "new", "damaged"])
def test_what_a_released_door_barred_stays_barred(site, foveagate, tmp_path, state):
    (site.folder / "damaged").mkdir()
    shutil.copy(site.folder / "primary/ledger", site.folder / "damaged")
    before = site.restore(state, "early.backup" if state == "damaged" else "late.backup")["people"]
    (members := tmp_path / "list.csv").write_text("name,card\nRemoved Rita,76543210\nguest,5678\n")
    for name, person, shot in ("ann", ANN, 1), ("bob", BOB, 0):
        write(tmp_path / "photos" / name, [drawn(person, shot)])
    for command in ("import", members), ("enrol", "--from", tmp_path / "photos"):
        foveagate("--state", site.folder / state, *command)
        assert described(site.folder / state)["people"] == before


def test_somebody_whom_a_released_restore_dropped_comes_back_suspended(site):
    dan = site.restore("primary", "with-dan.backup")["people"]["Dropped Dan"]
    assert (dan["suspended"], dan["cards"]) == (True, ["4444"])


@pytest.mark.parametrize("name", ["Dropped Dan", "Lisa Listed"])
def test_an_erasure_reaches_what_the_released_version_left(site, foveagate, name):
    primary = site.folder / "primary"
    assert files_with(primary, name.encode())
    assert foveagate("--state", primary, "remove", name).status == 0
    assert files_with(primary, name.encode(), name.lower().encode()) == set()


def test_a_released_kept_copy_can_be_restored(site):
    [copy] = (site.folder / "primary/kept").glob("before-restore*")
    assert "Dropped Dan" in site.restore("new", copy)["people"]
