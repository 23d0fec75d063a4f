"""Keeps a door in step with a membership system. Run it as often as you like.

    DOOR_TOKEN=fvg_... python3 sync_members.py https://door.local:8443 members.json door.pem

The token needs the scope "people", and door.pem is the door's certificate. To suit your own system,
change `current_members`, `welcome` and `ask`. It needs nothing but Python.
"""

import json
import os
import ssl
import sys
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen


def current_members(export: str) -> dict[str, dict[str, Any]]:
    """Reads a file like [{"id": 7, "name": "Ann", "paid_to": "2027-03-31", "cards": []}]."""
    return {
        str(each["id"]): {
            "name": each["name"],
            "active": True,
            "until": each["paid_to"],
            "cards": each["cards"],
        }
        for each in json.loads(Path(export).read_text("utf-8"))
    }


def welcome(name: str, code: str) -> None:
    print(f"Send {name} this code, to type at the door: {code}")


def ask(question: str, answers: dict[str, str]) -> str | None:
    """A fixed answer would let a leaver in as a newcomer, or lock out whoever changed name."""
    if not sys.stdin.isatty():
        return None
    print(question, *(f"  {answer}: {words}" for answer, words in answers.items()), sep="\n")
    typed = input("Your answer, or nothing to leave it for now: ").strip()
    return typed if typed in answers else None


def key(id: str) -> str:
    """The door takes ids for the same if they differ only in case or in leading zeros."""
    return id.strip().casefold().lstrip("0")


def main(door: str, export: str, certificate: str | None = None) -> int:
    context, refusals = ssl.create_default_context(cafile=certificate), []

    def call(method: str, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {os.environ['DOOR_TOKEN']}"}
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"{door}/api/v1{path}", data, headers, method=method)
        try:
            with urlopen(request, timeout=30, context=context) as answer:
                return json.loads(answer.read() or "null")
        except HTTPError as error:
            problem = json.load(error)
            text, answers = problem["error"], problem.get("answers")
            if answers and (chosen := ask(text, answers)):
                return call(method, f"{path}?answer={chosen}", body)
            remedy = " Run this on a terminal to give one." if answers else ""
            refusals.append(f"{method} {path}: {text}{remedy}")
            if error.code not in (409, 422):  # those concern one member, and the rest can go on
                sys.exit("\n".join(refusals))

    members, at_door, after = current_members(export), {}, 0
    while after is not None:
        page = call("GET", f"/members?limit=1000&after={after}")
        at_door |= {key(each["id"]): each for each in page["people"]}
        after = page["next"]
    current = set(map(key, members))
    leavers = [each for id, each in at_door.items() if each["active"] and id not in current]
    if len(leavers) > max(10, len(members) // 2):
        sys.exit(f"{len(leavers)} members would lapse, so the export may be cut short.")

    for each in leavers:  # first, so that their cards are free for others
        path = f"/members/{quote(each['id'], safe='')}"
        call("PUT", path, {"name": each["name"], "active": False})
    for id, member in members.items():
        path = f"/members/{quote(id, safe='')}"
        if not (done := call("PUT", path, member)):
            continue
        for text in done["changes"] + done["remarks"]:
            print(f"{member['name']}: {text}")
        if done["pin"]:
            print(f"Send {member['name']} the number {done['number']} and the PIN {done['pin']}")
        is_new = done["number"] != at_door.get(key(id), {}).get("number")  # the id may be reused
        if is_new and (invitation := call("POST", f"{path}/invitation", {})):
            welcome(member["name"], invitation["code"])
    print(*refusals, sep="\n", end="\n" * bool(refusals), file=sys.stderr)
    return 1 if refusals else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else __doc__)
