import os
import re

import cv2
import numpy as np
import pytest

from edge.admin.actors import full_admin
from edge.admin.system import logins
from edge.cli.main import main
from edge.web.certificate import fingerprint

PASSWORD = "a long password"
HALVES = {"█": (255, 255), "▀": (255, 0), "▄": (0, 255), " ": (0, 0)}


@pytest.fixture
def welcome(store, tmp_path, capsys):
    (config := tmp_path / "door.toml").write_text("web.lan = true")

    def run(*options):
        assert (
            main(["--state", str(store.folder), "--config", str(config), "welcome", *options]) == 0
        )
        return capsys.readouterr().out

    return run


def code_in(shown):
    return re.search(r"code is (\w{4}-\w{4}-\w{4})", shown)[1]


def set_up(store, code, name="eve"):
    return logins.set_up(store, code, name, PASSWORD, "192.0.2.1", False)


def test_the_qr_code_opens_the_set_up_page_with_the_code(welcome, store):
    shown = welcome()
    assert fingerprint(store.folder / "tls.pem") in shown
    rows = re.findall(r"40m(.*)\x1b", shown)
    picture = np.uint8([[HALVES[each][half] for each in row] for row in rows for half in (0, 1)])
    scanned = cv2.QRCodeDetector().detectAndDecode(picture.repeat(6, 0).repeat(6, 1))[0]
    page = re.search(r"https://\S+:8443/admin/setup", shown)[0]
    assert scanned == f"{page}#code={code_in(shown)}"


def test_the_latest_code_works_once_whatever_the_clock_does(welcome, store):
    replaced, code = code_in(welcome()), code_in(welcome())
    os.utime(store.folder / "setup-code-first", (0, 0))
    with pytest.raises(logins.RefusedError):
        set_up(store, replaced)
    assert set_up(store, code, "ann").name == "ann"
    assert (welcome("--quiet"), "code" in welcome()) == ("", False)
    with pytest.raises(logins.RefusedError):
        set_up(store, code)


def test_the_code_ends_when_an_admin_comes_in_any_other_way(welcome, store):
    code = code_in(welcome())
    assert not logins.code_matches(store.folder, code)  # it never restores over a lost store
    with store.transaction():
        store.admins.set("ann", "a hash from a backup", logins.Role.ADMIN)
    with pytest.raises(logins.RefusedError):
        set_up(store, code)
    logins.remove(store, full_admin("root"), "ann", last=True)
    with pytest.raises(logins.RefusedError):
        set_up(store, code)
