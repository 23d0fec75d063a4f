import http.client
import io
import re
import ssl
import tempfile
import time
from contextlib import closing
from unittest.mock import Mock

import pytest
from browsing import PASSWORD

from edge.admin import undo
from edge.admin.actors import full_admin
from edge.admin.backup import saving
from edge.admin.integrations import webhooks
from edge.admin.system import logins
from edge.store.admins import Role
from edge.store.events import Event
from edge.store.store import Store
from edge.web.app import create_app
from edge.web.server import serving

OPEN = {"/admin/login", "/admin/setup", "/admin/recover", "/static/1"}
SCREEN = {"/", *(f"/screen/{each}" for each in ("view", "preview.jpg", "key", "bell", "shown"))}


def routes(app):
    """Every method of every route."""
    for rule in app.url_map.iter_rules():
        for method in rule.methods:
            yield method, re.sub("<.*?>", "1", rule.rule)


@pytest.mark.parametrize("local", [True, False])
def test_every_admin_route_refuses_a_caller_who_has_not_logged_in(site, store, asked, local):
    app, revision = create_app(site, local=local), store.revision()
    client = app.test_client()
    token = re.search('csrf_token" value="(.*?)"', client.get("/admin/login").text)[1]
    guarded = [r for r in routes(app) if r[1] not in OPEN | (SCREEN if local else set())]
    assert len(guarded) > 50
    for method, address in guarded:
        answer = client.open(address, method=method, data={"csrf_token": token})
        expected = (303, "/admin/login") if method in ("GET", "HEAD") else (401, None)
        assert (answer.status_code, answer.location) == expected, (method, address)
    assert (store.revision(), asked) == (revision, [])


FOR_OPERATORS = {
    *(("POST", each) for each in ["/unlock", "/why", "/password", "/doors/unlock"]),
    *(("GET", each) for each in ["", "/", "/camera.jpg", "/doors", "/events", "/report", "/more"]),
    *(("GET", each) for each in ["/why", "/why.png", "/password", "/people", "/people/1"]),
    *(("GET", each) for each in ["/people/1/portrait.jpg", "/people/1/faces/1.jpg"]),
}
# This form is filled in well enough for every route, so that only the role can be at fault.
FORM = {
    **dict.fromkeys(["password", "passphrase", "again"], "a long enough secret"),
    **dict.fromkeys(["first", "last", "first_day", "last_day"], "2099-03-01"),
    **dict.fromkeys(["hours", "region", "shown", "copy", "ticket", "stick"], ""),
    **{"name": "Zoe", "source": "pin", "role": "admin", "card": "1234", "group": "Staff"},
    **{"lockdown": "begin", "minutes": "15", "country": "none"},
}


def test_an_operator_may_only_look_and_unlock(app, manager, visitor, store, asked, page_of):
    password = "the porter's password"
    logins.add(store, full_admin("a test"), "porter", password, Role.OPERATOR)
    manager.post("/groups", name="Staff", hours="")
    visitor.log_in(password, "porter")
    revision, form, allowed = store.revision(), FORM | {"csrf_token": visitor.token()}, set()
    for method, address in routes(app):
        if method in ("GET", "POST") and address not in {*OPEN, *SCREEN, "/admin/logout"}:
            real = address.replace("/people/1", page_of("ann"))
            answer = visitor.client.open(f"{real}?name=Back", method=method, data=form)
            if answer.status_code != 403 or "An operator may only look" not in answer.text:
                allowed.add((method, address.removeprefix("/admin")))
    assert allowed == FOR_OPERATORS
    assert {verb for verb, _ in asked} == {"health", "unlock"}
    assert (store.revision(), ("unlock", {"by": "porter"}) in asked) == (revision, True)
    assert visitor.get(f"/admin{page_of('ann')}").text.count("<form") == 1  # to log out


def test_a_console_left_logged_in_gives_nobody_a_way_in_of_their_own(manager, store, tmp_path):
    me, mine = full_admin("a test"), {"password": "my own password", "again": "my own password"}
    logins.add(store, me, "porter", PASSWORD, Role.OPERATOR)
    with closing(Store(tmp_path / "mine")) as other:
        logins.add(other, me, "eve", PASSWORD)
        ticket = upload(manager, other)
    revision = store.revision()
    for address, form in {
        "/admins": {"name": "eve", "role": "admin", **mine},
        "/tokens": {"name": "eve", "scope": "door"},
        "/webhooks": {"name": "eve", "url": "http://127.0.0.1:1/", "type": "entry"},
        "/backup/download": {"passphrase": mine["password"], **mine},
        "/backup/passphrase": {"passphrase": mine["password"], **mine},
    }.items():
        assert "password is wrong" in manager.post(address, **form).json["error"]
        store.throttles.clear_logins()
    for address, form in {
        "/admins/role": {"name": "porter", "role": "admin"},
        "/admins/code": {"name": "porter"},
        "/restore": {"ticket": ticket},
    }.items():
        asked = manager.post(address, **form).json
        assert asked["next"].startswith("/admin/confirm")
    assert store.revision() == revision
    assert "eve will log in to the console" in manager.get(asked["next"]).text
    manager.confirm(asked)
    assert store.admins.named("eve")


def ticket_of(manager, address):
    return re.search('name="ticket" value="(.*?)"', manager.get(f"/admin{address}").text)[1]


def upload(manager, other):
    file = io.BytesIO(b"".join(saving.download(other.folder, full_admin("a test"), None, PASSWORD)))
    manager.post("/restore/upload", backup=(file, "mine"), passphrase=PASSWORD)
    return ticket_of(manager, "/restore")


@pytest.mark.parametrize("is_known", [False, True])
def test_a_restore_that_sends_events_elsewhere_needs_the_password(
    manager, store, tmp_path, is_known
):
    if is_known:
        webhooks.add(store, full_admin("a test"), "Gym", "http://127.0.0.1:1/gym")
    id, url = next(iter(store.webhooks.all()), "0" * 32), "http://127.0.0.1:1/eve"
    with closing(Store(tmp_path / "mine")) as other:
        store.sql.backup(other.sql)
        with other.transaction():
            other.webhooks.add(id, name="Gym", url=url)
        ticket = upload(manager, other)
    asked = manager.post("/restore", ticket=ticket).json
    assert url not in [each.url for each in store.webhooks.all().values()]
    assert f"will send events to {url}" in manager.get(asked["next"]).text
    manager.confirm(asked)
    assert store.webhooks.all()[id].url == url


def test_an_undo_that_brings_back_a_full_admin_needs_the_password(manager, store, tmp_path):
    me = full_admin("a test")
    for name in "porter", "leaver":
        logins.add(store, me, name, PASSWORD)
    with closing(Store(tmp_path / "mine")) as other:
        store.sql.backup(other.sql)
        logins.set_role(other, me, "porter", Role.OPERATOR)
        logins.remove(other, me, "leaver")
        manager.confirm(manager.post("/restore", ticket=upload(manager, other)).json)
    address = f"/undo/{undo.changes(store, me)[-1].change}"
    asked = manager.post(address, ticket=ticket_of(manager, address)).json
    assert re.findall(r"(\w+) will log in", manager.get(asked["next"]).text) == ["porter"]
    assert "password is wrong" in manager.confirm(asked, "a wrong password")["error"]
    assert store.admins.named("porter").role == Role.OPERATOR
    manager.confirm(asked)
    assert (store.admins.named("porter").role, store.admins.named("leaver")) == (Role.ADMIN, None)


def test_every_change_needs_its_token(app, manager, visitor, store, asked):
    revision = store.revision()
    for method, address in routes(app):
        for token in ["", visitor.token()] if method == "POST" else []:
            status = manager.client.post(address, data={"csrf_token": token}).status_code
            assert status == (415 if address in SCREEN else 403), address
    assert (store.revision(), asked) == (revision, [])


@pytest.mark.parametrize(
    ("host", "local", "status"),
    [
        ("127.0.0.1:8080", True, 200),
        ("elsewhere.example", True, 400),
        ("localhost.elsewhere.example", True, 400),
        ("192.0.2.7", True, 400),
        ("192.0.2.7:8443", False, 200),
        ("elsewhere.example", False, 400),
    ],
)
def test_the_host_is_checked(site, host, local, status):
    answer = create_app(site, local=local).test_client().get("/admin/login", headers={"Host": host})
    assert answer.status_code == status
    assert "default-src 'none'; script-src 'self';" in answer.headers["Content-Security-Policy"]


def test_wrong_passwords_are_slowed_even_after_a_restart(site, visitor):
    statuses = [visitor.log_in("a wrong password").status_code for _ in range(4)]
    assert statuses == [403, 403, 403, 429]
    assert type(visitor)(create_app(site, local=True)).log_in().status_code == 429


def test_a_code_sets_one_password_and_there_is_no_other_way(visitor, store):
    def set_up(code):
        return visitor.post("/setup", code=code, name="eve", password="p" * 10, again="p" * 10)

    assert set_up("").status_code == 403
    code = logins.new_code(store, full_admin("a test"))
    assert set_up("AAAA-AAAA-AAAA").status_code == 403
    assert [admin.name for admin in store.admins.all()] == ["manager"]
    assert set_up(f" {code.lower()} ").json == {"next": "/admin"}
    assert set_up(code).status_code == 403


def test_a_code_takes_over_an_account_only_if_it_was_made_for_it(manager, visitor, store):
    def set_up(code, name):
        return visitor.post("/setup", code=code, name=name, password="p" * 10, again="p" * 10).json

    logins.add(store, full_admin("a test"), "porter", "the porter's password", Role.OPERATOR)
    assert (
        "of that name already"
        in set_up(logins.new_code(store, full_admin("a test")), "Manager")["error"]
    )
    page = manager.get(
        manager.confirm(manager.post("/admins/code", name="porter").json)["next"]
    ).text
    code = re.search(r"the code ([-\w]+)", page)[1]
    assert "for porter alone" in set_up(code, "manager")["error"]
    assert set_up(code, "porter") == {"next": "/admin"}
    assert store.admins.named("porter").role == Role.OPERATOR


def test_a_code_restores_only_a_lost_store_and_opens_nothing_else(visitor, store, state):
    code = logins.new_code(store, full_admin("a test"))
    assert "not damaged" in visitor.post("/recover", code=code).json["error"]
    store.close()
    (state / "foveagate.db").unlink()
    assert visitor.post("/recover", code="AAAA-AAAA-AAAA").status_code == 403
    assert visitor.post("/restore/upload").status_code == 401
    assert visitor.post("/recover", code=code).json == {"next": "/admin/backup"}
    assert "choose a file" in visitor.post("/restore/upload").json["error"]
    assert [visitor.post(each).status_code for each in ("/unlock", "/admins")] == [401, 401]
    assert not (state / "foveagate.db").exists()


@pytest.mark.parametrize("end", ["logout", "password", "removal", "role", "idling", "age"])
def test_a_login_ends(manager, store, monkeypatch, end):
    cookie, now = manager.client.get_cookie("foveagate", path="/admin"), [time.monotonic()]
    assert (cookie.http_only, cookie.same_site) == (True, "Strict")
    monkeypatch.setattr("edge.web.gate.time.monotonic", lambda: now[0])
    if end == "logout":
        manager.post("/logout")
        manager.client.set_cookie("foveagate", cookie.value, path="/admin")
    elif end == "password":
        logins.set_password(store, full_admin("a test"), "manager", "another password")
    elif end == "removal":
        store.admins.remove("manager")
    elif end == "role":
        store.admins.set("manager", store.admins.named("manager").hash, Role.OPERATOR)
    for _ in range({"idling": 2, "age": 37}.get(end, 0)):
        now[0] += 20 * 60  # a page that refreshes itself is not the admin at work
        manager.get("/admin", headers={"X-Script": "1"} if end == "idling" else {})
        manager.get("/admin/camera.jpg")
    assert manager.get("/admin/people").status_code == 303


def test_the_network_gets_tls_and_no_screen(site, state):
    with serving(site, 0, local=False) as port:
        context = ssl.create_default_context(cafile=state / "tls.pem")
        connection = http.client.HTTPSConnection("localhost", port, context=context)
        for address in SCREEN:
            connection.request("GET", address)
            with connection.getresponse() as answer:
                assert (answer.status in (303, 404), bool(answer.read())) == (True, True)
        connection.request("GET", "/admin/login")
        assert "Secure" in connection.getresponse().headers["Set-Cookie"]
    assert (state / "tls.pem").stat().st_mode & 0o077 == 0


def test_a_large_request_is_refused_unread(site):
    with serving(site, 0, local=True) as port:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=5)
        connection.request("POST", "/admin/people/new", headers={"Content-Length": str(10**10)})
        answer = connection.getresponse()
        assert (answer.status, b"100 MB" in answer.read()) == (413, True)


def test_a_backup_is_limited_by_the_disk_and_never_kept_in_memory(manager, store, monkeypatch):
    def announcing(size):
        headers = {"Content-Type": "multipart/form-data; boundary=b"}
        return manager.client.post(
            "/admin/restore/upload", headers=headers, environ_overrides={"CONTENT_LENGTH": size}
        )

    monkeypatch.setattr("shutil.disk_usage", lambda _: Mock(free=6_000_000_000))
    assert 'data-most-bytes="3000000000"' in manager.get("/admin/backup").text
    assert announcing("3000000000").status_code != 413
    assert "twice its size free" in announcing("3000000001").text
    store.events.add([Event(n, True, "bell", detail="x" * 1000) for n in range(1000)], 1000)
    monkeypatch.setattr(tempfile, "TemporaryFile", made := Mock(wraps=tempfile.TemporaryFile))
    backup = b"".join(saving.download(store.folder, full_admin("a test"), None, PASSWORD))
    form = {"backup": (io.BytesIO(backup), "mine"), "passphrase": PASSWORD}
    assert manager.post("/restore/upload", **form).json == {"next": "/admin/restore"}
    restored = manager.post("/restore", ticket=ticket_of(manager, "/restore"))
    assert restored.json == {"next": "/admin/backup"}
    made.assert_called_once_with(dir=store.folder)
