import io
import json
import os
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from people import ANN, BOB, RESIDENTS, STRANGER, drawn, visit, write

from edge.cli.main import main
from edge.models.install import install
from edge.recognition.recogniser import Recogniser
from edge.store.store import Store

collect_ignore = ["system"]  # .ci/system runs these
ROOT = Path(__file__).parents[1]
EXAMPLES = int(os.environ.get("FOVEAGATE_EXAMPLES", 150))

settings.register_profile(
    "seeded",
    max_examples=EXAMPLES,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the face sets in ../shared")
    return folder


@pytest.fixture(scope="session")
def recogniser():
    return Recogniser.embedded()


@pytest.fixture(scope="session")
def networks(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("converted") / "networks"
    install(folder, shared / "models")
    return folder


@pytest.fixture(scope="session")
def verified(networks):
    return Recogniser.with_networks(networks)


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for name, person in RESIDENTS.items():
        write(folder / name, [drawn(person, shot) for shot in range(5)])
    return folder


@pytest.fixture(scope="session")
def _enrolled(tmp_path_factory, photos):
    folder = tmp_path_factory.mktemp("enrolled")
    assert main(["--state", str(folder), "enrol", "--from", str(photos)]) == 0
    return folder


@pytest.fixture
def state(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def store(_enrolled, state):
    """The residents, enrolled in `state`."""
    shutil.copytree(_enrolled, state)
    opened = Store(state)
    yield opened
    opened.close()


@pytest.fixture
def foveagate(state, capsys, typing):
    typing("")

    def run(*arguments):
        capsys.readouterr()
        status = main(["--state", str(state), *map(str, arguments)])
        out, err = capsys.readouterr()
        records = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else []
        return SimpleNamespace(status=status, out=out, err=err, records=records)

    return run


@pytest.fixture
def fakes(monkeypatch, tmp_path):
    """Fake Pi hardware, for child processes too. Gives each (time, chip, pin, level) so far."""
    folder, record = ROOT / "tests/support/fakes", tmp_path / "gpio.txt"
    record.touch()
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(folder), str(ROOT)]))
    monkeypatch.setenv("FAKE_GPIO", str(record))
    yield lambda: [tuple(map(float, line.split())) for line in record.read_text().splitlines()]
    for name in "evdev", "lgpio", "picamera2":
        sys.modules.pop(name, None)


@pytest.fixture(scope="session")
def scenes(tmp_path_factory):
    """What the fake camera can show."""
    folder = tmp_path_factory.mktemp("scenes")
    for name, person in {"ann": ANN, "bob": BOB, "stranger": STRANGER}.items():
        write(folder / name, visit(person, 20))
    write(folder / "nobody", [np.full((480, 640, 3), 110, np.uint8)])
    write(folder / "hung", [])
    return folder


@pytest.fixture
def rig(tmp_path, store, state, scenes, fakes, monkeypatch):
    if sys.platform == "win32":
        pytest.skip("needs POSIX signals and sockets")
    from rig import Rig

    bench = Rig(tmp_path, state, scenes, fakes, monkeypatch)
    yield bench
    bench.close()


@pytest.fixture
def network_camera(tmp_path):
    """Starts one that repeats the given H.264 packets, and gives it with its keys of [camera]."""
    from tools.benchmark.simulated_camera import MEDIAMTX, SimulatedCamera

    if not MEDIAMTX:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs mediamtx")
    (file := tmp_path / "camera-password").write_text("the#camera@secret&more")

    def start(background):
        camera = SimulatedCamera(tmp_path, file.read_text(), background)
        stack.callback(camera.close)
        return camera, {"kind": "rtsp", "url": camera.url, "password_file": file}

    with ExitStack() as stack:
        yield start


@pytest.fixture
def typing(monkeypatch):
    """Puts text on standard input."""
    return lambda text: monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode()))
    )
