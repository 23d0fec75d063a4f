import grp
import http.client
import logging
import os
import pwd
import socket
import ssl
from contextlib import closing

import pytest

from edge.web import callers
from edge.web.server import serving

NOBODY = pwd.getpwnam("nobody")
JSON = {"Content-Type": "application/json"}
as_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can act as another user")


def status(port, user, address, body=None):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.connect()
        os.fchown(connection.sock.fileno(), user, -1)
        connection.request("POST" if body else "GET", address, body, JSON)
        return connection.getresponse().status


@as_root
def test_another_user_gets_the_console_and_nothing_of_the_screen(site, asked):
    with serving(site, 0, local=True) as port:
        for address in "/", "/screen/view", "/screen/preview.jpg":
            assert status(port, NOBODY.pw_uid, address) == 403
        for name, body in {"key": '"1"', "bell": "null", "shown": '[1, "en"]'}.items():
            assert status(port, NOBODY.pw_uid, f"/screen/{name}", body) == 403
        assert not asked
        assert status(port, NOBODY.pw_uid, "/admin/login") == 200
        assert status(port, 0, "/") == 200


@as_root
@pytest.mark.parametrize(
    ("group", "expected"),
    [
        (("foveagate-screen", "x", NOBODY.pw_gid, []), 200),
        (("foveagate-screen", "x", 7, ["nobody"]), 200),
        (("sudo", "x", 7, ["nobody"]), 200),
        (("sudo", "x", 7, ["ann"]), 403),
    ],
)
def test_the_screen_is_for_its_group_and_for_administrators(site, monkeypatch, group, expected):
    monkeypatch.setattr(grp, "getgrnam", {group[0]: grp.struct_group(group)}.__getitem__)
    with serving(site, 0, local=True) as port:
        assert status(port, NOBODY.pw_uid, "/") == expected


def test_a_caller_who_has_hung_up_does_not_pass_for_root():
    with socket.create_server(("127.0.0.1", 0)) as server:
        caller = socket.create_connection(server.getsockname())
        with caller, server.accept()[0] as connection:
            assert callers._user_behind(connection) == os.getuid()
            caller.close()
            assert callers._user_behind(connection) is None


def test_a_phone_that_doubts_the_certificate_is_not_logged(site, caplog, capfd):
    caplog.set_level(logging.INFO)
    with serving(site, 0, local=False) as port:
        caplog.clear()
        with pytest.raises(ssl.SSLCertVerificationError):
            http.client.HTTPSConnection("localhost", port).connect()
        # The server takes one handshake after another, so it has then dealt with the first.
        ssl.get_server_certificate(("localhost", port))
    assert (caplog.text, capfd.readouterr().err) == ("", "")
