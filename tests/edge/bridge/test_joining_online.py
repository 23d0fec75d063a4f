"""Somebody joins online and walks in with no staff there, on the real processes of two doors."""

import json
from contextlib import closing

import httpx
import pytest
from invited import SETTINGS, come_to_door, enrol_at_door, install_networks, two_days
from receivers import Receiver
from rig import free_port, wait_for

pytestmark = pytest.mark.slow


class MembershipSystem:
    """It knows the door only from its OpenAPI document."""

    def __init__(self, port, token):
        headers = {"Authorization": f"Bearer {token}"}
        origin = f"http://127.0.0.1:{port}"
        self._client = httpx.Client(base_url=origin, headers=headers, timeout=40, trust_env=False)
        document = self._client.get("/api/v1/openapi.json").json()
        self._operations = {
            operation["operationId"]: (method, document["servers"][0]["url"] + path)
            for path, methods in document["paths"].items()
            for method, operation in methods.items()
        }

    def call(self, operation, body=None, **parts):
        method, path = self._operations[operation]
        return self._client.request(method, path.format(**parts), json=body)

    def close(self):
        self._client.close()


@pytest.fixture
def doors(make_real_door, join_up, shared, networks):
    doors = []
    for name, mqtt in ("Front", "broker = true"), ("Back", ""):
        more = f"{mqtt}\n{SETTINGS}[web]\nport = {(port := free_port())}"
        doors.append(door := make_real_door(name, more, policy=None, seconds=0.2))
        door.port = port
        install_networks(door.state, shared, networks)
        door.restart("run")
    doors[0].restart("web")
    join_up(*doors)
    wait_for(lambda: all(door.faults() is not None for door in doors))
    wait_for(lambda: "The screen is at" in doors[0].log())
    return doors


def test_a_member_joins_enrols_gets_in_and_lapses_at_two_doors(doors, shared, stack):
    (front, back), (first_day, later_day) = doors, two_days(shared)
    receiver = stack.enter_context(closing(Receiver()))
    token = json.loads(front.command("token", "Gym", "--scope", "people", "--json"))["token"]
    secret = json.loads(front.command("webhook", "Gym", receiver.url, "--json"))["secret"]
    gym = stack.enter_context(closing(MembershipSystem(front.port, token)))

    def heard(type):
        found = (each["data"] for each in receiver.messages(secret) if each["type"] == type)
        return [(each["door"], each["reason"]) for each in found if each["member_id"] == "1042"]

    def at_back():
        return next(iter(back.store.people.with_member_id("1042")), None)

    assert gym.call("put_member", {"name": "Eve Adams"}, id=1042).status_code == 201
    code = gym.call("invite_member", {}, id=1042).json()["code"]
    wait_for(lambda: at_back() and back.store.people.values(at_back().person.token).invitation)
    enrol_at_door(back, code, first_day)
    assert wait_for(lambda: heard("enrolment")) == [("Back", "enrolled")]
    assert gym.call("get_member", id=1042).json()["has_face"]
    assert come_to_door(front, later_day) == "welcome"
    assert wait_for(lambda: heard("entry"))[0][0] == "Front"

    gym.call("put_member", {"name": "Eve Adams", "active": False}, id=1042).raise_for_status()
    wait_for(lambda: at_back().rules.lapsed and front.cue() == "idle")
    # A door ignores frames that it has seen before, so each is shown the other clip.
    assert come_to_door(back, later_day) == come_to_door(front, first_day) == "no_entry"
    wait_for(lambda: {*heard("refusal")} >= {("Front", "lapsed"), ("Back", "lapsed")})
    assert (len(front.kernel.pulses), back.kernel.pulses) == (1, [])
    assert b"Eve" not in b"".join(body for body, _ in receiver.accepted)
