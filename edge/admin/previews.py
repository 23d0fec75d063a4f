"""Says in plain words what a restore or an undo would change."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple, cast

from edge.access.rules import day_and_time
from edge.admin.people.accounts import namesake_titles
from edge.store.records.merging import Fields
from edge.store.records.subjects import (
    AdminValues,
    CardValues,
    DoorValues,
    GroupValues,
    ModeValues,
    PersonValues,
    SiteValues,
    TokenValues,
    Values,
    WebhookValues,
    kind_of,
    token_of,
)
from edge.store.store import Store


class Line(NamedTuple):
    name: str  # of a person
    change: str  # the rest of a sentence that begins with the name


class Preview(NamedTuple):
    people: list[Line]
    others: list[str]  # on groups, holidays, doors and admins
    gained: int  # the number of people added, less the number erased
    grants: list[str]  # those of the others that give access to an admin, a token or a webhook


def preview(store: Store, outcome: Mapping[str, Fields]) -> Preview:
    """Says in words what would change.

    `outcome` has the records that each subject will have, in place of the store's.
    """
    view = _View(store, outcome)
    parts: dict[str, list[str]] = defaultdict(list)
    others, grants, gained = list[str](), list[str](), 0
    for subject in sorted(outcome, reverse=True):  # people come before their cards
        token = token_of(subject)
        match kind_of(subject).of(store.records.get(subject)), view.after(subject):
            case PersonValues() as old, PersonValues() as new:
                parts[token] += view.of_person(old, new)
                gained += bool(new.number) - bool(old.number)
            case CardValues(holder=old), CardValues(holder=new) if (old and old[:2]) != (
                new and new[:2]
            ):
                for holder, verb in (old, "lose"), (new, "get"):
                    if holder and view.person(holder.person).number:
                        parts[holder.person].append(f"will {verb} the card {holder.card}")
            case before, after:
                others += (lines := list(view.of_other(token, before, after)))
                if isinstance(after, AdminValues | TokenValues | WebhookValues) and after.name:
                    grants += lines
    people = [Line(view.name(token), f"{'; '.join(it)}.") for token, it in parts.items() if it]
    return Preview(sorted(people), others, gained, grants)


def title(store: Store, subject: str) -> str:
    """Names a subject at the beginning of a sentence."""
    match kind_of(subject).of(store.records.get(subject)):
        case PersonValues() as person:
            return person.shown_name
        case CardValues(holder=holder):
            return f"The card {holder.card}" if holder else "A card"
        case GroupValues(name=name) | DoorValues(name=name) | AdminValues(name=name) if name:
            return f"The {kind_of(subject).kind} {name}"
    return "The calendar" if kind_of(subject) is SiteValues else f"A {kind_of(subject).kind}"


class _View:
    """This is the store as it will be."""

    def __init__(self, store: Store, outcome: Mapping[str, Fields]) -> None:
        self._store, self._namesakes = store, namesake_titles(store)
        self._values = {subject: kind_of(subject).of(it) for subject, it in outcome.items()}

    def after(self, subject: str) -> Values:
        found = self._values.get(subject)
        return found or self._store.records.values(kind_of(subject), token_of(subject))

    def person(self, token: str) -> PersonValues:
        return cast(PersonValues, self.after(PersonValues.subject(token)))

    def name(self, token: str) -> str:
        if token in self._namesakes:
            return self._namesakes[token]
        new = self.person(token)
        return (new if new.number else self._store.people.values(token)).shown_name

    def of_person(self, old: PersonValues, new: PersonValues) -> list[str]:
        if not new.number:
            return ["will be erased"] if old.number else []
        was, will = self._terms(old), self._terms(new)
        states = {
            "suspended": (old.suspended, new.suspended),
            "lapsed": (old.rules.lapsed, new.rules.lapsed),
            "let in by number and PIN alone": (old.pin_alone, new.pin_alone),
            "marked as a twin": (bool(old.twin), bool(new.twin)),
        }
        if not old.number:
            details = [state for state, (_, holds) in states.items() if holds]
            limits = "hours", "first day", "last day", "groups"
            details += [f"{key}: {will[key]}" for key in limits if will[key] != was[key]]
            return ["will be added" + f" ({'; '.join(details)})" * bool(details)]
        parts = [
            f"will {'' if holds else 'no longer '}be {state}"
            for state, (held, holds) in states.items()
            if held != holds
        ]
        parts += [
            f"will have their {key} changed from {was[key]} to {will[key]}"
            for key in will
            if was[key] != will[key]
        ]
        if old.invitation != new.invitation:
            parts.append(f"will have {'a new' if new.invitation else 'no'} invitation")
        if old.pin.hash != new.pin.hash:
            parts.append("will have another PIN" if new.pin.hash else "will have no PIN")
        if old.faces.keys() != new.faces.keys():
            parts.append(f"will have other faces ({len(new.faces)} in place of {len(old.faces)})")
        return parts

    def of_other(self, token: str, old: Values, new: Values) -> Iterator[str]:
        match old, new:
            case GroupValues(name=was), GroupValues(name=None) if was:
                yield f"The group {was} will be removed."
            case GroupValues(name=was), GroupValues(name=name) as group if name and old != new:
                verb = "change to" if was else "be added with"
                renamed = f", and the name {name}" * (was not in (None, name))
                yield f"The group {was or name} will {verb} {self._group_terms(group)}{renamed}."
            case SiteValues() as was_site, SiteValues(calendar=calendar) if (
                was_site.calendar != calendar
            ):
                place = " ".join(filter(None, [calendar.country, calendar.region])) or "no country"
                closures = ", ".join(map(str, calendar.closures)) or "on no day"
                yield f"The calendar will have the holidays of {place}, and be closed {closures}."
            case ModeValues() as was_mode, ModeValues() as mode:
                is_here = token == self._store.doors.own()
                door = "This door" if is_here else self._named(DoorValues, token) or "Another door"
                if was_mode.lockdown != mode.lockdown:
                    yield f"{door} will {'' if mode.lockdown else 'no longer '}be in lockdown."
                if was_mode.unlock_hours != (hours := mode.unlock_hours):
                    text = f"the unlock hours {hours.text}" if hours else "no unlock hours"
                    yield f"{door} will have {text}."
            case DoorValues(name=was), DoorValues(name=name, expelled=expelled) if old != new:
                fate = "expelled" if expelled else "known here" if name else "forgotten"
                yield f"The door {name or was} will be {fate}."
            case AdminValues(name=was), AdminValues(name=name, role=role) as admin if old != new:
                if name and admin.password:  # which an undo never brings back
                    yield f"{name} will log in to the console as an {role}."
                elif was:
                    yield f"{was} will no longer log in to the console."
            case TokenValues(name=was), TokenValues(name=name) if old != new and (was or name):
                yield f"The API's token {name or was} will {'' if name else 'no longer '}work."
            case WebhookValues(name=was), WebhookValues(name=name) as hook if old != new and (
                was or name
            ):
                fate = f"send events to {hook.url}" if name else "be removed"
                yield f"The webhook {name or was} will {fate}."

    def _named(self, kind: type[GroupValues | DoorValues], token: str) -> str | None:
        new = getattr(self.after(kind.subject(token)), "name", None)
        return new or getattr(self._store.records.values(kind, token), "name", None)

    def _terms(self, person: PersonValues) -> dict[str, str]:
        dates = person.dates
        groups = (self._named(GroupValues, each) or "a removed group" for each in person.groups)
        values = {
            "name": person.shown_name,
            "number": person.number,
            "id": person.member_id,
            "hours": person.hours.text if person.hours else "any time",
            "first day": day_and_time(dates.first_day, dates.first_time),
            "last day": day_and_time(dates.last_day, dates.last_time),
            "groups": ", ".join(sorted(groups)),
            "day of consent": person.consent,
        }
        return {key: str(value or "none") for key, value in values.items()}

    def _group_terms(self, group: GroupValues) -> str:
        terms = [f"the hours {group.hours.text}" if group.hours else "any hour"]
        if group.doors is not None:
            doors = group.doors - {door.token for door in self._store.doors.all() if door.expelled}
            names = sorted(filter(None, (self._named(DoorValues, each) for each in doors)))
            terms.append(f"at {' and '.join(names) or 'no door'}")
        terms += ["not on holidays"] * (not group.on_holidays)
        return ", ".join(terms + ["not during closures"] * (not group.on_closures))
