"""Files in each format there has been, made with drawn faces. They are never made again."""

import shutil
from contextlib import closing

import pytest
from people import ANN, BOB, drawn, write

from edge.formats import encryption, gallery
from edge.store import database, hashing, ledger, schema
from edge.store.store import Store

PASSPHRASE = "a sample passphrase\n"


@pytest.fixture
def samples(root):
    return root / "tests/samples"


def test_each_present_format_has_its_sample(samples):
    formats = {"store": schema.FORMAT, "gallery": gallery.FORMAT, "backup": encryption.FORMAT}
    assert {f"{kind}-{n}" for kind, n in formats.items()} <= {p.stem for p in samples.iterdir()}


def test_the_present_format_has_the_tables_of_its_sample(samples, state):
    state.mkdir()
    shutil.copy(samples / "store-3.db", state / database.FILE_NAME)
    query = "SELECT sql FROM sqlite_master WHERE sql NOT NULL"
    with closing(Store(state)) as sample, closing(Store(state / "new", create=False)) as new:
        assert set(sample.sql.execute(query)) == set(new.sql.execute(query))


@pytest.mark.parametrize(
    "name",
    [
        "store-1.db",
        "store-2.db",
        "store-3.db",
        "gallery-1.zip",
        "backup-1.backup",
        "backup-2.backup",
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
    ann, zoe, guest = map(store.people.named, ["ann", "Zoë", "guest"])
    assert (ann.faces, zoe.faces, store.tombstones.has_person("cy")) == (
        2,
        2,
        "gallery" not in name,
    )
    if name not in ("store-1.db", "gallery-1.zip"):
        assert (ann.rules.hours.spans, str(ann.consent_day)) == (((8520, 480),), "2026-12-24")
        assert (zoe.rules.suspended, guest.rules.pin_alone) == (True, True)
        assert hashing.matches(guest.pin_hash, "123456")
    if name in ("store-3.db", "backup-2.backup"):
        assert (ann.cards, ann.member_id, ann.groups[0].name) == (("1234",), "M7", "staff")
        assert [face.origin for face in store.faces.of(ann.person.token)][1:] == [
            "photo",
            "learned",
        ]
        assert (guest.pin_once, store.tombstones.has_card("5678")) == (True, True)
        assert (store.settings.calendar().country, store.doors.all()[0].name) == ("IT", "Back")
        assert ("suspended", "Zoë") in [(row.action, row.name) for row in store.audit.all()]
    assert len(foveagate("events", "--json").records) == (name in ("store-2.db", "store-3.db"))


def test_the_ledger_has_what_its_store_has(samples, state):
    state.mkdir()
    shutil.copy(samples / "store-3.db", state / database.FILE_NAME)
    (state / "ledger").write_bytes((samples / "ledger-3.txt").read_bytes() + b'\n["torn", "per')
    with closing(Store(state)) as store:
        assert [row[:3] for row in ledger.read(state)] == [
            row[:3] for row in store.revocations.all()
        ]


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
        assert store.tombstones.has_person("ann")


def test_an_upgraded_store_keeps_its_limits_when_a_backup_1_is_restored(
    samples, foveagate, state, typing
):
    typing(PASSPHRASE)
    state.mkdir()
    shutil.copy(samples / "store-2.db", state / database.FILE_NAME)
    foveagate("access", "ann", "--hours", "Sat 22:00-23:00")
    assert foveagate("restore", samples / "backup-1.backup").status == 0
    with closing(Store(state)) as store:
        assert store.people.named("ann").rules.hours.text == "Sat 22:00-23:00"
