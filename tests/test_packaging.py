import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from edge.cli.main import main
from edge.parameters import SHIPPED
from firmware_config.layout import UNITS
from firmware_config.system import CONFIG

WATCH_IMPORT = """
import os, sys

class Watch:
    def find_spec(self, name, path, target=None):
        if name == "onnxruntime":
            print(os.environ["ORT_DISABLE_TELEMETRY"])
            sys.exit()

sys.meta_path.insert(0, Watch())
"""


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_the_wheel_runs_outside_the_checkout(root, tmp_path):
    litter = shutil.ignore_patterns(".*", "build", "*.egg-info")
    source = shutil.copytree(root, tmp_path / "source", ignore=litter)
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {
            "edge",
            "foveagate",
        }
        wheel.extractall(tmp_path / "site")
    demo = "import edge.cli.main as cli; print(cli.__file__); cli.main(['demo'])"
    output = run(sys.executable, "-c", demo, cwd=tmp_path / "site")
    assert output.startswith(str(tmp_path / "site"))
    assert output.count("unlocked for") == 3


def test_the_shipped_arrays_are_under_2_mb():
    assert sum(file.stat().st_size for file in SHIPPED.glob("*.*")) < 2_000_000


@pytest.mark.parametrize("module", ["edge.inference", "tools.build_gallery", "tools.train"])
def test_telemetry_is_off_before_onnxruntime_is_imported(root, module):
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    script = f"{WATCH_IMPORT}\nimport {module}"
    assert run(sys.executable, "-c", script, cwd=root, env=environment) == "1\n"


@pytest.mark.skipif(
    not (shutil.which("systemd-analyze") or os.environ.get("CI")), reason="needs systemd-analyze"
)
@pytest.mark.parametrize("name", UNITS.values())
def test_systemd_accepts_the_unit(root, tmp_path, name):
    for each in (root / "systemd").iterdir():  # a socket needs its service
        runnable = re.sub(r"/\S+/bin/(foveagate|python3)", sys.executable, each.read_text())
        (tmp_path / each.name).write_text(runnable)
    text = (unit := tmp_path / name).read_text()
    assert run("systemd-analyze", "verify", "--recursive-errors=no", unit) == ""
    if unit.suffix == ".service" and "Type=oneshot" not in text:
        assert "OK" in run("systemd-analyze", "security", "--offline=true", "--threshold=25", unit)


def test_the_units_run_commands_that_exist(root):
    text = "".join(unit.read_text() for unit in sorted((root / "systemd").iterdir()))
    commands = re.findall(r"^Exec\w+=\S+/bin/foveagate (.*)", text, re.M)
    assert all(f"--config {CONFIG} " in command for command in commands)
    assert [main([*command.split(), "--help"]) for command in commands] == [0] * 5


def test_the_door_depends_on_no_other_unit(root):
    text = (root / "systemd/foveagate.service").read_text()
    assert re.findall(r"^(?:After|BindsTo|PartOf|Requi\w+|Wants)=(.*)", text, re.M) == [
        "time-set.target"
    ]
