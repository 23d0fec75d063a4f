import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from people import drawn, write

from tools.papers.__main__ import main
from tools.papers.singularities import kohonen


@pytest.fixture
def papers(tmp_path, capsys):
    def run(faces, *only):
        options = [word for name in only for word in ("--only", name)]
        status = main(["--faces", str(faces), "--out", str(tmp_path / "out"), "--json", *options])
        out, err = capsys.readouterr()
        lines = [json.loads(line) for line in out.splitlines()]
        return (
            status,
            {(x["experiment"], x["method"]): (x["correct"], x["total"]) for x in lines},
            err,
        )

    return run


@pytest.mark.slow
def test_any_folder_of_people_gives_every_table_and_figure(papers, four, tmp_path, monkeypatch):
    monkeypatch.setattr(kohonen, "STEPS_A_UNIT", 10)
    folder = shutil.copytree(four, tmp_path / "people")
    table = "face_id,face_eth\np1,one\np2,other\np3,other\n"
    (tmp_path / "people.csv").write_text(table)
    status, rows, _ = papers(folder)
    assert status == 0
    assert sum(experiment == "table1" for experiment, _ in rows) == 9
    for method in "sift votes", "rfd votes", "cmqe":
        assert rows["table1", method] == (8, 8)
    assert rows["figure6", "SOM 5x5, D4x4"] == rows["table2", "cmqe"] == (8, 8)
    assert rows["figure7", "cmqe, inverted"] == rows["training", "paper, sequential"] == (4, 4)
    assert rows["figure7", "eigenfaces, inverted"][0] < 3
    assert rows["foa", "foa"] == rows["foa", "features found, other"] == (4, 4)
    assert rows["foa", "features found, printed skin"] < rows["foa", "features found"]
    figures = {file.name for file in (tmp_path / "out").iterdir()}
    assert figures == {"figure6.png", "figure7.png", "foa.png", "foa-drawn.png"}


@pytest.mark.slow
def test_spawned_workers_print_json_lines_alone(root, four, tmp_path):
    for person in "p1", "p2":
        shutil.copytree(four / person, tmp_path / "yale" / person)
    command = (
        "-m",
        "tools.papers",
        "--faces",
        tmp_path,
        "--only",
        "yale",
        "--out",
        tmp_path,
        "--json",
    )
    done = subprocess.run([sys.executable, *command], cwd=root, capture_output=True, check=True)
    first, *others = map(json.loads, done.stdout.splitlines())
    assert first == {"experiment": "yale", "method": "cmqe", "correct": 4, "total": 4}
    assert len(others) == 8


def test_a_bad_file_is_reported_and_a_faceless_photo_is_a_miss(papers, four, tmp_path):
    folder = shutil.copytree(four, tmp_path / "people")
    (folder / "p1/notes.txt").write_text("no photo")
    write(folder / "p2/blank", [np.zeros((60, 50, 3), np.uint8)])
    write(folder / "alone", [drawn(0, 0)])
    status, rows, err = papers(folder, "foa")
    assert status == 1
    assert "notes.txt: not an image" in err
    assert "alone: left out" in err
    assert rows["foa", "features found"] == (8, 9)


@pytest.mark.parametrize(
    ("folders", "only", "complaint"),
    [
        ([], [], "No such file"),
        (["other/deep"], [], "holds neither"),
        (["ann"], [], "needs two people"),
        (["ann", "bob"], ["orl"], "orl does not run on it"),
        (["orl/ann"], ["foa"], "london: missing"),
    ],
)
def test_a_wrong_folder_gets_one_line(papers, four, tmp_path, folders, only, complaint):
    for folder in folders:
        shutil.copytree(four / "p1", tmp_path / "faces" / folder)
    status, rows, err = papers(tmp_path / "faces", *only)
    assert (status, rows, err.count("\n")) == (1, {}, 1)
    assert complaint in err
