"""Holds a backup's people against what this door knows, so that no revocation is undone."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from edge.access.hours import parse_hours
from edge.access.permission import Permission
from edge.admin.enrolment import require_few_enough
from edge.admin.reconciling import reconcile, rules_of
from edge.errors import InputError
from edge.formats.records import Contents, Cover, Saved, accounts_of
from edge.hardware.clock import local_now
from edge.store import ledger, removals
from edge.store.names import clean_name, digest, name_key
from edge.store.people import Store


@dataclass
class Plan:
    cover: Cover
    restored: list[str] = field(default_factory=list)
    barred: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    ended: list[str] = field(default_factory=list)
    new_door: bool = True  # nobody is enrolled

    def add(self, person: Saved, saved: Saved, now: Saved | None) -> None:
        """Someone who is to be stored, beside what the backup and this door have of them."""
        self.restored.append(person.name)
        if person != saved.model_copy(update={"history": person.history}):
            self.held.append(person.name)
        if now and rules_of(person) != rules_of(now):
            self.changed.append(person.name)
        is_over = person.last_day and person.last_day < local_now().date()
        if is_over and person.faces and person.last_day != (now and now.last_day):
            self.ended.append(person.name)

    def remarks(self) -> dict[str, list[str]]:
        """What the owner should know before going on."""
        lists = {
            "Left out, because this door has removed them": self.barred,
            "Dropped, because the backup does not have them": self.dropped,
            "Keeping this door's suspension, last day, PIN or other limit": self.held,
            "Taking the backup's hours, dates, suspension or PIN": self.changed,
            "Past their last day, so that the door will erase their faces": self.ended,
        }
        return {title: names for title, names in lists.items() if names}


def merge(store: Store, contents: Contents, plan: Plan) -> Iterator[tuple[Saved, bool]]:
    """Each person as they are to be stored, and whether they may be. It fills in `plan`."""
    present, words = {each.token: each for each in accounts_of(store)}, ledger.read(store.folder)
    named = {name_key(each.name): each for each in present.values()}
    known = {mark for mark, _ in plan.cover.removed}
    plan.new_door = not present
    for saved in contents[1]:
        _require_valid(saved)
        same, word = present.pop(saved.token, None), words.get(saved.token.hex())
        marks = saved.token, *removals.marks_of(saved.name, saved.faces)
        gone = word == ledger.REMOVED or any(removals.is_barred(store, m, known) for m in marks)
        if gone and not same:
            plan.barred.append(saved.name)
            yield saved, False
            continue
        now = same or named.get(name_key(saved.name))  # perhaps enrolled twice
        # Faces that were erased stay erased; one that somebody still has was not.
        own = store.faces(now.name) if now else []
        faces = [
            face
            for face in saved.faces
            if face in own or not removals.is_barred(store, digest(face), known)
        ]
        limits: dict[str, object] = {"suspended": True} if word == ledger.SUSPENDED else {}
        limits |= {"faces": faces, "templates": {}} if faces != saved.faces else {}
        person = reconcile(saved, now, plan.cover.is_undo) if now else saved
        person = person.model_copy(update=limits)
        plan.add(person, saved, now)
        yield person, True
    plan.dropped = sorted(each.name for each in present.values())


def _require_valid(person: Saved) -> None:
    if clean_name(person.name) != person.name:
        raise InputError(f"{person.name!r}: not a name that a door would have stored")
    require_few_enough(person.name, len(person.faces))
    hours = parse_hours(person.hours) if person.hours else None
    Permission(hours, person.first_day, person.last_day)
