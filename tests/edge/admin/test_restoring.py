"""Admins act in any order, and a model that knows nothing of the store says what may be left."""

import io
import shutil
import tempfile
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import product
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from edge.access.calendar import Calendar
from edge.access.hours import parse_hours
from edge.access.rules import Account, Rules, refusal
from edge.admin import backup
from edge.admin.actors import full_admin
from edge.admin.enrolment import batch
from edge.admin.enrolment.intake import photo_face
from edge.admin.lists import members
from edge.admin.people import accounts, cards
from edge.admin.site import groups
from edge.config import Config
from edge.errors import InputError
from edge.formats import encryption
from edge.store import hashing
from edge.store.events import Event, Filter
from edge.store.limits import narrower_rules
from edge.store.store import Store
from edge.training import setups

HOURS = {None: {7, 9, 11}, "08:00-12:00": {9, 11}, "08:00-10:00": {9}, "10:00-12:00": {11}}
DAYS = [None, date(2090, 2, 1), date(2090, 4, 1)]
MOMENTS = [datetime(2090, month, 1, hour) for month in range(1, 6) for hour in (7, 9, 11)]
NAMES = st.sampled_from(["ann", "bob"])
GROUPS, CARDS = st.sampled_from(["early", "late"]), st.sampled_from(["1001", "1002"])
SECRET = "a long passphrase"


def openings(account):
    return {moment for moment in MOMENTS if not refusal(account, moment, Calendar(), "")}


def hours_of(text):
    return text and parse_hours(text)


def test_narrower_rules_stay_within_the_limit_and_take_no_more_than_they_must():
    versions = [
        Rules(hours_of(hours), first, last, suspended=suspended)
        for hours, first, last, suspended in product(HOURS, DAYS, DAYS, [False, True])
        if not (first and last and first > last)
    ]
    opens = {rules: openings(Account(None, rules)) for rules in versions}
    for saved, limit in product(versions, versions):
        result = opens[narrower_rules(saved, limit)]
        assert result <= opens[limit]
        if both := opens[saved] & opens[limit]:
            assert result == both


@dataclass
class Said:
    """What admins last said of one person."""

    removed: bool = False
    faces_erased: bool = False
    suspended: bool = False
    hours: str | None = None
    last_day: date | None = None
    group: str | None = None
    lost_cards: set = field(default_factory=set)


class Admins(RuleBasedStateMachine):
    def __init__(self, recogniser, faces, template):
        super().__init__()
        self.recogniser, self.faces = recogniser, faces
        self.folder = Path(tempfile.mkdtemp()) / "state"
        shutil.copytree(template, self.folder)
        self.store = Store(self.folder)
        self.said, self.group_hours = {"ann": Said(), "bob": Said()}, {}
        self.old_pins, self.owners, self.erased = set(), [], set()
        self.backups, self.audited = [], []
        self.back_up()

    def teardown(self):
        self.store.close()
        shutil.rmtree(self.folder.parent)

    def touch(self, *names):
        for _, _, touched in self.backups:
            touched.update(names)

    def token(self, name):
        self.touch(name)
        return (account := self.store.people.named(name)) and account.person.token

    @rule(name=NAMES, bulk=st.booleans())
    def enrol(self, name, bulk):
        self.touch(name)
        options = batch.Options(bulk=bulk)
        try:
            batch.enrol(
                self.store, full_admin("me"), self.recogniser, name, self.faces[name], options
            )
        except InputError:
            assert bulk
            assert self.said[name].removed or self.said[name].faces_erased
        if not bulk:
            self.said[name] = Said() if self.said[name].removed else self.said[name]
            self.said[name].faces_erased = False

    @rule(name=NAMES, hours=st.sampled_from(list(HOURS)[1:]))
    def import_list(self, name, hours):
        self.touch(name)
        data = f"name,hours\n{name},{hours}\n".encode()
        plan = members.preview(self.store, Config(), date.today(), data, "list")
        members.apply(self.store, full_admin("me"), plan, suspend_missing=False)
        self.said[name].hours = hours

    @rule(name=NAMES, suspended=st.booleans())
    def suspend(self, name, suspended):
        if token := self.token(name):
            (accounts.suspend if suspended else accounts.resume)(
                self.store, full_admin("me"), token
            )
            self.said[name].suspended = suspended

    @rule(name=NAMES, hours=st.sampled_from(list(HOURS)), last_day=st.sampled_from(DAYS))
    def set_rules(self, name, hours, last_day):
        if token := self.token(name):
            terms = {"hours": hours_of(hours), "last_day": last_day}
            accounts.set_terms(self.store, full_admin("me"), token, terms, None)
            self.said[name].hours, self.said[name].last_day = hours, last_day

    @rule(name=NAMES, group=GROUPS, hours=st.sampled_from(list(HOURS)), join=st.booleans())
    def set_group(self, name, group, hours, join):
        self.touch(*self.said)
        saved = groups.save_group(self.store, full_admin("me"), group, {"hours": hours_of(hours)})
        self.group_hours[saved.token] = hours
        if join and (token := self.token(name)):
            accounts.set_terms(self.store, full_admin("me"), token, {"groups": [saved]}, None)
            self.said[name].group = saved.token

    @rule(name=NAMES, card=CARDS)
    def give_or_revoke_card(self, name, card):
        if not (token := self.token(name)):
            return
        if card in self.store.people.get(token).cards:
            cards.revoke(self.store, full_admin("me"), token, card)
            self.touch(*self.said)
            for said in self.said.values():
                said.lost_cards.add(card)
            return
        with suppress(InputError):
            cards.assign(self.store, full_admin("me"), token, card)
            self.said[name].lost_cards.discard(card)

    @rule(name=NAMES)
    def new_pin(self, name):
        if token := self.token(name):
            self.old_pins |= {self.store.people.get(token).pin_hash} - {None}
            accounts.new_pin(self.store, full_admin("me"), token)

    @rule(name=NAMES, whole=st.booleans())
    def remove(self, name, whole):
        if not (token := self.token(name)):
            return
        if whole:
            accounts.remove(self.store, full_admin("me"), token)
            self.said[name].removed = True
            self.erased |= {owner for owner in self.owners if owner.name == name}
        else:
            accounts.erase_faces(self.store, full_admin("me"), token)
            self.said[name].faces_erased = True

    @rule(name=NAMES)
    def come_in(self, name):
        if account := self.store.people.named(name):
            token, number, *_ = account.person
            self.store.events.add([Event(1.0, True, "recognised", token, number)], 1000)
            self.owners.append(account.person)

    @rule()
    def back_up(self):
        file = io.BytesIO(b"".join(backup.download(self.folder, full_admin("me"), None, SECRET)))
        accounts = {each.person.name: each for each in self.store.people.all()}
        self.backups.append((backup.from_file(file, "backup", SECRET), accounts, set()))

    @rule(age=st.integers(0, 3))
    def restore(self, age):
        source, accounts, touched = self.backups[age % len(self.backups)]
        backup.restore(
            self.folder,
            full_admin("me"),
            backup.plan(self.folder, full_admin("a test"), source, None),
        )
        for name in self.said.keys() - touched:  # so that suspending everybody does not pass
            assert self.store.people.named(name) == accounts.get(name)

    @rule(age=st.integers(0, 1))
    def undo(self, age):
        for copy in backup.copies(self.folder, full_admin("a test"))[age : age + 1]:
            plan = backup.plan(
                self.folder, full_admin("a test"), backup.from_copy(copy.place), None
            )
            backup.restore(self.folder, full_admin("me"), plan)

    @invariant()
    def nobody_has_what_was_taken_away(self):
        for account in self.store.people.all():
            said = self.said[account.person.name]
            hours = HOURS[said.hours] & HOURS[self.group_hours.get(said.group)]
            allowed = {
                moment
                for moment in MOMENTS
                if moment.hour in hours and moment.date() <= (said.last_day or date.max)
            }
            assert not said.removed
            assert not (said.faces_erased and account.faces)
            assert openings(account) <= (set() if said.suspended else allowed)
            assert not said.lost_cards & set(account.cards)
            assert account.pin_hash not in self.old_pins

    @invariant()
    def every_event_keeps_its_owner(self):
        names = [None if owner in self.erased else owner.name for owner in self.owners]
        assert [event.name for event in self.store.events.all(Filter())] == names

    @invariant()
    def the_audit_trail_only_grows(self):
        before, self.audited = self.audited, [row.mark for row in self.store.audit.all()]
        assert self.audited[: len(before)] == before


@pytest.fixture
def quick(monkeypatch, recogniser):
    """Without the hashes that are slow on purpose, and with one recogniser."""
    monkeypatch.setattr(encryption, "_derive", lambda _, salt: encryption.Key(salt, salt * 2))
    monkeypatch.setattr(hashing, "slow_hash", lambda pin: f"{pin} {datetime.now()}")
    monkeypatch.setattr(setups, "recogniser_of", lambda store: recogniser)


def test_no_order_of_changes_and_restores_gives_back_what_was_taken(
    quick, recogniser, photos, state
):
    faces = {name: [photo_face(photos / name / "000.jpg", recogniser)] for name in ("ann", "bob")}
    with closing(Store(state)) as store:
        batch.enrol(store, full_admin("me"), recogniser, "ann", faces["ann"], batch.Options())
    run_state_machine_as_test(
        lambda: Admins(recogniser, faces, state),
        settings=settings(max_examples=settings().max_examples // 4, stateful_step_count=25),
    )
