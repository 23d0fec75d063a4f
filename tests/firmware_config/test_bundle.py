from pathlib import Path

import pytest

from edge.models.catalogue import SOURCES
from firmware_config import bundle
from firmware_config.__main__ import main


@pytest.fixture
def pip(monkeypatch):
    """Writes its arguments where pip would write wheels."""

    def call(*command):
        option = "--dest" if "download" in command else "--wheel-dir"
        folder = Path(command[command.index(option) + 1])
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "foveagate.whl").write_text(" ".join(map(str, command)))

    monkeypatch.setattr(bundle, "call", call)


@pytest.mark.usefixtures("pip")
def test_a_bundle_installs_a_door(pi, shared, tmp_path):
    folder = tmp_path / "stick"
    assert main(["bundle", str(folder), "--networks-from", str(shared / "models")]) == 0
    assert {file.name for file in (folder / "networks").iterdir()} == {
        network.file for network in SOURCES.values()
    }
    for debian, python, numpy in ("bookworm", "3.11", "1.24.2"), ("trixie", "3.13", "2.2.4"):
        asked = set((folder / "wheels" / debian / "foveagate.whl").read_text().split())
        assert {f"--python-version={python}", f"numpy=={numpy}"} <= asked
    pi.do("install", folder=folder)
    assert "--no-index" in pi.log


def test_a_wrong_network_leaves_no_bundle(tmp_path, capsys):
    for network in SOURCES.values():
        (tmp_path / network.file).write_text("<html>")
    assert main(["bundle", str(tmp_path / "stick"), "--networks-from", str(tmp_path)]) == 1
    assert "SHA-256" in capsys.readouterr().err
    assert not (tmp_path / "stick").exists()


def test_a_folder_that_exists_is_left_alone(tmp_path, capsys):
    assert main(["bundle", str(tmp_path)]) == 1
    assert "name a new folder" in capsys.readouterr().err
    assert tmp_path.exists()
