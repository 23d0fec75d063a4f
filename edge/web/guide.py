"""The first-run guide. Each step checks its result, and may be skipped and returned to."""

import time
from typing import NamedTuple

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.access.reasons import Result, reasons_with
from edge.admin.commissioning import checklist, progress, trials
from edge.admin.commissioning.progress import Check
from edge.admin.people import access_summary, accounts
from edge.admin.site import modes
from edge.admin.system import diagnostics
from edge.errors import FoveagateError
from edge.hardware.clock import local_now, system_zone
from edge.store.events import Filter
from edge.web import backup, enrolment, uploads
from edge.web.events import latest
from edge.web.site import actor, by_script, done, login, site, store, tell

pages = Blueprint("guide", __name__)


class Step(NamedTuple):
    title: str
    checks: tuple[Check, ...]


STEPS = {
    "guide.place": Step("Time and language", (Check.CLOCK,)),
    "guide.parts": Step("Camera, lock and keypad", (Check.CAMERA, Check.LOCK, Check.KEYPAD)),
    "guide.person": Step("The first person", (Check.ENTRY,)),
    "guide.backups": Step("Backups", (Check.BACKUP,)),
}


@pages.before_request
def _begin() -> None:
    progress.begin(store(), actor())


@pages.get("/guide")
def resume() -> ResponseReturnValue:
    states = _done(progress.results(store(), site().config))
    to_do = [endpoint for endpoint, is_done in states.items() if not is_done]
    return redirect(url_for(to_do[0] if to_do else ".checks"), 303)


@pages.get("/guide/place")
def place() -> str:
    zone, is_set = site().config.clock.zone, diagnostics.of_clock(site().config).ok
    named = zone or system_zone() or "of its system"
    return _page("guide_place.html", is_set=is_set, now=local_now(zone), zone=named)


@pages.post("/guide/place")
def confirm_place() -> ResponseReturnValue:
    progress.confirm_clock(store(), actor(), site().config)
    return redirect(url_for(".place"), 303)


@pages.get("/guide/parts")
def parts() -> str:
    health = modes.health(site().admin)
    if health and (keys := _held(Check.KEYPAD)) and keys.passed is None:
        _keep(Check.KEYPAD, trials.keypad_so_far(site().admin))
    return _page("guide_parts.html", health=health, tried={each: _held(each) for each in Check})


@pages.post("/guide/camera")
def try_camera() -> ResponseReturnValue:
    with site().recogniser() as recogniser:
        result = trials.try_camera(actor(), site().admin, site().config, recogniser)
    return _show(Check.CAMERA, result)


@pages.post("/guide/lock")
def try_lock() -> ResponseReturnValue:
    """The door confirms the pulse, but only whoever stands there knows what the lock did."""
    if seen := request.form.get("seen"):
        return _show(Check.LOCK, trials.judge_lock(seen, site().config))
    try:
        modes.unlock(store(), actor(), site().admin)
    except FoveagateError as error:
        cause = modes.health(site().admin).get("faults", {}).get("lock", error)
        return _show(Check.LOCK, trials.Result(False, f"The door did not unlock: {cause}."))
    return _show(Check.LOCK, trials.Result(None, "The door has sent its pulse to the lock."))


@pages.post("/guide/keypad")
def try_keypad() -> ResponseReturnValue:
    trials.start_keypad(actor(), site().admin)
    return _show(Check.KEYPAD, trials.Result(None, ""))


@pages.get("/guide/person")
def person() -> str:
    held, entry = login().held, progress.recent_entry(store())
    if entry:
        progress.record(store(), actor(), site().config, Check.ENTRY, True)
    since = held.get("first person added", time.time() - progress.RECENT_SECONDS)
    return _page(
        "guide_person.html",
        issued=None if by_script() else held.pop(f"pin {held.get('first person')}", None),
        has_people=bool(accounts.count(store())),
        entry=entry,
        events=latest(Filter(reasons=reasons_with(Result.REFUSED), since=since)),
        health=modes.health(site().admin),
        consent=access_summary.consent_text(site().config),
        uploads=uploads,
    )


@pages.post("/guide/person")
def add_person() -> ResponseReturnValue:
    login().held["first person"] = enrolment.add_from_form()
    login().held["first person added"] = time.time()  # until then, they were rightly refused
    return redirect(url_for(".person"), 303)


@pages.get("/guide/backups")
def backups() -> str:
    return _page("guide_backups.html", **backup.stick_context())


@pages.get("/checklist")
def checks() -> str:
    return _page("checklist.html", items=checklist.items(store(), actor(), site().config))


@pages.post("/checklist")
def tick() -> ResponseReturnValue:
    """Only the boxes that were changed count, since another admin may be ticking too."""
    now, before = set(request.form.getlist("ticked")), set(request.form.getlist("was"))
    checklist.tick(store(), actor(), site().config, {key: key in now for key in now ^ before})
    if "finish" in request.form:
        return finish()
    tell("The ticks are saved.")
    return redirect(url_for(".checks"), 303)


@pages.post("/guide/finish")
def finish() -> ResponseReturnValue:
    progress.finish(store(), actor())
    said = "The guide is closed. Its steps remain under More, then Commissioning checklist."
    return done(said, "door.overview")


def _page(template: str, **context: object) -> str:
    passed = progress.results(store(), site().config)
    shared = {"steps": STEPS, "done": _done(passed), "is_open": progress.is_open(store())}
    return render_template(template, passed=passed, settings=site().config, **(shared | context))


def _done(passed: dict[Check, bool]) -> dict[str, bool]:
    return {key: all(passed.get(each, True) for each in step.checks) for key, step in STEPS.items()}


def _keep(check: Check, result: trials.Result) -> None:
    progress.record(store(), actor(), site().config, check, bool(result.passed))
    login().held[check] = site().config, result


def _show(check: Check, result: trials.Result) -> ResponseReturnValue:
    _keep(check, result)
    return redirect(url_for(".parts", _anchor=check), 303)


def _held(check: Check) -> trials.Result | None:
    """Gives the latest result, unless the settings have changed since."""
    config, result = login().held.get(check, (None, None))
    return result if config == site().config else None
