import http.server
import os
import shutil
import subprocess
import sys
import threading

import pytest
from people import ANN, drawn, visit, write

from edge.admin.people import accounts
from edge.models.catalogue import SOURCES
from edge.models.installed import SUMS, checksums, listing, networks_folder, recipe
from edge.recognition.recogniser import Recogniser
from edge.store.templates import Templates

LAST = "liveness-wide.onnx"


def template_of_ann(store, recogniser):
    return Templates(store, recogniser.fingerprint).template(
        accounts.find(store, "ann").person.token
    )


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
    assert len(template_of_ann(store, verified)) <= 32 * 1024
    assert foveagate("audit", "--json").records[-1]["action"] == "models_installed"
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
    shutil.copytree(networks, networks_folder(state))
    put, cy = Templates.put, accounts.find(store, "cy").person.token

    def put_until_cy(self, token, *template):
        if token == cy:
            raise KeyboardInterrupt
        put(self, token, *template)

    monkeypatch.setattr(Templates, "put", put_until_cy)
    assert foveagate("models", "install", "--from", state).status == 130
    assert (store.setup(), bool(template_of_ann(store, recogniser))) == ("embedded", True)
    monkeypatch.undo()
    assert "1 person rebuilt" in foveagate("models", "install", "--from", state).out
    assert (store.setup(), template_of_ann(store, recogniser)) == ("networks", None)


def test_an_earlier_versions_networks_are_left_for_it_and_never_used(
    foveagate, store, state, shared, photos
):
    (old := state / "networks").mkdir()
    (old / SUMS).write_text("the earlier version's")
    store.switch("networks", "its fingerprint")
    identify = "identify", "--json", photos / "ann/000.jpg"
    done = foveagate(*identify)
    assert done.status == 1
    assert "another version" in done.err and "foveagate models install" in done.err
    assert "3 people rebuilt" in foveagate("models", "install", "--from", shared / "models").out
    assert foveagate(*identify).records[0]["candidates"][0]["person"] == "ann"
    assert [(f.name, f.read_text()) for f in old.iterdir()] == [(SUMS, "the earlier version's")]


def test_another_conversion_has_another_folder(state, monkeypatch):
    folder = networks_folder(state)
    assert recipe() in folder.name
    monkeypatch.setattr("edge.models.installed.CONVERSION", 0)
    assert recipe.__wrapped__() not in folder.name


def test_a_swapped_verifier_changes_the_fingerprint(networks, verified, tmp_path):
    swapped = shutil.copytree(networks, tmp_path / "networks")
    shutil.copyfile(swapped / "liveness-near.onnx", swapped / "verifier.onnx")
    (swapped / SUMS).write_bytes(listing(checksums(swapped)))
    assert Recogniser.with_networks(swapped).fingerprint != verified.fingerprint


def test_damaged_networks_open_nothing_until_installed_again(
    foveagate, store, state, shared, photos
):
    install = "models", "install", "--from", shared / "models"
    foveagate(*install)
    with (networks_folder(state) / "verifier.onnx").open("r+b") as file:
        file.seek(5_000_000)
        file.write(bytes(4096))
    done = foveagate("replay", "--policy", "cmqe", photos / "ann")
    assert (done.status, done.out, "models install" in done.err) == (1, "", True)
    assert foveagate(*install).status == 0
    assert foveagate("replay", "--policy", "cmqe", photos / "ann").status == 0


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("strace") or os.environ.get("CI")), reason="needs strace")
def test_the_service_opens_no_internet_socket(foveagate, store, state, shared, fakes, tmp_path):
    foveagate("models", "install", "--from", shared / "models")
    write(tmp_path / "frames", visit(ANN))
    (config := tmp_path / "door.toml").write_text(
        '[door]\npolicy = "cmqe"\n[lock]\nkind = "gpio"\n'
        f'[camera]\nkind = "recording"\npath = "{tmp_path}/frames"'
    )
    # System calls, so that the libraries' own code is seen too; the files show that tracing works.
    strace = ["strace", "-f", "-e", "trace=%network,openat", "-o", tmp_path / "calls"]
    run = [sys.executable, "-m", "edge", "--state", state, "--config", config, "run"]
    subprocess.run([*strace, *run], check=True, timeout=120)
    calls = (tmp_path / "calls").read_text()
    assert "verifier.onnx" in calls and "005.jpg" in calls
    assert "AF_INET" not in calls
