"""After any order of changes and mishaps, both doors have each field as an admin last left it."""

import copy
import itertools
import shutil
import tempfile
from datetime import date
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from sites import ADMIN, copy_of, group_at, restore
from wired_site import Wire, WiredDoor

from edge.admin import undo
from edge.admin.lists import members
from edge.admin.people import accounts, cards
from edge.admin.people.terms import Terms
from edge.admin.site import orders
from edge.config import Config
from edge.errors import InputError
from edge.store.database import FILE_NAME

ANY = st.integers(0, 11)  # picks one of whatever there is
OWN_CARDS, LISTED_CARDS = st.sampled_from("12"), st.sampled_from("789")
LISTS = st.lists(
    st.tuples(st.sampled_from("ABC"), LISTED_CARDS),
    min_size=1,
    unique_by=(lambda row: row[0], lambda row: row[1]),
)


class Model:
    """`words` has the admin's last word on each field, under a subject and the field's name."""

    def __init__(self):
        self.words, self.changes = {}, {}

    def people(self):
        return [who for (who, field), name in self.words.items() if field == "name" and name]

    def cards_of(self, who):
        return sorted(card for (card, _), holder in self.words.items() if holder == who)

    def decide(self, words, change=None):
        old = {key: self.words.get(key) for key in words}
        for key in [key for key in words if key[1] in ("suspended", "lockdown")]:
            for earlier in self.changes.values() if old[key] and words[key] else ():
                earlier.pop(key, None)  # no undo lifts one that was repeated
        if change:
            self.changes[change] = {k: (old[k], new) for k, new in words.items() if old[k] != new}
        self.words |= words

    def erase(self, who):
        def without(value):
            return None if value == who else value

        self.words = {k: without(value) for k, value in self.words.items() if k[0] != who}
        for id, change in self.changes.items():
            left = {k: (without(old), without(new)) for k, (old, new) in change.items()}
            self.changes[id] = {k: v for k, v in left.items() if k[0] != who and v[0] != v[1]}

    def undo(self, id):
        """What has changed again stays, and so does a new person of whom anything has."""
        change = self.changes.pop(id)
        later = {key for other, keys in self.changes.items() if other > id for key in keys}
        back = {k: old for k, (old, new) in change.items() if self.words.get(k) == new}
        back = {key: old for key, old in back.items() if key not in later}
        added = [who for (who, field), (old, _) in change.items() if field == "name" and not old]
        theirs = [(k, value) for k, value in self.words.items() if value is not None]
        kept = {who for who in added for k, v in theirs if who in (k[0], v) and k not in back}
        self.words |= {key: old for key, old in back.items() if key[0] not in kept}
        for who in set(added) - kept:
            self.erase(who)


class Site(RuleBasedStateMachine):
    """The doors talk only when a rule says so, so the primary is often edited while cut off."""

    def __init__(self, empty):
        super().__init__()
        self.folder, self.wire, self.model = Path(tempfile.mkdtemp(dir=empty)), Wire(), Model()
        self.front, self.back = (
            WiredDoor(shutil.copytree(empty / name, self.folder / name)) for name in ("F", "B")
        )
        self.backups, self.images = [empty / "F"], [(self.front, empty / "F")]
        self.images.append((self.back, empty / "B"))
        self.numbers, self.named, self.is_behind = itertools.count(), {}, False

    def teardown(self):
        try:
            self.reconnect()
        finally:
            self.front.close()
            self.back.close()
            shutil.rmtree(self.folder)

    @property
    def store(self):
        return self.front.store

    def new_name(self):
        return f"Member {next(self.numbers)}"

    def people(self):
        return [who for who in self.model.people() if self.store.people.get(who)]

    def person(self, which):
        return self.people()[which % len(self.people())]

    def said(self, words):
        """What is decided on an old copy replaces values that the model no longer has."""
        change, self.store.history.last_saved = undo.last_change(self.store), None
        self.model.decide(words, None if self.is_behind else change)

    def catch_up(self):
        if self.is_behind:
            self.reconnect()

    def names(self):
        return {who: self.model.words[who, "name"] for who in self.model.people()}

    @rule()
    def reconnect(self):
        self.wire.settle(self.front, self.back)
        self.is_behind, self.named, word = False, self.names(), self.model.words.get
        everybody = self.store.people.all()
        assert {
            each.person.token: (
                *(each.person.name, each.member_id, each.rules.suspended, each.rules.lapsed),
                *(bool(each.groups), sorted(each.cards)),
            )
            for each in everybody
        } == {
            who: (
                *(word((who, "name")), word((who, "id")), bool(word((who, "suspended")))),
                word((who, "membership")) == "lapsed",
                *(bool(word((who, "front only"))), self.model.cards_of(who)),
            )
            for who in self.model.people()
        }
        assert len({each.person.number for each in everybody}) == len(everybody)
        assert self.back.store.people.all() == [each for each in everybody if not each.groups]
        assert self.back.store.doors.mode().lockdown == bool(word(("Back", "lockdown")))

    @rule()
    def enrol(self):
        person = accounts.add(self.store, ADMIN, self.new_name(), Terms()).account.person
        self.said({(person.token, "name"): person.name})

    @precondition(people)
    @rule(which=ANY)
    def rename(self, which):
        accounts.rename(self.store, ADMIN, who := self.person(which), name := self.new_name())
        self.said({(who, "name"): name})

    @precondition(people)
    @rule(which=ANY, on=st.booleans())
    def suspend_or_resume(self, which, on):
        (accounts.suspend if on else accounts.resume)(self.store, ADMIN, who := self.person(which))
        self.said({(who, "suspended"): on})

    @precondition(people)
    @rule(which=ANY, on=st.booleans())
    def limit_to_the_front(self, which, on):
        terms = Terms(groups=self.store.groups.all() * on)
        accounts.set_terms(self.store, ADMIN, who := self.person(which), terms, None)
        self.said({(who, "front only"): on})

    @precondition(people)
    @rule(which=ANY, card=OWN_CARDS | LISTED_CARDS)
    def change_a_card(self, which, card):
        if holder := self.store.people.with_card(card):
            cards.revoke(self.store, ADMIN, holder.person.token, card)
            self.model.decide({(card, "holder"): None, (card, "lost"): True})
        elif card in "12":
            cards.assign(self.store, ADMIN, who := self.person(which), card, found=True)
            self.said({(card, "holder"): who})

    @precondition(people)
    @rule(which=ANY)
    def remove(self, which):
        account = self.store.people.get(who := self.person(which))
        accounts.remove(self.store, ADMIN, who)
        self.model.decide({(card, "holder"): None for card in account.cards})
        self.model.erase(who)
        self.store.history.last_saved = None

    @rule(rows=LISTS, lapse=st.booleans())
    def import_a_list(self, rows, lapse):
        self.catch_up()
        word = self.model.words.get
        known = {word((who, "id")): who for who in self.model.people() if word((who, "id"))}
        names = {id: word((known.get(id), "name")) or self.new_name() for id, _ in rows}
        text = "id,name,card\n" + "".join(f"{id},{names[id]},{card}\n" for id, card in rows)
        plan = members.preview(
            self.store,
            Config(),
            date.today(),
            members.examine(self.store, text.encode(), "a"),
            {"all": "new"},
        )
        members.apply(self.store, ADMIN, plan, lapse)
        words = {(who, "membership"): "lapsed" for who in known.values() if lapse}
        listed = {
            id: known.get(id) or accounts.find(self.store, f"id:{id}").person.token for id in names
        }
        for id, who in listed.items():
            words |= {(who, "name"): names[id], (who, "id"): id, (who, "membership"): "listed"}
            words |= {(c, "holder"): None for c in self.model.cards_of(who) if c in "789"}
        self.said(words | {(c, "holder"): listed[id] for id, c in rows if not word((c, "lost"))})

    @rule(on=st.booleans())
    def lock_down(self, on):
        orders.set_lockdown(self.store, ADMIN, "Back", on)
        self.said({("Back", "lockdown"): on})

    @precondition(lambda self: self.model.changes)
    @rule(which=ANY)
    def undo(self, which):
        id = sorted(self.model.changes)[-1 - which % len(self.model.changes)]
        before = copy.deepcopy(self.model)
        self.model.undo(id)
        try:
            undo.undo(self.store, ADMIN, undo.plan(self.store, ADMIN, id))
        except InputError:  # so there must have been nothing to undo
            assert all(self.model.words.get(k) == v for k, v in before.words.items() if v)
            assert all(before.words.get(k) == v for k, v in self.model.words.items() if v)
            self.model = before
        self.store.history.last_saved = None

    @rule()
    def back_up(self):
        self.backups.append(copy_of(self.front, self.folder / str(next(self.numbers))))

    @rule(which=ANY)
    def restore(self, which):
        restore(self.backups[which % len(self.backups)], self.front.folder)

    @rule(which=ANY)
    def damage_and_restore(self, which):
        if self.is_behind or self.named != self.names():  # the ledger has no names
            self.reconnect()
        self.front.close()
        (self.front.folder / FILE_NAME).write_bytes(b"damaged" * 1000)
        self.restore(which)
        self.front.open()
        self.model.changes, self.is_behind = {}, True

    @rule(of_primary=st.booleans())
    def copy_an_sd_card(self, of_primary):
        door = self.front if of_primary else self.back
        self.images.append((door, door.image(self.folder / str(next(self.numbers)))))

    @rule(which=ANY)
    def put_back_an_sd_card(self, which):
        door, image = self.images[which % len(self.images)]
        if door is self.front or self.is_behind:  # or nothing would be left of the last changes
            self.reconnect()
        door.put_back(image)
        if door is self.front:
            self.model.changes, self.is_behind = {}, True
        else:
            self.named = None


def test_each_field_is_as_an_admin_last_left_it_at_both_doors(tmp_path, monkeypatch):
    monkeypatch.setattr(orders, "ANSWER_SECONDS", 0)
    monkeypatch.setattr("edge.store.hashing.slow_hash", lambda pin: f"the hash of {pin}")
    monkeypatch.setattr("edge.store.reserve.SIZE", 4096)
    monkeypatch.setattr("edge.admin.backup.restoring._retrain", lambda *_: [])  # nobody has a face
    front, back = WiredDoor(tmp_path / "F"), WiredDoor(tmp_path / "B")
    back.join(front, "Back")
    group_at(front, "Front only", front)
    front.close()
    back.close()
    few = settings(max_examples=settings.default.max_examples // 10, stateful_step_count=30)
    run_state_machine_as_test(lambda: Site(tmp_path), settings=few)
