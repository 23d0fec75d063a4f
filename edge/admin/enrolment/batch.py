"""Enrols faces, with care that one person has one face."""

import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal, NamedTuple

from edge.access.person import Person
from edge.access.rules import Account, Rules
from edge.admin.actors import Actor
from edge.admin.changes import account_of, editing, require_admin, require_primary
from edge.admin.people.accounts import find_or_none, make_pin, write_person, write_pin
from edge.admin.people.identity import Newcomer, Resemblance, resemblances
from edge.admin.people.terms import Terms, apply_terms, rules_under, withdraws_consent
from edge.errors import InputError
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser, Views
from edge.recognition.same_person import doubles, odd_ones_out, same_person
from edge.store.audit import Action
from edge.store.faces import StoredFace
from edge.store.names import clean_name, digest
from edge.store.records import marks
from edge.store.store import Store
from edge.store.templates import Templates
from edge.training.intake import NewFace, require_few_enough, with_embedded_digest
from edge.training.setups import gallery_cache

Override = Literal["twin", "same_person"]
_REMEDIES: dict[Override, str] = {
    "twin": "if they are twins, {}, and both will need their PINs",
    "same_person": "if that is wrong, {}",
}
_ANOTHER_PERSON = (
    "not added, because this does not look like the person who is enrolled under that name, and "
    "a namesake must be added as a new person"
)
_BY_HAND = "add these faces singly, under People or with `foveagate enrol NAME PHOTO...`"
_SEVERAL_PEOPLE = "not enrolled, because the photos seem to be of different people"


class Doubt(InputError):  # noqa: N818 (it is an opinion, which the admin may overrule)
    def __init__(self, cause: str, override: Override) -> None:
        self.cause, self.override = cause, override
        super().__init__(self.naming(f"give --{override.replace('_', '-')}"))

    def naming(self, action: str) -> str:
        """Gives the message, with this way to overrule it."""
        return f"{self.cause}; {_REMEDIES[self.override].format(action)}"


@dataclass(frozen=True)
class Options:
    twin: bool = False  # the face may be enrolled under another name
    same_person: bool = False  # the admin's word that the faces are theirs, however they look
    terms: Terms = field(default_factory=Terms)
    pin: bool = False  # they get one, if they have none
    new: bool = False  # nobody may have the name yet
    namesake: bool = False  # they are a new person, whoever else has the name
    token: str | None = None  # the faces are for this person, whatever their name is by now
    bulk: bool = False  # from a folder or file, which may hold namesakes and people who have left
    today: date = field(default_factory=date.today)
    erases_before: date | None = None  # whoever's last day is before this loses their faces


class Prepared(NamedTuple):
    """This person has been checked and trained, and is not yet written."""

    account: Account | None  # None for a new person
    key: str  # their token, or a stand-in for it until they are written
    stored: list[StoredFace]
    faces: list[StoredFace]  # none, if they have them all already
    fingerprint: str
    template: bytes
    index_vector: bytes
    twins: list[str]  # their keys
    refused: list[InputError]


class Enrolled(NamedTuple):
    account: Account
    added: int
    pin: str | None
    refused: list[InputError]  # the faces that were left out
    returned: bool  # they had been removed from this door
    is_new: bool


def enrol(
    store: Store,
    actor: Actor,
    recogniser: Recogniser,
    name: str,
    faces: Sequence[NewFace],
    options: Options,
) -> Enrolled:
    return Batch(store, recogniser).enrol(actor, name, faces, options)


class Batch:
    """Enrols several people, who are checked against each other even before they are written."""

    def __init__(self, store: Store, recogniser: Recogniser) -> None:
        require_primary(store)
        self._store, self.recogniser = store, recogniser
        self._cache = gallery_cache(store, recogniser)
        self._unwritten = Gallery(recogniser, {})
        self.change: int | None = None  # all that the batch writes is undone as one

    def begin(self, actor: Actor, detail: str) -> None:
        """Says in the audit trail that the people who follow are one import."""
        with editing(self._store, actor):
            self._store.audit.add(actor.name, Action.IMPORTED, None, detail)
            self.change = self._store.history.begin()

    def enrol(
        self,
        actor: Actor,
        name: str,
        faces: Sequence[NewFace],
        options: Options,
        trained: bytes | None = None,
    ) -> Enrolled:
        """Writes the person, their terms, faces, consent and PIN together, or none of it."""
        require_admin(actor)  # before the faces are trained in vain
        store, terms = self._store, options.terms
        prepared = self.prepare(name, faces, options, trained)
        known = prepared.account
        returned = not known and any(not each.person for each in self._resemblances(name, faces))
        self._unwritten.discard(prepared.key)
        if prepared.faces and not (known and known.consent_day):
            terms = Terms(consent_day=options.today) | terms
        pin, pin_hash = make_pin() if options.pin and not (known and known.pin_hash) else ("", "")
        with editing(store, actor, self.change):
            token = known.person.token if known else write_person(store, actor, name, terms)
            write_faces(store, actor, token, prepared)
            apply_terms(store, actor, account_of(store, token), terms, options.erases_before)
            account = account_of(store, token)
            if pin := "" if account.pin_hash else pin:
                account = write_pin(store, actor, token, pin_hash, once=False)
        added = len(prepared.faces)
        return Enrolled(account, added, pin or None, prepared.refused, returned, not known)

    def prepare(
        self, name: str, faces: Sequence[NewFace], options: Options, trained: bytes | None = None
    ) -> Prepared:
        """`trained` is the template of `faces`, if this recogniser has made it already."""
        store, recogniser = self._store, self.recogniser
        account = account_of(store, options.token) if options.token else None
        if not (account or options.namesake):
            account = find_or_none(store, name)
        key = account.person.token if account else secrets.token_hex(16)
        name = account.person.name if account else clean_name(name)
        if withdraws_consent(options.terms):
            raise InputError(f"{name}: no face is enrolled without its owner's consent")
        if not faces:
            raise InputError(f"{name}: not enrolled, because no photo was usable")
        stored = store.faces.of(account.person.token) if account else []
        if options.bulk:
            faces = self._with_former_crops(faces, stored)
        self._require_welcome(name, account, faces, options)
        offered = self._unseen(faces, stored, account if options.bulk else None)
        if not offered:
            return Prepared(account, key, stored, [], recogniser.fingerprint, b"", b"", [], [])
        _require_current(store, name, account, options)
        require_few_enough(name, len(offered) + (account.faces if account else 0))

        known, learned = recogniser.extract_stored(stored)
        kept, refused = offered, list[InputError]()
        if not options.same_person:
            if options.bulk:
                require_folders_agree(name, offered, recogniser)
            # Photos that come with some of their stored ones are theirs.
            if known and len(offered) == len(self._unseen(faces, [], None)):
                _require_same_person(name, offered, known, recogniser, options)
            kept, refused = of_one_person(name, offered, known, recogniser)
        views = [face.views for face in kept]
        twins = self._twins(name, key, views, account, options)
        if stored or len(kept) < len(faces) or not trained:
            trained = recogniser.train([*known, *views], learned)
        self._unwritten.put(Person(key, 0, name), trained)
        new = [StoredFace(0, f.crop, options.today, f.origin, f.source_digest) for f in kept]
        template = recogniser.fingerprint, trained, recogniser.index_vector(trained)
        return Prepared(account, key, stored, new, *template, twins, refused)

    def _require_welcome(
        self, name: str, account: Account | None, faces: Sequence[NewFace], options: Options
    ) -> None:
        if account and options.new:
            raise InputError(f"{name}: somebody of that name is enrolled already")
        if not options.bulk:
            return
        # The members' list has settled who they are, and a face that they have shows it too.
        is_settled = options.token or options.namesake or (account and account.faces)
        token = account.person.token if account else ""
        found = self._resemblances(name, faces)
        was_erased = any(each.sign == "photo" and each.token == token for each in found)
        if was_erased or (account and self._store.people.values(token).has_withdrawn):
            raise InputError(f"{name}: left out, because their faces were erased; {_BY_HAND}")
        for each in found:
            if each.sign == "photo" or not (is_settled or each.token == token):
                raise InputError(f"{name}: left out, because they have {each}; {_BY_HAND}")

    def _resemblances(self, name: str, faces: Sequence[NewFace]) -> list[Resemblance]:
        digests = [each for face in faces for each in face.digests]
        return resemblances(self._store, Newcomer(name, photos=digests))

    def _with_former_crops(
        self, faces: Sequence[NewFace], stored: list[StoredFace]
    ) -> Sequence[NewFace]:
        """Store format 2 knew a face by its crop alone, and the networks cut another crop."""
        if self.recogniser.verifies and (
            self._has_removed or not all(face.source_digest or face.learned for face in stored)
        ):
            return [with_embedded_digest(face, self._embedded) for face in faces]
        return faces

    @cached_property
    def _has_removed(self) -> bool:
        return self._store.people.has_removed()

    @cached_property
    def _embedded(self) -> Recogniser:
        return Recogniser.embedded()

    def _unseen(
        self, faces: Sequence[NewFace], stored: list[StoredFace], owner: Account | None
    ) -> list[NewFace]:
        """Gives each photo once, without those that are stored or were removed from `owner`."""
        seen = {each for face in stored for each in (digest(face.crop), face.source_digest)}
        unseen = []
        for face in faces:
            misfiled = [marks.of_misfiled(owner.person.token, d) for d in face.digests if owner]
            removed = self._store.records.marked(misfiled)
            if seen.isdisjoint(face.digests) and not removed:
                unseen.append(face)
            seen.update(face.digests)
        return unseen

    def _twins(
        self, name: str, key: str, views: list[Views], account: Account | None, options: Options
    ) -> list[str]:
        found = doubles(views, self._cache.gallery()) + doubles(views, self._unwritten)
        mark = account and account.person.twin  # its other bearers are known to look the same
        others = [each for each in found if each.token != key and not (mark and each.twin == mark)]
        if others and not options.twin:
            cause = f"{name}: not enrolled, because this face is enrolled as {others[0].name}"
            raise Doubt(cause, "twin")
        return [each.token for each in others]


def write_faces(
    store: Store, actor: Actor, token: str, prepared: Prepared, tokens: Mapping[str, str] = {}
) -> None:
    """Writes in the caller's transaction. `tokens` are those of new people, by their keys."""
    if not prepared.faces:
        return
    stored = store.faces.of(token)
    if any(not face.learned for face in set(stored) ^ set(prepared.stored)):
        name = account_of(store, token).person.name
        raise InputError(f"{name}: their faces have been changed meanwhile; try again")
    store.faces.add(token, prepared.faces)
    if stored == prepared.stored:  # or the door has learned a face, and trains this itself
        Templates(store, prepared.fingerprint).put(token, prepared.template, prepared.index_vector)
    store.audit.add(actor.name, Action.FACES_ADDED, token, str(len(prepared.faces)))
    found = store.people.among(tokens.get(key, key) for key in prepared.twins)
    if twins := [twin.person.token for twin in found]:
        store.people.set_twins([token, *twins])
        for each in dict.fromkeys([token, *twins]):
            store.audit.add(actor.name, Action.TWIN_MARKED, each)


def of_one_person(
    name: str, faces: list[NewFace], known: list[Views], recogniser: Recogniser
) -> tuple[list[NewFace], list[InputError]]:
    """Gives the faces that are this person's, and a doubt about each of the others."""
    odd = odd_ones_out([face.views for face in faces], known, recogniser)
    if len(odd) == len(faces):
        raise Doubt(f"{name}: {_ANOTHER_PERSON if known else _SEVERAL_PEOPLE}", "same_person")
    return (
        [face for place, face in enumerate(faces) if place not in odd],
        [
            Doubt(f"{faces[place].label}: unlike the other photos of {name}", "same_person")
            for place in sorted(odd)
        ],
    )


def require_folders_agree(name: str, faces: list[NewFace], recogniser: Recogniser) -> None:
    """One person's folder may have sub-folders, but so may a family's or a department's."""
    by_folder = defaultdict(list)
    for face in faces:
        by_folder[face.photo and face.photo.parent].append(face.views)
    largest, *others = sorted(by_folder.values(), key=len, reverse=True)
    if not all(same_person(views, largest, recogniser) for views in others):
        raise Doubt(
            f"{name}: not enrolled, because its sub-folders seem to hold different people, and "
            "each person needs a folder of their own at the top",
            "same_person",
        )


def _require_same_person(
    name: str, faces: list[NewFace], known: list[Views], recogniser: Recogniser, options: Options
) -> None:
    """Refuses faces that may be another person's, more strictly than `of_one_person` does.

    That one is enough once an admin has chosen the person. But it compares with how alike their own
    faces are, so it needs two of those.
    """
    if options.token and not options.bulk and len(known) > 1:
        return
    views = [face.views for face in faces]
    all_odd = len(odd_ones_out(views, known, recogniser)) == len(views)
    if not all_odd and same_person(views, known, recogniser):
        return
    if not options.bulk:
        raise Doubt(f"{name}: {_ANOTHER_PERSON}", "same_person")
    raise InputError(
        f"{name}: left out, because another person seems to be enrolled under that name. "
        "If that is so, add them as a namesake, under People or with `foveagate enrol --namesake`"
    )


def _require_current(store: Store, name: str, account: Account | None, options: Options) -> None:
    rules = rules_under(options.terms, account.rules if account else Rules())
    lapsed_on = store.people.values(account.person.token).lapsed_on if account else None
    if rules.lapsed and lapsed_on and options.erases_before and lapsed_on < options.erases_before:
        raise InputError(
            f"{name}: no face was added, because they lapsed so long ago that the door would "
            "erase it; first import a list that has them as a member"
        )
    last_day = rules.last_day
    if last_day and options.erases_before and last_day < options.erases_before:
        raise InputError(
            f"{name}: no face was added, because their last day, {last_day}, is so long ago that "
            "the door would erase it within a minute; give them a later last day"
        )
