"""A door that the released version set up goes on working with this one."""

import io
import itertools
import os
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing

import pytest
from people import write

from edge.vision.photos import files_under, read_photo

pytestmark = pytest.mark.slow

RELEASE = "34d346e"


@pytest.fixture
def released(root, state, tmp_path):
    """Runs a command of the released program, whose code is taken from git."""
    taken = subprocess.run(["git", "archive", RELEASE, "edge"], cwd=root, capture_output=True)
    if taken.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the history in git")
    with tarfile.open(fileobj=io.BytesIO(taken.stdout)) as archive:
        archive.extractall(folder := tmp_path / "released")
    command, env = [sys.executable, "-m", "edge", "--state", state], {"PYTHONPATH": str(folder)}
    return lambda *words: subprocess.run(
        [*command, *words], cwd=folder, env=os.environ | env, check=True
    )


def test_a_resident_whom_the_release_enrolled_is_let_in(
    shared, released, foveagate, state, fakes, tmp_path
):
    clips = shared / "faces/nuaa/live"
    released("models", "install", "--from", shared / "models")
    released("enrol", "resident", *files_under(clips / "0003/day1-1")[:5])
    released("enrol", "barred", *files_under(clips / "0001/day2-1")[:5])
    released("suspend", "barred")
    with closing(sqlite3.connect(state / "foveagate.db")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (3,)

    visits = "0002/day1-1", "0001/day2-2", "0003/day1-2"
    write(
        tmp_path / "camera", [read_photo(f) for clip in visits for f in files_under(clips / clip)]
    )
    (config := tmp_path / "door.toml").write_text(
        '[door]\npolicy = "face"\nunlock_seconds = 2\n[lock]\nkind = "gpio"\n'
        f'[camera]\nkind = "recording"\npath = "{tmp_path}/camera"'
    )
    command = [sys.executable, "-m", "edge", "--state", state, "--config", config, "run"]
    subprocess.run(command, check=True, timeout=120)
    events = [(each["reason"], each["person"]) for each in foveagate("events", "--json").records]
    assert ("suspended", "barred") in events
    assert [person for reason, person in events if reason == "recognised"] == ["resident"]
    assert [level for level, _ in itertools.groupby(row[3] for row in fakes())] == [0, 1, 0]
