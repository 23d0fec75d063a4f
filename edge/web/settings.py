"""The pages of settings, the outcome of a change, and setting the clock."""

import re
import time
from datetime import UTC, timedelta
from urllib.parse import urlsplit

from flask import Blueprint, Response, abort, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from edge.admin.commissioning import progress
from edge.admin.settings import changing, plans
from edge.admin.settings.topics import TOPICS
from edge.admin.system import clock, diagnostics
from edge.admin.system.privileged import Privileged, State
from edge.admin.system.region import ruled_picture
from edge.errors import InputError
from edge.hardware.clock import Clock, parse_moment
from edge.web import settings_form
from edge.web.confirming import Pending, after_password
from edge.web.site import actor, by_script, site, store, tell

pages = Blueprint("settings", __name__)
pages.add_app_template_global(settings_form.sections_of)
pages.add_app_template_global(settings_form.value_in_words)
pages.add_app_template_global(changing.outcome_in_words)


@pages.app_template_global()
def is_clock_trusted() -> bool:
    return bool(Clock(site().config.clock)())


@pages.get("/settings")
def index() -> str:
    path = site().config_path
    return render_template(
        "settings.html",
        topics=TOPICS.values(),
        outcome=changing.outcome(store(), actor(), path),
        is_unused=path and plans.present(actor(), path) != site().config,
        is_installed=Privileged(path).is_installed,
    )


@pages.get("/settings/<name>")
def topic(name: str) -> str:
    return render_template(
        "settings_topic.html",
        config=plans.present(actor(), site().config_path),
        topic=TOPICS.get(name) or abort(404),
        clock=diagnostics.of_clock(site().config),
    )


@pages.post("/settings")
def change() -> ResponseReturnValue:
    plan, onward = plans.plan(actor(), site().config_path, settings_form.sent_request()), _onward()
    back = _own_address("back")
    if not plan.differences:
        if onward == back:
            tell("Nothing was changed.")
        return redirect(onward, 303)
    changing.require_possible(store(), plan)
    if not changing.needs_password(store(), plan):
        return applied(plan, onward, back)
    title = "Change these settings?"
    return after_password(
        Pending(title, lambda: applied(plan, onward, back, True), back, plan.differences)
    )


def applied(
    plan: plans.Plan, onward: str, back: str, confirmed: bool = False
) -> ResponseReturnValue:
    """Applies the plan, and leads to `onward` once the door has taken it."""
    outcome = changing.apply(store(), actor(), plan, confirmed)
    if outcome.state is State.SAVED:
        tell(changing.outcome_in_words(outcome), "warning")
        return redirect(onward, 303)
    return redirect(url_for("settings.outcome", next=onward, back=back), 303)


@pages.post("/settings/file")
def apply_file() -> ResponseReturnValue:
    changing.apply_file(store(), actor(), site().config_path)
    return redirect(url_for(".outcome"), 303)


@pages.get("/settings/outcome")
def outcome() -> ResponseReturnValue:
    found = changing.outcome(store(), actor(), site().config_path)
    if not by_script() and (not found or found.state is State.APPLIED):
        if found:
            tell(changing.outcome_in_words(found))
        return redirect(_onward(), 303)
    web, here = plans.present(actor(), site().config_path).web, urlsplit(request.url_root)
    port, was = (
        each.lan_port if request.is_secure else each.port for each in (web, site().config.web)
    )
    host = re.sub(r":\d+$", "", here.netloc)
    return render_template(
        "settings_outcome.html",
        outcome=found,
        is_passing=bool(found and found.state is State.APPLYING),
        onward=_onward(),
        back=_own_address("back"),
        is_closing=request.is_secure and not web.lan,
        moves_to=port != was and f"{here.scheme}://{host}:{port}{url_for('.index')}",
    )


@pages.post("/reboot")
def reboot() -> ResponseReturnValue:
    changing.reboot(store(), actor(), site().config_path)
    return redirect(url_for(".outcome", next=_onward(), rebooting=1), 303)


@pages.post("/settings/try-broker")
def try_broker() -> ResponseReturnValue:
    from edge.admin.settings.broker_trial import try_broker  # few doors need its library

    said = try_broker(
        actor(), plans.plan(actor(), site().config_path, settings_form.sent_request())
    )
    return jsonify(said=said) if by_script() else render_template("said.html", said=said)


@pages.get("/settings/region.jpg")
def region() -> Response:
    camera = plans.present(actor(), site().config_path).camera
    return Response(ruled_picture(camera), mimetype="image/jpeg")


@pages.post("/clock")
def set_clock() -> ResponseReturnValue:
    """The form has the phone's time and zone, or else a time that was typed."""
    config, onward = plans.present(actor(), site().config_path), _onward()
    back = _own_address("back")
    if typed := request.form.get("time"):
        moment, zone = parse_moment(typed, config.clock.zone), None
    elif zone := request.form.get("zone"):
        moment = parse_moment(request.form["now"], UTC)
    else:
        raise InputError("the page was not ready, or no time was typed; try again")
    sent, moving = time.monotonic(), clock.zone_change(config.clock, zone)
    plan = plans.plan(actor(), site().config_path, plans.Request(moving)) if moving else None
    warnings = clock.risks(Clock(config.clock), moment, is_typed=bool(typed))

    def act(confirmed: bool = True) -> ResponseReturnValue:
        now = moment + timedelta(seconds=time.monotonic() - sent)  # a password takes a while
        clock.adjust(site().folder, actor(), site().config_path, config.clock, now)
        after = plan.config if plan else config
        if zone:  # so the guide need not ask whether the time is right
            progress.record(store(), actor(), after, progress.Check.CLOCK, True)
        tell(f"The door's time is {now.astimezone(after.clock.zone):%Y-%m-%d %H:%M %Z}.")
        return applied(plan, onward, back, confirmed) if plan else redirect(onward, 303)

    if not (warnings or (plan and changing.needs_password(store(), plan))):
        return act(confirmed=False)
    differences = plan.differences if plan else []
    return after_password(Pending("Set the clock?", act, back, differences, warnings))


def _onward() -> str:
    return _own_address("next")


def _own_address(field: str) -> str:
    given = request.values.get(field, "")
    return given if re.fullmatch(r"/admin([/?#][!-~]*)?", given) else url_for("settings.index")
