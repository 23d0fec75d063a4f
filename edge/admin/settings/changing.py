"""These operations put a plan to use, and say what became of it."""

import threading
import time
from pathlib import Path

from edge.admin.actors import Actor, NotAllowedError
from edge.admin.changes import require_admin
from edge.admin.settings import plans
from edge.admin.system.privileged import Outcome, Privileged, State
from edge.config import config_text
from edge.errors import ConflictError, FoveagateError, in_words
from edge.recognition.recogniser import NETWORKS
from edge.store.audit import Action
from edge.store.store import Store

WAIT_SECONDS = 600
_WORDS = {
    State.SAVED: "The settings are saved. Restart Foveagate's programs to put them to use.",
    State.APPLYING: "The door is restarting with the new settings.",
    State.APPLIED: "The settings are saved, and the door is using them.",
    State.WAITS_FOR_REBOOT: "The settings are saved, and take effect after a reboot.",
    State.TAKEN_BACK: "The latest change was taken back, and the door has its earlier settings.",
}
_one_at_a_time = threading.Lock()


def require_possible(store: Store, plan: plans.Plan) -> None:
    """Refuses a policy that needs the networks at a door that lacks them."""
    plan.config.door.require_liveness(store.setup() == NETWORKS)


def needs_password(store: Store, plan: plans.Plan) -> bool:
    """Even the first time zone that is set moves the hours of whoever is enrolled already."""
    moves_hours = any(each.key.name == "clock.zone" for each in plan.differences)
    return plan.weakens or (moves_hours and bool(store.people.count()))


def apply(store: Store, actor: Actor, shown: plans.Plan, confirmed: bool = False) -> Outcome:
    """Makes the planned change in the file as it is now. `confirmed` says that the actor has
    proved who they are again, which a change that can weaken the door needs.
    """
    require_admin(actor)
    if not confirmed and needs_password(store, shown):
        raise NotAllowedError("This change can weaken the door, so it needs your password again.")
    with _one_at_a_time:
        plan = plans.plan(actor, shown.path, shown.request)
        if plan.differences != shown.differences:
            raise ConflictError("somebody has just changed these settings, so nothing was saved")
        require_possible(store, plan)
        outcome(store, actor, plan.path)
        # The row comes first, because the change restarts this program.
        store.audit.add(
            actor.name, Action.SETTINGS_CHANGED, None, "; ".join(d.text for d in plan.differences)
        )
        try:
            first = Privileged(plan.path).apply(plan.text, plan.files, edited=plan.edited)
        except (FoveagateError, OSError) as error:
            store.audit.add(actor.name, Action.SETTINGS_TAKEN_BACK, None, in_words(error))
            raise
        return outcome(store, actor, plan.path) or first


def apply_file(store: Store, actor: Actor, path: Path | None) -> None:
    """Puts the file to use as it is, after somebody has edited it by hand."""
    require_admin(actor)
    path = plans.require_file(path)
    with _one_at_a_time:
        store.audit.add(
            actor.name, Action.SETTINGS_CHANGED, None, "the file was put to use as it is"
        )
        Privileged(path).apply(text := config_text(path), edited=text)


def outcome(store: Store, actor: Actor, path: Path | None) -> Outcome | None:
    """Says what became of the latest change, and audits it once if it was taken back."""
    require_admin(actor)
    found = Privileged(path).outcome()
    if found and found.state is State.TAKEN_BACK:
        with store.transaction():
            last = store.audit.latest_of(Action.SETTINGS_CHANGED, Action.SETTINGS_TAKEN_BACK)
            if last and last.action == Action.SETTINGS_CHANGED:
                store.audit.add(last.actor, Action.SETTINGS_TAKEN_BACK, detail=found.reason)
    return found


def await_outcome(store: Store, actor: Actor, path: Path, first: Outcome) -> Outcome:
    require_admin(actor)
    found, deadline = first, time.monotonic() + WAIT_SECONDS
    while found.state is State.APPLYING and time.monotonic() < deadline:
        time.sleep(0.2)
        found = outcome(store, actor, path) or found
    return found


def outcome_in_words(found: Outcome) -> str:
    return _WORDS[found.state] + (f" The reason was: {found.reason}" if found.reason else "")


def reboot(store: Store, actor: Actor, path: Path | None) -> None:
    require_admin(actor)
    root = Privileged(path)
    if root.is_installed:
        store.audit.add(actor.name, Action.REBOOTED)
    root.reboot()
