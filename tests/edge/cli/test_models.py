import http.server
import os
import shutil
import subprocess
import sys
import threading

import pytest
from people import ANN, drawn, visit, write

from edge.models.catalogue import SOURCES
from edge.store.people import Store

LAST = "liveness-wide.onnx"


@pytest.fixture
def makers(shared, monkeypatch):
    """The makers' sites, on loopback. Set `fault` to spoil the last file."""

    class Handler(http.server.BaseHTTPRequestHandler):
        fault = None

        def do_GET(self):
            data = (shared / "models" / self.path[1:]).read_bytes()
            fault = self.fault if self.path[1:] == SOURCES[LAST].file else None
            self.send_response(404 if fault == "404" else 200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(
                {"cut off": data[:1000], "SHA-256": data[::-1], "404": b""}.get(fault, data)
            )

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name, source in SOURCES.items():
            address = f"http://127.0.0.1:{server.server_port}/"
            monkeypatch.setitem(SOURCES, name, source._replace(address=address))
        yield Handler
        server.shutdown()


def test_a_download_switches_the_store_and_rebuilds_its_people(
    foveagate, store, makers, verified, tmp_path
):
    done = foveagate("models", "install")
    assert (done.status, "3 people rebuilt" in done.out, store.setup()) == (0, True, "networks")
    assert len(store.template(1, verified.fingerprint)) == verified.template_size <= 32 * 1024
    (photo,) = write(tmp_path / "p", [drawn(ANN, 10)])
    assert foveagate("identify", "--json", photo).records[0]["candidates"][0]["person"] == "ann"


@pytest.mark.parametrize("fault", ["404", "cut off", "SHA-256"])
def test_a_failed_download_installs_nothing(foveagate, store, state, makers, fault):
    makers.fault = fault
    done = foveagate("models", "install")
    assert (done.status, fault in done.err, "--from DIR" in done.err) == (1, True, True)
    assert (store.setup(), list(state.glob("networks*"))) == ("embedded", [])


def test_a_folder_that_lacks_a_file_says_where_to_get_it(foveagate, tmp_path):
    done = foveagate("models", "install", "--from", tmp_path)
    assert (done.status, "yunet_2023mar.onnx: No such file" in done.err) == (1, True)
    assert "https://" in done.err


def test_a_rebuild_that_is_cut_off_leaves_the_old_set_up_and_resumes(
    foveagate, store, state, networks, recogniser, monkeypatch
):
    shutil.copytree(networks, state / "networks")
    add = Store.add_template

    def add_until_cy(self, name, *template):
        if name == "cy":
            raise KeyboardInterrupt
        add(self, name, *template)

    monkeypatch.setattr(Store, "add_template", add_until_cy)
    assert foveagate("models", "install", "--from", state).status == 130
    assert (store.setup(), bool(store.template(1, recogniser.fingerprint))) == ("embedded", True)
    monkeypatch.undo()
    assert "1 person rebuilt" in foveagate("models", "install", "--from", state).out
    assert (store.setup(), store.template(1, recogniser.fingerprint)) == ("networks", None)


def test_networks_from_another_version_are_converted_again(
    foveagate, state, networks, shared, monkeypatch
):
    shutil.copytree(networks, state / "networks")
    monkeypatch.setattr("edge.models.install.CONVERSION", 0)
    assert foveagate("models", "install", "--from", state).status == 1
    assert foveagate("models", "install", "--from", shared / "models").status == 0
    assert foveagate("models", "install", "--from", state).status == 0


def test_damaged_networks_open_nothing_until_installed_again(
    foveagate, store, state, shared, photos
):
    install = "models", "install", "--from", shared / "models"
    foveagate(*install)
    with (state / "networks/verifier.onnx").open("r+b") as file:
        file.seek(5_000_000)
        file.write(bytes(4096))
    done = foveagate("replay", "--policy", "cmqe", photos / "ann")
    assert (done.status, done.out, "models install" in done.err) == (1, "", True)
    assert foveagate(*install).status == 0
    assert foveagate("replay", "--policy", "face", photos / "ann").status == 0


@pytest.mark.skipif(not (shutil.which("strace") or os.environ.get("CI")), reason="needs strace")
def test_the_service_opens_no_internet_socket(foveagate, store, state, shared, fakes, tmp_path):
    foveagate("models", "install", "--from", shared / "models")
    write(tmp_path / "frames", visit(ANN))
    (config := tmp_path / "door.toml").write_text(
        '[door]\npolicy = "face"\n[lock]\nkind = "gpio"\n'
        f'[camera]\nkind = "recording"\npath = "{tmp_path}/frames"'
    )
    # System calls, so that the libraries' own code is seen too; the files show that tracing works.
    strace = ["strace", "-f", "-e", "trace=%network,openat", "-o", tmp_path / "calls"]
    run = [sys.executable, "-m", "edge", "--state", state, "--config", config, "run"]
    subprocess.run([*strace, *run], check=True, timeout=120)
    calls = (tmp_path / "calls").read_text()
    assert "verifier.onnx" in calls and "005.jpg" in calls
    assert "AF_INET" not in calls
