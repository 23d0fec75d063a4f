import re
from contextlib import closing
from datetime import date, datetime
from functools import partial
from types import SimpleNamespace

import pytest
from browsing import PASSWORD
from sites import ADMIN, copy_of, restore

from edge.admin import undo
from edge.admin.integrations import tokens
from edge.bridge.protocol import is_shared
from edge.store.records.subjects import Scope
from edge.store.replication import MEMBERSHIP
from edge.store.store import Store

FOR_ANYBODY = {"get_health", "get_modes", "list_doors"}
FOR_DOOR = {"put_modes", "unlock", "hold", "release", "unlock_door", "put_lockdown"}
FOR_READ = {"list_members", "get_member", "get_cardholder", "list_guests", "list_groups"}
FOR_READ |= {"list_events"}


@pytest.fixture
def operations(call_with):
    paths = call_with("", "GET", "/openapi.json").json["paths"]
    return {
        operation["operationId"]: (method.upper(), re.sub("{.*?}", "1", path))
        for path in paths
        for method, operation in paths[path].items()
    }


def test_each_scope_allows_its_own_calls_and_only_door_unlocks(operations, call_with, token, asked):
    def allowed(secret, refusal):
        statuses = {name: call_with(secret, *it).status_code for name, it in operations.items()}
        return {name for name in statuses if statuses[name] != refusal}

    assert len(operations) > 25
    assert allowed("", 401) == allowed("fvg_" + "0" * 64, 401) == set()
    assert allowed(token("read"), 403) == FOR_READ | FOR_ANYBODY
    assert allowed(token("people"), 403) == operations.keys() - FOR_DOOR
    assert {verb for verb, _ in asked} == {"health"}
    assert allowed(token("door"), 403) == FOR_DOOR | FOR_ANYBODY
    assert ("unlock", {"by": "door (API)"}) in asked


def test_a_login_is_no_token_and_a_token_no_login(manager, visitor, token):
    assert manager.get("/api/v1/members").status_code == 401
    headers = {"Authorization": f"Bearer {token('people')}"}
    assert visitor.get("/admin/people", headers=headers).status_code == 303


def test_the_console_shows_a_token_once_and_only_its_hash_is_stored(manager, call_with, state):
    make = partial(manager.post, "/tokens", own_password=PASSWORD)
    assert "scope" in make(name="Gym").json["error"]
    make(name="Gym", scope=["read", "door"], until="")
    [secret] = re.findall("fvg_[0-9a-f]+", manager.get("/admin/integrations").text)
    assert "with the scopes door and read" in (page := manager.get("/admin/integrations").text)
    assert secret not in page
    assert not any(secret[4:].encode() in f.read_bytes() for f in state.iterdir() if f.is_file())
    assert "of that name" in make(name="gym", scope="read").json["error"]
    assert call_with(secret, "GET", "/members").status_code == 200
    manager.post("/tokens/revoke", name="Gym")
    assert call_with(secret, "GET", "/members").status_code == 401


def test_a_token_works_to_the_end_of_its_last_day_by_a_trusted_clock(store):
    secret = tokens.make(store, ADMIN, "Gym", [Scope.READ], date(2027, 1, 1), date(2027, 3, 1))
    assert tokens.actor_of(store, secret, [Scope.READ], datetime(2027, 3, 1, 23, 59))
    for now, cause in (datetime(2027, 3, 2), "expired"), (None, "clock is not set"):
        with pytest.raises(tokens.BadTokenError, match=cause):
            tokens.actor_of(store, secret, [Scope.READ], now)


def test_nothing_takes_a_revocation_back(
    store, state, foveagate, token, call_with, receiver, tmp_path
):
    secret = token("read", name="Gym")
    foveagate("webhook", "Gym", receiver.url)
    copy = copy_of(SimpleNamespace(store=store), tmp_path / "copy")
    assert (restore(copy, state).notes, len(store.tokens.all())) == ([], 1)
    [note] = restore(copy, tmp_path / "new").notes
    assert note.endswith("that you still need: Gym.")
    with closing(Store(tmp_path / "new")) as new:
        with pytest.raises(tokens.BadTokenError):
            tokens.actor_of(new, secret, [Scope.READ], None)
        assert new.webhooks.all() == store.webhooks.all() != {}
    own = [each for each in store.records.digests() if each.startswith(("token", "webhook"))]
    assert len(own) == 2 and not any(map(is_shared, own))

    changes = undo.changes(store, ADMIN)
    assert foveagate("token", "gym", "--revoke").status == 0
    assert foveagate("webhook", "gym", "--remove").status == 0
    assert undo.changes(store, ADMIN) == changes
    restore(copy, state)
    assert call_with(secret, "GET", "/members").status_code == 401
    assert foveagate("token", "--json").records == foveagate("webhook", "--json").records == []


@pytest.mark.parametrize(
    "line",
    [
        "token Gym",
        "token --scope read",
        "token Gym --scope all",
        "token Gym --scope read --revoke",
        "token Gym --scope read --until 2020-01-01",
        "token Gym --revoke",
        "webhook Gym",
        "webhook --test",
        "webhook Gym --test",
        "webhook Gym --remove --names",
    ],
)
def test_a_slip_at_the_command_line_makes_nothing(foveagate, store, line):
    revision, outcome = store.revision(), foveagate(*line.split())
    assert (bool(outcome.status), outcome.out, store.revision()) == (True, "", revision)


def test_a_flood_is_told_when_to_come_back(monkeypatch, call, call_with, token):
    monkeypatch.setattr("edge.web.api.app.BURST", 3)
    monkeypatch.setattr("edge.web.api.app.CALLS_A_SECOND", 0.01)
    answers = [call("GET", "/groups") for _ in range(4)]
    assert [each.status_code for each in answers] == [200, 200, 200, 429]
    assert 0 < int(answers[-1].headers["Retry-After"]) <= 100
    assert call_with(token("read"), "GET", "/groups").status_code == 200


def test_at_a_follower_a_change_names_the_primary(store, call):
    store.replication.set(MEMBERSHIP, {"primary": "Front", "name": "Back"})
    for method, path in ("PUT", "/members/7"), ("DELETE", "/members/7"), ("POST", "/guests"):
        answer = call(method, path, {"name": "Zoe"})
        assert (answer.status_code, '"Front"' in answer.json["error"]) == (409, True)
    assert call("POST", "/unlock").status_code == 204
