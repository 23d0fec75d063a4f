"""Files in each format there has been, made with drawn faces. They are never made again."""

import shutil

import pytest
from people import ANN, BOB, drawn, write

from edge.formats import encryption, gallery
from edge.store import database, hashing, removals
from edge.store.accounts import Accounts
from edge.store.people import Store


@pytest.fixture
def samples(root):
    return root / "tests/samples"


def test_each_present_format_has_its_sample(samples):
    formats = {"store": database.FORMAT, "gallery": gallery.FORMAT, "backup": encryption.FORMAT}
    assert {f"{kind}-{n}" for kind, n in formats.items()} <= {p.stem for p in samples.iterdir()}


@pytest.mark.parametrize("name", ["store-1.db", "store-2.db", "gallery-1.zip", "backup-1.backup"])
def test_it_opens_whole(name, samples, foveagate, state, tmp_path, typing):
    typing("a sample passphrase\n")
    if name.startswith("store"):
        state.mkdir()
        shutil.copy(samples / name, state / database.FILE_NAME)
    else:
        assert foveagate("import" if "gallery" in name else "restore", samples / name).status == 0
    probes = write(tmp_path / "probes", [drawn(ANN, 10), drawn(BOB, 10)])
    assert [r["person"] for r in foveagate("identify", "--json", *probes).records] == ["ann", "Zoë"]
    store = Store(state)
    ann, zoe = map(Accounts(store).named, ["ann", "Zoë"])
    assert (ann.faces, zoe.faces, removals.was_removed(store, "cy")) == (
        2,
        2,
        "gallery" not in name,
    )
    if name in ("store-2.db", "backup-1.backup"):
        guest = Accounts(store).named("guest")
        assert (ann.permission.hours.text, str(ann.consent_day)) == (
            "Sat 22:00-06:00",
            "2026-12-24",
        )
        assert (zoe.permission.suspended, guest.permission.pin_alone) == (True, True)
        assert hashing.matches(guest.pin_hash, "123456")
    assert len(foveagate("events", "--json").records) == (name == "store-2.db")
