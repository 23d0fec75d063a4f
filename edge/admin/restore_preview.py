"""What a restore will change, in plain words."""

from contextlib import suppress
from datetime import date
from typing import NamedTuple

from edge.access.calendar import Calendar
from edge.access.rules import Group, day_and_time
from edge.admin.restoring import Entry, Restore
from edge.config import parse_config
from edge.errors import UsageError
from edge.formats.backup import Cover
from edge.store.faces import Origin
from edge.store.names import name_key
from edge.store.settings import CALENDAR, LOCKDOWN, UNLOCK_HOURS

_ANY_TIME = "any time"


class Line(NamedTuple):
    name: str  # of a person
    change: str  # the rest of a sentence that begins with the name


def people_lines(restore: Restore, today: date) -> list[Line]:
    """One for each person about whom there is something to say, the losses first."""
    saved = restore.backup.people
    lines = [
        Line(each.account.person.name, "will be dropped, because the backup does not have them.")
        for each in restore.dropped.values()
    ]
    lines += [
        Line(each.account.person.name, "will be left out, because this door has removed them.")
        for token, each in saved.items()
        if token in restore.left_out
    ]
    for token, result in restore.people.items():
        now = restore.present.get(token)
        if result == now == saved[token]:
            continue
        held = _held(saved[token], result)
        parts = _changes(now, result) if now else [_arrival(result, held)]
        if now and held:
            parts.append(f"keeps what was changed here after the backup ({'; '.join(held)})")
        last_day = result.account.rules.last_day
        is_news = not now or last_day != now.account.rules.last_day or not now.faces
        if last_day and last_day < today and result.faces and is_news:
            parts.append("is past their last day, so the door will erase their faces")
        if parts:
            lines.append(Line(result.account.person.name, "; ".join(parts) + "."))
    return _one_for_each_name(lines)


def other_changes(restore: Restore) -> list[str]:
    """To groups, holidays, unlock hours and a lockdown."""
    before, after = restore.present_groups, restore.groups
    lines = [
        f"The group {before[token].name} will be dropped." for token in before if token not in after
    ]
    lines += [
        f"The group {group.name} will {'change to' if token in before else 'be added with'} "
        f"{_terms(group)}."
        for token, group in after.items()
        if group != before.get(token)
    ]
    was, will = restore.present_settings, restore.settings
    if was.get(CALENDAR) != will.get(CALENDAR):
        calendar = Calendar.from_json(will.get(CALENDAR))
        place = " ".join(filter(None, [calendar.country, calendar.region])) or "no country"
        lines.append(
            f"The calendar will have the public holidays of {place}, and these closures: "
            + (", ".join(f"{first} to {last}" for first, last in calendar.closures) or "none")
            + "."
        )
    if was.get(UNLOCK_HOURS) != will.get(UNLOCK_HOURS):
        lines.append(f"The unlock hours will be {will.get(UNLOCK_HOURS) or 'switched off'}.")
    if will.get(LOCKDOWN):
        lines.append("The door will be in lockdown, and will let nobody in until you end that.")
    elif was.get(LOCKDOWN):
        lines.append("The lockdown will end, because it had ended when the backup was made.")
    return lines


def warnings(restore: Restore, is_damaged: bool) -> list[str]:
    """About what the restore cannot know."""
    lines = []
    if is_damaged:
        lines.append(
            "This door's store is damaged, and will be replaced. Its events and admins are lost. "
            "Removals, suspensions and other limits since the backup are kept if the file "
            "beside the store has survived, so check them in the list."
        )
    elif restore.unknown:
        whom = "anybody" if len(restore.unknown) == len(restore.people) else "some of the people"
        lines.append(
            f"This door has never had {whom} in the backup, so it cannot know what happened "
            "afterwards. Remove, suspend or limit again anyone who has lost access since then."
        )
    return lines


def differences(cover: Cover, config: str | None, zone: str | None) -> list[str]:
    """In the settings that decide who gets in when, which are not in the store."""
    here, there = _decisive(config, zone), _decisive(cover.config, cover.zone)
    if cover.config is None:
        there = {key: value for key, value in there.items() if key == "time zone"}
    return [
        f"The backup's {what} is {value}, but this door's is {here.get(what) or 'not known'}."
        for what, value in there.items()
        if value and value != here.get(what)
    ]


def _decisive(config: str | None, zone: str | None) -> dict[str, str | None]:
    found = {"time zone": zone}
    with suppress(UsageError):
        if named := parse_config(config or "", "", "clock").clock.zone:
            found["time zone"] = named.key
    with suppress(UsageError):
        door = parse_config(config or "", "", "door").door
        hours = door.face_alone_hours
        found["policy"] = door.policy_text
        found["time for a face alone"] = hours.text if hours else "not set"
        found["security level"] = str(door.security)
    return found


def _arrival(entry: Entry, held: list[str]) -> str:
    terms = _described(entry)
    keys = "hours", "first day", "last day", "groups"
    details = ["suspended"] * entry.account.rules.suspended
    details += [f"{key}: {terms[key]}" for key in keys if terms[key] not in ("none", _ANY_TIME)]
    details += [outcome for outcome in held if outcome not in details]
    return "will be added" + (f" ({'; '.join(details)})" if details else "")


def _changes(now: Entry, result: Entry) -> list[str]:
    was, will = now.account, result.account
    parts = []
    if was.rules.suspended != will.rules.suspended:
        parts.append("will be suspended" if will.rules.suspended else "will no longer be suspended")
    before, after = _described(now), _described(result)
    parts += [
        f"will have their {key} changed from {before[key]} to {after[key]}"
        for key in after
        if before[key] != after[key]
    ]
    if was.pin_hash != will.pin_hash:
        parts.append("will have the backup's PIN" if will.pin_hash else "will have no PIN")
    if was.rules.pin_alone != will.rules.pin_alone:
        parts.append(f"will {'' if will.rules.pin_alone else 'no longer '}get in by PIN alone")
    if bool(was.person.twin) != bool(will.person.twin):
        parts.append(f"will {'' if will.person.twin else 'no longer '}be marked as a twin")
    if _enrolled(now) != _enrolled(result):
        parts.append(f"will have other faces ({will.faces} in place of {was.faces})")
    return parts


def _held(saved: Entry, result: Entry) -> list[str]:
    """How they end up, wherever that is not as the backup has them."""
    was, will = saved.account, result.account
    before, after = _described(saved), _described(result)
    outcomes = {
        "suspended": was.rules.suspended != will.rules.suspended,
        **{f"{key}: {after[key]}": before[key] != after[key] for key in after},
        "the newer PIN" if will.pin_hash else "no PIN": was.pin_hash != will.pin_hash,
        "no entry by PIN alone": was.rules.pin_alone != will.rules.pin_alone,
        "marked as a twin": bool(was.person.twin) != bool(will.person.twin),
        f"faces: {will.faces or 'none'}": _enrolled(saved) != _enrolled(result),
    }
    return [outcome for outcome, differs in outcomes.items() if differs]


def _described(entry: Entry) -> dict[str, str]:
    account, rules = entry.account, entry.account.rules
    values = {
        "name": account.person.name,
        "number": account.person.number,
        "id": account.member_id,
        "hours": rules.hours.text if rules.hours else _ANY_TIME,
        "first day": day_and_time(rules.first_day, rules.first_time),
        "last day": day_and_time(rules.last_day, rules.last_time),
        "groups": ", ".join(sorted(group.name for group in account.groups)),
        "cards": ", ".join(account.cards),
        "day of consent": account.consent_day,
    }
    return {key: str(value or "none") for key, value in values.items()}


def _enrolled(entry: Entry) -> set[bytes]:
    return {face.digest for face in entry.faces if face.origin != Origin.LEARNED}


def _terms(group: Group) -> str:
    terms = [f"the hours {group.hours.text}" if group.hours else "any hour"]
    terms += ["at some doors only"] * (group.doors is not None)
    terms += ["not on holidays"] * (not group.on_holidays)
    return ", ".join(terms + ["not during closures"] * (not group.on_closures))


def _one_for_each_name(lines: list[Line]) -> list[Line]:
    """Somebody who was enrolled afresh is dropped, and the backup has another of that name."""
    merged: dict[str, Line] = {}
    for line in lines:
        if (key := name_key(line.name)) in merged:
            change = f"will be dropped as enrolled here; the backup's {line.name} {line.change}"
            merged[key] = Line(merged[key].name, change)
        merged.setdefault(key, line)
    return list(merged.values())
