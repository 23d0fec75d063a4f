"""Times the console's pages, and the commands behind them, with a million events in the log."""

import io
import itertools
import re
import subprocess
import time
from collections import defaultdict
from pathlib import Path

from werkzeug.test import TestResponse

from edge.access.reasons import Reason
from edge.admin.actors import full_admin
from edge.admin.system import logins
from edge.config import read_config
from edge.errors import FoveagateError
from edge.hardware.sockets import asker
from edge.store.events import Event
from edge.web.app import create_app
from edge.web.site import Site
from tools.benchmark.bench import Bench, Door
from tools.benchmark.commands import REPEATS, foveagate
from tools.benchmark.timings import show, timed

EVENTS = 1_000_000
SECRET = "a long passphrase"
_CONFIG = '[keypad]\nusb = true\n[clock]\nsource = "system"'
_PAGES = [
    "", "/more", "/people", "/people?page=999", "/people?search=zz", "/people?search={name}",
    "/people/new", "/people/{token}", "/people/{token}/portrait.jpg",
    "/events", "/events?until=2020-01-01", "/events?result=unlocked&person={name}",
    "/events?person=admin", "/events?hours=03:00-03:01", "/audit", "/audit?admin=admin",
    "/admins", "/backup", "/groups", "/doors", "/members.csv", "/report", "/report.csv",
]  # fmt: skip

Times = dict[str, list[float]]


class _Console:
    """This is an admin who is logged in at one door. Each request is timed."""

    def __init__(self, door: Door, config: Path, times: Times) -> None:
        self._door, self._times, folder = door, times, door.store.folder
        self.blanks: dict[str, object] = {}  # what fills each {blank} in an address
        logins.set_password(door.store, full_admin("benchmark"), "admin", SECRET)
        sockets = asker(folder, "screen"), asker(folder, "admin")
        app = create_app(Site(read_config(config), config, folder, *sockets), local=True)
        app.config["WTF_CSRF_ENABLED"] = False
        self._client = app.test_client()
        self._client.post("/admin/login", data={"name": "admin", "password": SECRET})

    def get(self, page: str) -> TestResponse:
        return self._ask("GET", page, None)

    def post(self, page: str, **form: object) -> TestResponse:
        return self._ask("POST", page, form)

    def ticket(self, preview: str) -> str:
        return str(re.findall('name="ticket" value="(.*?)"', self.get(preview).text)[0])

    def _ask(self, method: str, page: str, form: object) -> TestResponse:
        address = f"/admin{page}".format_map(self.blanks)
        with timed(self._times[f"{method} /admin{page}, {self._door}"], time.perf_counter):
            answer = self._client.open(address, method=method, data=form)
            answer.get_data()
        answer.close()
        if answer.status_code >= 400 or answer.location == "/admin/login":
            raise FoveagateError(f"{method} {address} failed with status {answer.status_code}")
        return answer


def time_pages(bench: Bench) -> None:
    """Times the pages in the last set-up alone, since they hardly depend on it."""
    times: Times = defaultdict(list)
    _, _, photos, _ = bench.outsiders[0]
    (config := bench.work / "pages.toml").write_text(_CONFIG)
    for door in bench.doors[-len(bench.sizes) :]:
        _fill_log(door)
        person, console = door.store.people.search("", 1)[0].person, _Console(door, config, times)
        console.post("/holidays", country="GB", region="")
        for _ in range(REPEATS):
            console.blanks = person._asdict()
            for page in _PAGES:
                console.get(page)
            console.post("/people/{token}/export")
            _add_change_and_erase(console, door, photos)
        console.get("/events.csv")
        _import_and_restore(console, door)
        for command in _commands(person.name, photos[0], bench.work):
            label = " ".join(word for word in command if word.islower() and "/" not in word)
            line = foveagate("--state", door.store.folder, "--config", config, *command)
            with timed(times[f"{label.replace(person.name, 'NAME')}, {door}"], time.perf_counter):
                subprocess.run(line, input=SECRET.encode(), stdout=subprocess.DEVNULL, check=True)
    for label in sorted(times, key=lambda label: label.split(",")[0]):
        show(label, times[label])


def _add_change_and_erase(console: _Console, door: Door, photos: list[Path]) -> None:
    def files() -> list[tuple[io.BytesIO, str]]:
        return [(io.BytesIO(photo.read_bytes()), photo.name) for photo in photos]

    console.post("/why", source="photos", photo=files()[0])
    console.post("/groups", name="Staff", hours="Mon-Fri 08:00-18:00")
    form = {"consented": "on", "same_person": "on", "groups": "Staff"}
    console.post("/people/new", name="new", source="photos", photos=files(), **form)
    token = door.store.people.named("new")[0].person.token
    console.blanks = {"token": token, "face": door.store.faces.of(token)[0].id}
    console.post("/people/{token}/cards", card="4711")
    console.post("/people/{token}/name", name="renamed")
    console.post("/people/{token}/faces/{face}/remove")
    for change in "pin", "suspend", "resume", "erase":
        console.post(f"/people/{{token}}/{change}")
    console.post("/groups/remove", group="Staff")


def _import_and_restore(console: _Console, door: Door) -> None:
    """The undo takes away the member whom the list adds."""
    form = dict.fromkeys(["passphrase", "again", "own_password"], SECRET)
    backup = console.post("/backup/download", **form).data
    members = console.get("/members.csv").data + b"A new member\r\n"
    console.post("/members", list=(io.BytesIO(members), "members.csv"))
    console.post("/members/import", ticket=console.ticket("/members/preview"))
    console.blanks["change"] = door.store.history.changes()[-1]
    console.post("/undo/{change}", ticket=console.ticket("/undo/{change}"))
    console.post("/restore/upload", backup=(io.BytesIO(backup), "backup"), passphrase=SECRET)
    console.post("/restore", ticket=console.ticket("/restore"))


def _commands(name: str, photo: Path, work: Path) -> list[list[str]]:
    return [
        ["access", name],
        ["pin", name],
        ["faces", name],
        ["groups"],
        ["people", "--csv"],
        ["events", "--limit", "20"],
        ["events", "--person", name],
        ["events", "--csv"],
        ["events", "--json"],
        ["audit"],
        ["report"],
        ["explain", str(photo), "-o", f"{work}/why.png"],
        ["doctor", "--offline"],
        ["backup", f"{work}/backup"],
        ["restore", f"{work}/backup"],
    ]


def _fill_log(door: Door) -> None:
    log, start = door.store.events, time.time() - EVENTS
    if log.last_id() < EVENTS:
        people = itertools.cycle(each.person for each in door.store.people.all())
        rows = zip(range(EVENTS), itertools.cycle(Reason), people)
        log.add([Event(start + n, True, why, *person[:2]) for n, why, person in rows], EVENTS)
