"""The photos that come with a members' list."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from edge.admin.changes import (
    Progress,
    no_progress,
)
from edge.admin.enrolment.batch import Batch, Options
from edge.admin.lists.entry import Entry
from edge.admin.lists.members import ListImport
from edge.errors import InputError
from edge.formats.members import (
    Member,
)
from edge.recognition.recogniser import Recogniser
from edge.store.names import member_key, search_key
from edge.store.store import Store
from edge.training.intake import faces_of


def add_photos(
    store: Store,
    recogniser: Recogniser,
    plan: ListImport,
    photos: list[Path],
    options: Options,
    confirm_consent: Callable[[], bool],
    progress: Progress = no_progress,
) -> None:
    """Checks and trains the faces. A photo that is of no use keeps nobody off the list.

    `confirm_consent` is called if somebody's consent is known from neither the list nor the door.
    """
    members = plan.members.members
    owners, unmatched = match_photos(photos, members)
    plan.refused += unmatched
    entries = [entry for entry in plan.found.entries if entry.member.row in owners]
    if plan.leaves_consent_open and not all(e.rules.lapsed or _has_consent(e) for e in entries):
        plan.is_consent_confirmed = confirm_consent()
    for entry in list(entries):
        if entry.rules.lapsed or not (_has_consent(entry) or plan.is_consent_confirmed):
            entries.remove(entry)
            cause = "has not consented, so gets no face until a column consent says yes"
            cause = "has lapsed, so gets no face" if entry.rules.lapsed else cause
            plan.found.remarks.append(f"{entry.member.name} {cause}.")
    batch = Batch(store, recogniser)
    offers = faces_of([(each.member.name, owners[each.member.row]) for each in entries], recogniser)
    for entry, offer in zip(entries, progress(offers, "people", len(entries)), strict=True):
        plan.refused += offer.refused
        own = replace(
            options,
            bulk=True,
            namesake=not entry.account,
            terms=entry.terms,
            token=entry.account and entry.account.person.token,
            today=plan.today,
            erases_before=plan.config.retention.erases_before(plan.today),
        )
        try:
            if offer.faces and (prepared := batch.prepare(offer.name, offer.faces, own)).faces:
                plan.faces[entry.member.row] = prepared
                plan.refused += prepared.refused
        except InputError as error:
            plan.refused.append(error)


def _has_consent(entry: Entry) -> bool:
    return bool(entry.terms.get("consent_day", entry.account and entry.account.consent_day))


def match_photos(
    photos: list[Path], members: list[Member]
) -> tuple[dict[int, list[Path]], list[InputError]]:
    """Finds each row's photos. A file is called by a name, an id or both, and may be numbered."""
    rows: dict[str, set[int]] = defaultdict(set)
    exact: dict[str, set[int]] = defaultdict(set)
    for member in members:
        exact[_spelling(member.name)].add(member.row)
        for title in member.name, *([member.id, f"{member.id} {member.name}"] if member.id else []):
            rows[_words(title)].add(member.row)
    owners, refused = defaultdict(list), []
    for photo in photos:
        unnumbered = re.sub(r"([ _-][0-9]| ?\([0-9]+\))$", "", photo.stem)
        found = rows.get(_words(photo.stem)) or rows.get(_words(unnumbered)) or set()
        found = exact[_spelling(photo.stem)] & found or found
        if len(found) == 1:
            owners[min(found)].append(photo)
        elif found:
            among = " and ".join(map(str, sorted(found)))
            refused.append(InputError(f"{photo.name}: not used, because rows {among} both fit it"))
        else:
            refused.append(InputError(f"{photo.name}: not used, because no name or id fits it"))
    return owners, refused


def _spelling(title: str) -> str:
    return unicodedata.normalize("NFC", title).casefold()


def _words(title: str) -> str:
    """Gives the same words for "Zoë O'Brien" and "obrien_zoe"."""
    return " ".join(sorted(map(member_key, search_key(title.replace("_", " ")).split())))
