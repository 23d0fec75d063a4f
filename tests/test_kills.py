"""Each command that changes the store is killed at random moments."""

import io
import multiprocessing
import os
import random
import shutil
import signal
import sys
import threading
import time
from contextlib import closing

import pytest
from people import RESIDENTS

from edge.admin.people.accounts import find
from edge.cli.main import main
from edge.models.installed import networks_folder
from edge.store.records.subjects import PersonValues
from edge.store.store import Store
from edge.training.setups import outdated
from tools import build_gallery

KILLS = 28  # for each of seven commands
SECRET = b"a long passphrase\n"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks, to save 200 start-ups")


def run(arguments, step=None, delay=None):
    """Dies at that call into SQLite or the system, or `delay` seconds after the first of them."""
    steps = 0

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def count(frame, event, function):
        nonlocal steps
        file = frame.f_code.co_filename
        if event == "c_return" and ("/edge/store/" in file or "/edge/admin/backup/" in file):
            steps += 1
            if steps == step:
                die()
            if steps == 1 and delay is not None:
                threading.Timer(delay, die).start()

    sys.stdin = io.TextIOWrapper(io.BytesIO(SECRET))
    sys.setprofile(count)
    try:
        return main(arguments), steps
    finally:
        sys.setprofile(None)


@pytest.fixture
def contents(recogniser, request):
    def read(state):
        with closing(Store(state)) as store:
            store.require_whole()
            assert store.sql.execute("PRAGMA foreign_key_check").fetchall() == []
            embedded = store.setup() == recogniser.setup
            assert not outdated(
                store, recogniser if embedded else request.getfixturevalue("verified")
            )
            return {
                each.person.name: (
                    (each.rules, each.cards, each.member_id),
                    [face.crop for face in store.faces.of(each.person.token)],
                )
                for each in store.people.all()
            }

    return read


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["enrol", "remove", "import", "list", "undo", "rebuild", "restore"]
)
def test_each_change_is_whole_or_absent(
    command, foveagate, store, state, photos, tmp_path, request, contents
):
    gallery, backup, trial = tmp_path / "gallery", tmp_path / "backup", tmp_path / "trial"
    assert build_gallery.main([str(photos), str(gallery)]) == 0
    assert run(["--state", str(state), "backup", str(backup)])[0] == 0
    assert foveagate("remove", "cy").status == 0  # acknowledged, and in both files
    if command in ("enrol", "import", "restore"):
        store.records.replace(PersonValues.subject(find(store, "bob").person.token), {})
    members = tmp_path / "members.csv"
    members.write_text("name,id,card,hours\nann,M1,1001,08:00-12:00\nbob,M2,1002,09:00-17:00\n")
    if command == "undo":
        assert foveagate("import", members).status == 0
    if command == "rebuild":
        shutil.copytree(request.getfixturevalue("networks"), networks_folder(state))
        store.sql.execute("DELETE FROM faces WHERE id % 5 > 1")  # to save time
    store_changes = store.history.changes()
    store.close()
    words = {
        "enrol": ["enrol", "bob", photos / "bob"],
        "remove": ["remove", "bob"],
        "import": ["import", gallery],
        "list": ["import", members],
        "undo": ["undo", max(store_changes, default=0)],
        "rebuild": ["models", "install"],
        "restore": ["restore", backup],
    }[command]
    arguments = list(map(str, ["--state", trial, *words]))
    shutil.copytree(state, trial)
    start = time.monotonic()
    _, steps = run(arguments)
    seconds, before, after = time.monotonic() - start, contents(state), contents(trial)
    assert (before != after) == (command != "rebuild")
    assert after.keys() == RESIDENTS.keys() - {"cy", "bob" if command == "remove" else ""}

    chance, kills = random.Random(command), 0
    while kills < KILLS:
        shutil.rmtree(trial)
        shutil.copytree(state, trial)
        moment = (
            (chance.randint(1, steps), None) if kills % 2 else (None, chance.uniform(0, seconds))
        )
        child = multiprocessing.get_context("fork").Process(target=dying, args=(arguments, *moment))
        child.start()
        child.join()
        kills += child.exitcode == -signal.SIGKILL
        seconds *= 1 if child.exitcode else 0.8
        assert child.exitcode in (0, -signal.SIGKILL)
        assert contents(trial) in ([before, after] if child.exitcode else [after])
    run(arguments)
    assert contents(trial) == after


def dying(*arguments):
    run(*arguments)
    os._exit(0)
