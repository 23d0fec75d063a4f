import numpy as np
import pytest
from people import ANN, BOB, STRANGER, drawn, visit, write, write_video


def test_identify_answers_every_file_in_order(foveagate, store, tmp_path):
    pictures = [drawn(BOB, 10), drawn(STRANGER, 10), np.zeros((90, 90, 3), np.uint8)]
    files = [*write(tmp_path / "p", pictures), tmp_path / "missing.jpg"]
    done = foveagate("identify", "--json", *files)
    assert done.status == 1
    assert [(r["file"], r["person"], r["reason"], bool(r["box"])) for r in done.records] == [
        (str(files[0]), "bob", "recognised", True),
        (str(files[1]), None, "unknown", True),
        (str(files[2]), None, "no_face", False),
        (str(files[3]), None, "unreadable", False),
    ]
    assert [record["with_pin"] for record in done.records] == [["bob"], [], [], []]
    best, *others = done.records[0]["candidates"]
    assert best["person"] == "bob"
    assert best["score"] > others[0]["score"] >= others[1]["score"]
    assert foveagate("identify", *files[:3]).status == 0


def test_replay_answers_every_visit_afresh_and_leaves_the_store(foveagate, store, state, tmp_path):
    write(tmp_path / "stranger", visit(STRANGER, 4))
    video = write_video(tmp_path / "ann.mp4", visit(ANN))
    (tmp_path / "notes.mp4").write_text("hello")
    store.close()
    before = (state / "foveagate.db").read_bytes()
    visits = [video, tmp_path / "notes.mp4", tmp_path / "stranger", video]
    done = foveagate("replay", "--json", "--policy", "cmqe", *visits)
    assert [record.pop("visit") for record in done.records] == list(map(str, visits))
    granted = {"granted": True, "person": "ann", "reason": "recognised", "frames": 3}
    assert done.records == [
        granted,
        {"granted": False, "person": None, "reason": "unreadable", "frames": 0},
        {"granted": False, "person": None, "reason": "unknown", "frames": 4},
        granted,
    ]
    assert (done.status, (state / "foveagate.db").read_bytes()) == (1, before)


@pytest.mark.parametrize("command", [["run"], ["replay", "--policy", "face", "v"]])
def test_a_policy_whose_needs_are_unmet_never_steps_down(foveagate, store, command):
    done = foveagate(*command)
    assert (done.status, done.out) == (2, "")
    assert ("models install" if "face" in command else "needs a keypad") in done.err
