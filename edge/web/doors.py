"""The Doors page: every door of the site at a primary, and a follower's own status."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug import Response

from edge.admin.changes import require_admin
from edge.admin.people import accounts
from edge.admin.site import doors, orders, pairing
from edge.admin.system.privileged import Privileged
from edge.errors import ConflictError, FoveagateError, InputError, NotInstalledError
from edge.terminal import count
from edge.web.confirming import Pending, after_password
from edge.web.site import actor, by_script, login, site, store, tell

pages = Blueprint("doors", __name__)


@pages.get("/doors")
def page() -> str:
    config = site().config
    return render_template(
        "doors.html",
        doors=doors.overview(store(), site().admin, config.clock.zone),
        problem=doors.bridge_status(store()).problem,
        primary=doors.place(store()).primary,
        mqtt=config.mqtt,
        expelled=doors.expelled(store()),
        invitation=None if by_script() else login().held.pop("invitation", None),
    )


@pages.post("/doors/invite")
def invite() -> Response:
    command = pairing.invite(store(), actor(), site().config.mqtt, request.form["name"])
    _start_bridge()
    login().held["invitation"] = command
    return _back()


@pages.post("/doors/join")
def join() -> ResponseReturnValue:
    require_admin(actor())
    code, host = pairing.read_invitation(request.form["invitation"])
    host, people = request.form["primary"].strip() or host, accounts.count(store())
    pairing.require_free_to_join(store(), replace_people=True)
    if code.broker_password and not (host or site().config.mqtt.primary):
        raise InputError("paste the whole invitation, or give the primary's address")

    def act() -> Response:
        from edge.bridge.joining import ask_to_join  # few doors need its libraries

        if accounts.count(store()) > people:
            raise ConflictError(
                "somebody has been enrolled here meanwhile; cancel, and begin again"
            )
        pairing.require_free_to_join(store(), replace_people=True)
        member = ask_to_join(site().config.mqtt, code, host)
        pairing.join(store(), actor(), member.model_dump(mode="json"))
        _start_bridge()
        tell(f"This door is now {member.name}, and follows {member.primary}.")
        return _back()

    warnings = ["The other door will decide who gets in here, and can unlock this door."]
    if people:
        warnings.append(
            f"{count(people, 'person is', 'people are')} enrolled at this door, and will be erased "
            "for good, since the primary's list takes their place. If you need them, make a backup "
            "first."
        )
    return after_password(Pending("Follow another door?", act, url_for(".page"), (), warnings))


@pages.post("/doors/expel")
def expel() -> Response:
    pairing.expel(store(), actor(), name := request.args["name"])
    tell(f"{name} is expelled. {pairing.AFTER_EXPELLING}")
    return _back()


@pages.post("/doors/leave")
def leave() -> Response:
    pairing.leave(store(), actor())
    tell("This door is on its own again. Expel it at the primary too.")
    return _back()


@pages.post("/doors/unlock")
def unlock() -> Response:
    tell(orders.unlock(store(), actor(), request.args["name"], site().admin))
    return _back()


@pages.post("/doors/lockdown")
def lockdown() -> Response:
    """Begins or ends a lockdown at the named door, or else at every door."""
    begins = "end" not in request.args
    text, is_done = orders.set_lockdown(store(), actor(), request.args.get("name"), begins)
    tell(text, "done" if is_done else "warning")
    return redirect(url_for("door.overview"), 303) if "overview" in request.args else _back()


def _start_bridge() -> None:
    """A failure here must not hide what has been done, such as a code that is shown once."""
    try:
        Privileged(site().config_path).start_bridge()
    except NotInstalledError:
        tell("Keep `foveagate bridge` running at this door.", "warning")
    except FoveagateError as error:
        tell(f"The bridge between the doors did not start: {error}", "problem")


def _back() -> Response:
    return redirect(url_for("doors.page"), 303)
