"""Each page of the console, and the commands behind it, with a million events in the log."""

import io
import itertools
import subprocess
import time
from collections import defaultdict
from pathlib import Path

from flask.testing import FlaskClient

from edge.access.reasons import Reason
from edge.admin import logins
from edge.config import Config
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
_PAGES = [
    "", "/people", "/people?search=zz", "/people/1", "/people/1/export", "/events",
    "/groups", "/report", "/audit", "/members.csv", "/backup",
    "/events?until=2020-01-01", "/events?result=unlocked&person={name}",
]  # fmt: skip


def time_pages(bench: Bench) -> None:
    """In the last set-up alone, since they hardly depend on it."""
    times: dict[str, list[float]] = defaultdict(list)
    _, _, photos, _ = bench.outsiders[0]
    (config := bench.work / "keypad.toml").write_text("[keypad]\nusb = true")
    for door in bench.doors[-len(bench.sizes) :]:
        _fill_log(door)
        name, console = door.store.people.search("", 1)[0].person.name, _console(door)
        for _ in range(REPEATS):
            for page in _PAGES:
                _ask(times[f"/admin{page}, {door}"], console, page.format(name=name))
            for page, field in ("/why", "photo"), ("/people/new", "photos"):
                files = [(io.BytesIO(photo.read_bytes()), photo.name) for photo in photos]
                form = {"name": "new", "source": "photos", "consented": "on", "same_person": "on"}
                upload = {field: files if field == "photos" else files[0]}
                _ask(times[f"/admin{page}, {door}"], console, page, form | upload)
            number = door.store.people.require("new").person.number
            _ask(times[f"/admin: erase, {door}"], console, f"/people/{number}/erase", {})
        _ask(times[f"/admin/events.csv, {door}"], console, "/events.csv")
        for command in _commands(name, photos[0], bench.work):
            label = " ".join(word for word in command if word.islower() and "/" not in word)
            line = foveagate("--state", door.store.folder, "--config", config, *command)
            with timed(times[f"{label.replace(name, 'NAME')}, {door}"], time.perf_counter):
                subprocess.run(line, input=SECRET.encode(), stdout=subprocess.DEVNULL, check=True)
    for label in sorted(times, key=lambda label: label.split(",")[0]):
        show(label, times[label])


def _commands(name: str, photo: Path, work: Path) -> list[list[str]]:
    return [
        ["access", name],
        ["pin", name],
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


def _console(door: Door) -> FlaskClient:
    folder = door.store.folder
    logins.set_password(door.store, "benchmark", "admin", SECRET)
    site = Site(Config(), None, folder, asker(folder, "screen"), asker(folder, "admin"))
    app = create_app(site, local=True)
    app.config["WTF_CSRF_ENABLED"] = False
    console = app.test_client()
    console.post("/admin/login", data={"name": "admin", "password": SECRET})
    return console


def _ask(times: list[float], console: FlaskClient, page: str, form: object = None) -> None:
    with timed(times, time.perf_counter):
        answer = console.open(f"/admin{page}", method="GET" if form is None else "POST", data=form)
        answer.get_data()
    if answer.status_code != (200 if form is None else 303):
        raise FoveagateError(f"/admin{page} failed with status {answer.status_code}")
