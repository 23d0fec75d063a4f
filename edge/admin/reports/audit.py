"""Reading the audit trail."""

from collections.abc import Iterable
from datetime import tzinfo

from edge.admin.actors import Actor
from edge.admin.changes import require_admin
from edge.admin.reports.event_log import (
    actor_named,
    detail_of,
    period,
    plain_time,
    stamp,
    token_of,
    whose,
)
from edge.store.audit import Action, AuditFilter, Entry
from edge.store.store import Store

# The others read well as they are, without their underscores.
_WORDS: dict[str, str] = {
    Action.REJOINED: "A member again",
    Action.HANDED_BACK: "Later decisions handed back",
    Action.ENROLLED_AT_DOOR: "Enrolled at the door",
    Action.NEW_PIN: "New PIN",
    Action.TWIN_MARKED: "Marked as a twin",
    Action.TWIN_CLEARED: "Twin's mark cleared",
    Action.REMOVED: "Erased",
    Action.EXPORTED: "Their data exported",
    Action.LOGIN: "Logged in",
    Action.LOGIN_FAILED: "Failed to log in",
    Action.LOGOUT: "Logged out",
    Action.SETUP_CODE: "Set-up code made",
    Action.MODELS_INSTALLED: "Networks installed",
}


def audit_filter(
    store: Store,
    actor: Actor,
    zone: tzinfo | None,
    person: str | None = None,
    admin: str | None = None,
    since: str | None = None,
    until: str | None = None,
) -> AuditFilter:
    """Makes a filter for the audit trail from what a full admin typed."""
    require_admin(actor)
    return AuditFilter(
        token_of(store, person) if person else None,
        actor_named(store, admin) if admin else None,
        *period(since, until, zone),
    )


def newest(
    store: Store, actor: Actor, wanted: AuditFilter, limit: int, before: int | None = None
) -> list[Entry]:
    require_admin(actor)
    return store.audit.newest(wanted, limit, before)


def all_entries(
    store: Store, actor: Actor, wanted: AuditFilter, limit: int | None
) -> Iterable[Entry]:
    """The oldest entry comes first. `limit` keeps only the last so many."""
    require_admin(actor)
    return store.audit.all(wanted) if limit is None else store.audit.newest(wanted, limit)[::-1]


def in_words(entry: Entry) -> str:
    words = _WORDS.get(entry.action) or entry.action.replace("_", " ").capitalize()
    return f"{words}: {detail}" if (detail := detail_of(entry)) else words


def as_line(entry: Entry, zone: tzinfo | None) -> str:
    parts = filter(None, [whose(entry), in_words(entry)])
    return f"{plain_time(stamp(entry.time, zone))} {entry.actor}: {' - '.join(parts)}"
