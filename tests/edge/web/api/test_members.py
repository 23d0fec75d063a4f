import io
import json
import runpy
import ssl
from datetime import date

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance
from sites import ADMIN

from edge.admin.people import accounts
from edge.config import Config
from edge.store.audit import AuditFilter
from edge.web.server import serving

ZOE = {
    **{"name": "Zoë O'Brien", "active": True, "cards": ["8061234"], "groups": ["Staff"]},
    **{"hours": "Mon-Fri 08:00-18:00", "from": "2099-03-01 09:00", "until": "2099-03-31"},
    "pin_alone": False,
}


def test_a_repeated_call_changes_nothing(call, store):
    made = call("PUT", "/members/7", ZOE)
    assert (made.status_code, made.json | ZOE) == (201, made.json)
    assert {each.actor for each in store.audit.newest(AuditFilter(), 3)} == {"Gym (API)"}
    before = store.revision(), store.audit.last_id()
    for body in ZOE, ZOE | {"cards": ["123:306", "0x7B0132"]}, {"name": ZOE["name"]}:
        again = call("PUT", "/members/007", body)
        assert (again.status_code, again.json["changes"]) == (200, [])
    assert (store.revision(), store.audit.last_id()) == before
    assert call("GET", "/members/7").json.items() >= ZOE.items()


def test_an_absent_key_stays_and_null_lifts_a_limit(call, store, foveagate):
    call("PUT", "/members/7", ZOE)
    call("PUT", "/members/7", {"name": ZOE["name"], "active": False})
    now = call(
        "PUT", "/members/7?answer=same", {"name": "Zoe Smith", "hours": None, "from": None}
    ).json
    changed = {"name": "Zoe Smith", "active": False, "hours": None, "from": None}
    assert now.items() >= (ZOE | changed).items()
    schemas = call("GET", "/openapi.json").json["components"]["schemas"]
    assert "default" not in str([schemas["MemberChange"], schemas["ModesChange"]])
    accounts.suspend(store, ADMIN, accounts.find(store, "id:7").person.token)
    back = call("PUT", "/members/7", {"name": "Zoe Smith", "active": True}).json
    assert (back["active"], back["suspended"], len(back["remarks"])) == (True, True, 1)
    last = foveagate("undo", "--list", "--json").records[-1]
    assert (last["actor"], last["action"]) == ("Gym (API)", "rejoined")


def test_a_system_that_sends_only_last_days_can_renew_after_a_long_gap(call):
    for until in "2001-01-01", "2001-01-01", "2099-01-01":
        assert call("PUT", "/members/7", {"name": "Zoe", "until": until}).json["active"]


def test_a_time_with_an_offset_is_taken_in_the_door_s_zone(call, site):
    site.config = Config.model_validate({"clock": {"zone": "Europe/Berlin"}})
    body = {"name": "Zoe", "from": "2099-01-05T17:00:00Z", "until": "2099-01-07T00:00"}
    made = call("PUT", "/members/7", body).json
    assert (made["from"], made["until"]) == ("2099-01-05 18:00", "2099-01-06 23:59")


@pytest.mark.parametrize(
    ("change", "field", "cause"),
    [
        ({"untill": "2099-01-01"}, "untill", "not permitted"),
        ({"active": "false"}, "active", "boolean"),
        ({"active": None}, "active", "boolean"),
        ({"name": "\u200b"}, "name", "visible"),
        ({"cards": ["1", "lost"]}, "cards.1", "not a card number"),
        ({"hours": ""}, "hours", ""),
        ({"hours": "whenever"}, "hours", "whenever"),
        ({"until": "31/03/2099"}, "until", "pattern"),
        ({"until": "2099-02-30"}, "until", "2099-02-30"),
        ({"from": "2099-04-01", "until": "2099-03-01"}, "until", "before"),
        ({"groups": ["Staf"]}, "groups", "no group called"),
    ],
)
def test_an_error_names_the_field_and_the_cause(call, store, change, field, cause):
    call("PUT", "/groups/Staff", {"hours": "Mon-Fri 08:00-18:00"})
    revision, answer = store.revision(), call("PUT", "/members/7", {"name": "Zoe"} | change)
    [fault] = answer.json["faults"]
    assert (answer.status_code, fault["field"], store.revision()) == (422, field, revision)
    assert cause in fault["cause"]


@pytest.mark.parametrize(
    ("data", "status"),
    [("{", 400), ("[" * 5000, 400), ('{"name": "\\ud800"}', 400), ("[]", 400), (" " * 70_000, 413)],
    ids=range(5),
)
def test_a_body_that_is_no_json_object_is_refused(call, data, status):
    answer = call("PUT", "/members/7", data=data)
    assert (answer.status_code, "body" in answer.json["error"]) == (status, True)


def test_a_newcomer_never_takes_over_a_namesake_unasked(call, store):
    revision, asked = store.revision(), call("PUT", "/members/7", {"name": "Ann"})
    assert (asked.status_code, set(asked.json["answers"])) == (409, {"same", "new"})
    assert store.revision() == revision
    assert not call("PUT", "/members/8?answer=new", {"name": "Bob"}).json["has_face"]
    assert call("PUT", "/members/7?answer=same", {"name": "Ann"}).json["has_face"]
    assert call("PUT", "/members/9", {"name": "Ann"}).json["remarks"] == []  # both have an id
    assert call("DELETE", "/members/7/faces").status_code == 204
    assert not call("GET", "/members/7").json["has_face"]


@pytest.fixture
def peter(call, store):
    """Peter Jones has the id 7, a PIN and a card."""
    call("PUT", "/members/7", {"name": "Peter Jones", "pin_alone": True, "cards": ["1001"]})
    return lambda: accounts.find(store, "Peter Jones")


@pytest.mark.parametrize("more", [{}, {"active": True, "cards": ["1001"]}, {"active": False}])
def test_an_id_with_another_name_changes_nothing_unasked(call, store, peter, more):
    revision, asked = store.revision(), call("PUT", "/members/7", {"name": "Ahmed Khan"} | more)
    assert (asked.status_code, set(asked.json["answers"])) == (409, {"same", "new"})
    assert ("the id of Peter Jones" in asked.json["error"], store.revision()) == (True, revision)


@pytest.mark.parametrize("has_lapsed", [False, True])
@pytest.mark.parametrize("more", [{}, {"cards": ["1001"]}])
def test_a_newcomer_gets_a_used_id_alone_and_its_owner_lapses(call, store, peter, has_lapsed, more):
    call("PUT", "/members/7", {"name": "Peter Jones", "active": not has_lapsed})
    made = call("PUT", "/members/7?answer=new", body := {"name": "Ahmed Khan"} | more)
    assert (made.status_code, made.json["active"], made.json["has_pin"]) == (201, True, False)
    assert made.json["cards"] == more.get("cards", [])
    assert "Peter Jones" in made.json["remarks"][-1]
    assert (peter().member_id, peter().rules.lapsed) == (None, True)
    before = store.revision(), store.audit.last_id()
    for path in "/members/7?answer=new", "/members/7":
        assert call("PUT", path, body).json["changes"] == []
    assert (store.revision(), store.audit.last_id()) == before


def test_an_id_s_owner_lapses_even_if_the_newcomer_is_not_active(call, store, peter):
    put = "PUT", "/members/7?answer=new", {"name": "Ahmed Khan", "active": False}
    assert (call(*put).status_code, peter().rules.lapsed) == (204, True)
    revision = store.revision()
    assert (call(*put).status_code, store.revision()) == (204, revision)


def test_the_same_person_keeps_everything_under_a_new_name(call, store, peter):
    pin_hash, body = peter().pin_hash, {"name": "Peter Smith"}
    assert call("PUT", "/members/7?answer=same", body).json["cards"] == ["1001"]
    assert accounts.find(store, "Peter Smith").pin_hash == pin_hash
    for path in "/members/7?answer=same", "/members/7":
        assert call("PUT", path, body).json["changes"] == []


@pytest.mark.parametrize("remedy", ["undo", "rename"])
def test_a_wrong_answer_of_same_does_not_outlive_its_remedy(call, store, peter, foveagate, remedy):
    call("PUT", "/members/7?answer=same", body := {"name": "Ahmed Khan"})
    what = {"undo": [store.history.changes()[-1]], "rename": ["id:7", "Pete Jones"]}
    assert foveagate(remedy, *what[remedy]).status == 0
    assert call("PUT", "/members/7", body).status_code == 409
    made = call("PUT", "/members/7?answer=new", body).json
    assert (made["has_pin"], made["cards"]) == (False, [])
    assert store.people.with_card("1001").rules.lapsed


def test_a_name_that_the_id_s_owner_once_had_is_asked_about_like_any_other(call, foveagate):
    for name in "Peter Jones", "Ahmed Khan":  # with nothing to inherit, the id passes on unasked
        assert call("PUT", "/members/7", {"name": name}).json["name"] == name
    foveagate("pin", "id:7")
    assert call("PUT", "/members/7", {"name": "Peter Jones", "active": False}).status_code == 409


def test_swapped_ids_can_be_put_right(call, peter):
    ann = call("PUT", "/members/8", {"name": "Ann Lee", "pin_alone": True}).json["number"]
    for id, name, number in (7, "Ann Lee", ann), (8, "Peter Jones", peter().person.number):
        body = {"name": name, "active": True}
        now = call("PUT", f"/members/{id}?answer=number:{number}", body).json
        assert (now["number"], now["active"], now["has_pin"]) == (number, True, True)


def test_the_right_name_after_a_wrong_answer_of_new_finds_its_owner(call, peter):
    call("PUT", "/members/7?answer=new", {"name": "Peter Jnes"})
    body, answer = {"name": "Peter Jones", "active": True}, f"number:{peter().person.number}"
    assert answer in call("PUT", "/members/7", body).json["answers"]
    back = call("PUT", f"/members/7?answer={answer}", body).json
    assert (back["active"], back["has_pin"], back["cards"]) == (True, True, ["1001"])


def test_zero_is_an_id_like_any_other(call):
    assert call("PUT", "/members/0?answer=same", {"name": "Ann"}).json["id"] == "0"
    assert not call("PUT", "/members/00", {"name": "Ann", "active": False}).json["active"]
    assert call("DELETE", "/members/0").status_code == 204
    assert call("PUT", "/members/0", {"name": "Zoe"}).status_code == 409


def test_an_erased_id_comes_back_only_when_that_is_said(call):
    call("PUT", "/members/7", {"name": "Zoe"})
    statuses = [call(each, "/members/7").status_code for each in ("DELETE", "DELETE", "GET")]
    assert statuses == [204, 404, 404]
    for more in {}, {"active": False}, {"until": "2001-01-01"}:
        assert call("PUT", "/members/7", {"name": "Zoe"} | more).status_code == 409
    assert call("PUT", "/members/7?answer=new", {"name": "Zoe"}).status_code == 201


def test_a_newcomer_who_is_not_active_is_not_stored(call):
    assert call("PUT", "/members/7", {"name": "Zoe", "active": False}).status_code == 204
    assert call("GET", "/members/7").status_code == 404


def test_a_card_leaves_only_a_lapsed_holder_and_a_lost_one_stays_lost(call):
    call("PUT", "/members/7", {"name": "Zoe", "cards": ["1001"]})
    call("PUT", "/members/8", {"name": "Max"})
    body = {"name": "Max", "cards": ["1001"]}
    refused = call("PUT", "/members/8", body)
    assert (refused.status_code, refused.json["faults"][0]["field"]) == (409, "cards")
    assert call("PUT", "/members/9?answer=new", body).status_code == 409
    call("PUT", "/members/7", {"name": "Zoe", "active": False})
    call("PUT", "/members/8", body)
    assert call("GET", "/cards/1001").json["id"] == "8"
    assert call("DELETE", "/cards/1001").status_code == 204
    again = call("PUT", "/members/8", body).json
    assert (again["cards"], "revoked" in again["remarks"][0]) == ([], True)


def test_a_pin_is_given_once_and_no_hash_ever(call, store):
    made = call("PUT", "/members/7", body := {"name": "Zoe", "pin_alone": True})
    assert len(made.json["pin"]) == 6 and call("PUT", "/members/7", body).json["pin"] is None
    old = accounts.find(store, "id:7").pin_hash
    assert call("POST", "/members/7/pin").json["pin"]
    assert accounts.find(store, "id:7").pin_hash != old
    assert "argon2" not in made.text + call("GET", "/members").text


def test_guests_groups_and_invitations(call, store):
    assert call("PUT", "/groups/Visitors", {"hours": "Sat 10:00-12:00"}).json["doors"] is None
    body = {"name": "Gus", "until": "2099-01-01", "groups": ["visitors"], "once": True}
    guest = call("POST", "/guests", body).json
    assert list(call("POST", "/guests", body).json["answers"]) == ["new"]
    assert accounts.find(store, "Gus").rules.last_day == date(2099, 1, 1)
    assert [each["groups"] for each in call("GET", "/guests").json["people"]] == [["Visitors"]]
    assert "still has members" in call("DELETE", "/groups/Visitors").json["error"]
    assert call("DELETE", "/guests/1").status_code == 404  # that is a resident
    assert call("DELETE", f"/guests/{guest['number']}").status_code == 204
    assert call("DELETE", "/groups/Visitors").status_code == 204
    assert call("POST", "/guests?answer=new", {"name": "Gus"}).status_code == 201

    call("PUT", "/members/7", {"name": "Zoe"})
    assert call("POST", "/members/7/invitation").json["code"]
    assert [each["id"] for each in call("GET", "/invitations").json["invitations"]] == ["7"]
    call("DELETE", "/members/7/invitation")
    assert call("GET", "/invitations").json == {"invitations": []}


def test_members_come_in_pages(call):
    for id in "cba":
        call("PUT", f"/members/{id}", {"name": f"Member {id}"})
    first = call("GET", "/members?limit=2").json
    last = call("GET", f"/members?limit=2&after={first['next']}").json
    assert ([each["id"] for each in first["people"] + last["people"]], last["next"]) == (
        ["c", "b", "a"],
        None,
    )


def test_modes_change_one_at_a_time(call, asked):
    assert call("PUT", "/modes", {"lockdown": True}).json["lockdown"]
    assert call("PUT", "/modes", {"faces_off": True}).json["lockdown"]
    assert call("PUT", "/hold", {"seconds": 60}).status_code == 204
    assert ("hold", {"by": "Gym (API)", "seconds": 60}) in asked


def test_a_call_that_takes_no_keys_does_nothing_when_it_gets_one(call, asked):
    for line in (
        ("POST", "/unlock", {"door": "Back"}),
        ("POST", "/unlock?door=Back"),
        ("PUT", "/hold?door=Back", {"seconds": 60}),
    ):
        answer = call(*line)
        assert (answer.status_code, answer.json["faults"][0]["field"], asked) == (422, "door", [])
    assert call("POST", "/unlock", {}).status_code == 204


def test_the_example_keeps_the_door_in_step_over_tls(
    root, site, store, token, tmp_path, monkeypatch, capsys
):
    main = runpy.run_path(root / "examples/sync_members.py")["main"]
    monkeypatch.setenv("DOOR_TOKEN", token("people"))
    monkeypatch.setenv("no_proxy", "*")
    zoe = {"id": "2024/17", "name": "Zoe", "paid_to": "2099-03-31", "cards": ["1001"]}
    export, certificate = tmp_path / "members.json", tmp_path / "door.pem"
    with serving(site, 0, local=False) as port:
        certificate.write_text(ssl.get_server_certificate(("127.0.0.1", port)))

        def sync(*members):
            export.write_text(json.dumps(members))
            status = main(f"https://localhost:{port}", export, certificate)
            return status, *capsys.readouterr()

        assert "Send Zoe this code" in sync(zoe)[1]
        assert sync(zoe) == sync(zoe | {"id": "02024/17"}) == (0, "", "")
        status, _, problems = sync(amy := zoe | {"name": "Amy"})
        assert (status, "the id of Zoe" in problems) == (1, True)
        monkeypatch.setattr("sys.stdin", typed := io.StringIO("new\n"))
        typed.isatty = lambda: True
        assert "Send Amy this code" in sync(amy)[1]
        assert (sync(amy), accounts.find(store, "Zoe").rules.lapsed) == ((0, "", ""), True)
        status, _, problems = sync(zoe | {"id": 8, "name": "Max", "cards": ["none"]})
    assert (status, "cards.0" in problems) == (1, True)
    assert accounts.find(store, "id:2024/17").rules.lapsed


def test_schemathesis_finds_no_server_error(app, call, token):
    call("PUT", "/members/1042", ZOE)
    headers = {"Authorization": f"Bearer {token('people', 'door')}"}
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", app)
    schema.validate()
    checks = [not_a_server_error, response_schema_conformance]
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) > 25
    for operation in operations:
        for mode in schemathesis.GenerationMode:
            if mode.is_negative and not (operation.body or operation.query):
                continue

            @settings(max_examples=max(1, settings().max_examples // 50), phases=[Phase.generate])
            @given(operation.as_strategy(generation_mode=mode))
            def check(case):
                case.call_and_validate(headers=headers, checks=checks)

            check()
