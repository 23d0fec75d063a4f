import pytest
from backups import SECRET

from edge.formats import encryption


@pytest.fixture(autouse=True)
def _quick_keys(monkeypatch):
    derive = encryption.hash_secret_raw
    monkeypatch.setattr(
        encryption,
        "hash_secret_raw",
        lambda secret, salt, _, __, *rest: derive(secret, salt, 1, 8, *rest),
    )


@pytest.fixture
def back_up(foveagate, typing, tmp_path):
    def run(name, *options):
        typing(f"{SECRET}\n")
        assert foveagate(*options, "backup", tmp_path / name).status == 0
        return tmp_path / name

    return run


@pytest.fixture
def backup(foveagate, store, tmp_path, back_up):
    (tmp_path / "door.toml").write_text("[lock]\npin = 22\n")
    foveagate("access", "ann", "--hours", "Sat 22:00-06:00", "--consent", "today")
    foveagate("add", "guest", "--until", "2031-01-01")
    return back_up("b", "--config", tmp_path / "door.toml")


@pytest.fixture
def restore(foveagate, typing):
    def run(file, *options, secret=f"\ufeff{SECRET}\r\n", flags=()):
        typing(secret)
        return foveagate(*options, "restore", *flags, file)

    return run


@pytest.fixture
def card(tmp_path):
    """The options for a new SD card."""
    return "--state", tmp_path / "card"


@pytest.fixture
def undo(foveagate):
    """Undoes the latest change, or an earlier one by its place in the list."""

    def run(place=-1, *options):
        change = foveagate(*options, "undo", "--list", "--json").records[place]["id"]
        return foveagate(*options, "undo", change)

    return run


@pytest.fixture
def import_list(foveagate, tmp_path):
    def run(text, *flags):
        (tmp_path / "list.csv").write_text(text)
        return foveagate("import", tmp_path / "list.csv", *flags)

    return run
