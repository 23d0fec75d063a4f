import json
import re
import threading
import zipfile
from datetime import date, datetime

import pytest
from people import ANN, STRANGER, drawn, write

from edge.access.hours import parse_hours
from edge.access.rules import Group, Rules
from edge.admin.actors import full_admin
from edge.admin.enrolment.batch import Batch, Doubt, Options, enrol, write_faces
from edge.admin.people import accounts
from edge.admin.people.access_summary import summariser
from edge.admin.people.terms import shown
from edge.admin.site.groups import close, set_country
from edge.config import parse_config
from edge.errors import InputError
from edge.recognition.recogniser import Recogniser
from edge.store import hashing
from edge.store.faces import StoredFace
from edge.store.store import Store
from edge.store.templates import Templates
from edge.training.intake import photo_face


@pytest.fixture
def ann(store):
    return accounts.find(store, "ann").person.token


@pytest.fixture
def faces(tmp_path, recogniser):
    def of(person, *shots):
        files = write(tmp_path / "faces", [drawn(person, shot) for shot in shots])
        return [photo_face(file, recogniser) for file in files]

    return of


def test_every_change_is_audited_and_an_erased_name_leaves_the_trail(
    foveagate, store, tmp_path, monkeypatch, typing
):
    monkeypatch.setenv("SUDO_USER", "pat")
    before = len(foveagate("audit", "--json").records)
    typing("a long password\n")
    face = foveagate("faces", "ann", "--json").records[0]["id"]
    commands = {
        "add Gus": ["added", "new_pin"],
        "access ann": [],
        "access ann --hours 08:00-10:00 --consent 2020-01-01": ["rules_changed", "consent_changed"],
        "suspend ann": ["suspended"],
        "resume ann": ["resumed"],
        "pin ann": ["new_pin"],
        f"faces ann --remove {face}": ["face_removed"],
        f"export ann {tmp_path}/ann.zip": ["exported"],
        "events --csv": ["events_exported"],
        "admin kim": ["admin_added"],
        "admin kim --remove": ["admin_removed"],
        "remove ann --faces": ["faces_erased"],
        "rename ann Annika": ["renamed"],
    }
    for command in commands:
        assert foveagate(*command.split()).status == 0
    rows = foveagate("audit", "--json").records[before:]
    assert [row["action"] for row in rows] == [a for each in commands.values() for a in each]
    assert list(rows[2].items())[1:] == [
        ("actor", "pat (command line)"), ("action", "rules_changed"), ("person", "Annika"),
        ("detail", "Daily 08:00-10:00"),
    ]  # fmt: skip
    foveagate("remove", "annika")
    trail = foveagate("audit", "--admin", "pat").out
    assert trail.endswith("pat (command line): number 1, since erased - Erased\n")
    assert "ann" not in (trail + foveagate("audit", "--json").out).lower()


def test_a_follower_names_its_primary_and_changes_nobody(foveagate, store, photos, monkeypatch):
    monkeypatch.setattr("edge.store.doors.Doors.primary_name", lambda doors: "Front door")
    face, revision = foveagate("faces", "ann", "--json").records[0]["id"], store.revision()
    for command in [
        f"enrol dee {photos}/ann", f"enrol --from {photos}", "add Gus", "access ann --pin-alone",
        "access ann --no-twin", "suspend ann", "resume ann", "pin ann", "rename ann Anne",
        "remove ann", "remove ann --faces", f"faces ann --remove {face}",
    ]:  # fmt: skip
        done = foveagate(*command.split())
        assert (done.status, '"Front door"' in done.err) == (1, True), command
    assert store.revision() == revision
    assert foveagate("faces", "ann", "--remove-learned").status == foveagate("people").status == 0


def test_renaming_keeps_everything_else(foveagate, store, ann, photos):
    before = accounts.new_pin(store, full_admin("pat"), ann).account
    assert foveagate("rename", "ANN", "Ánn  Lee").out == "ann: now called Ánn Lee\n"
    assert store.people.get(ann) == before._replace(person=before.person._replace(name="Ánn Lee"))
    assert foveagate("identify", "--json", photos / "ann/000.jpg").records[0]["person"] == "Ánn Lee"


def test_search_forgives_accents_punctuation_and_order(foveagate, store):
    for name in "José Müller", "John Smith", "Émile O'Brien", "Fay":
        store.people.add(name)

    def found(*words):
        return [record["name"] for record in foveagate("people", "--json", *words).records]

    assert found("jose") == found("muller") == found("4") == ["José Müller"]
    assert (found("obrien"), found("smith", "john")) == (["Émile O'Brien"], ["John Smith"])
    assert found()[2:5] == ["cy", "Émile O'Brien", "Fay"]
    page, total = accounts.search(store, "", 2, 6)
    assert (len(page), total) == (1, 7)


def test_an_old_form_cannot_lift_a_newer_limit(store, ann):
    old = shown(store.people.get(ann))
    accounts.set_terms(
        store, full_admin("pat"), ann, {"hours": parse_hours("08:00-10:00")}, None, old
    )
    with pytest.raises(InputError, match="changed since"):
        accounts.set_terms(store, full_admin("kim"), ann, {"hours": None}, None, old)


NOW = datetime(2027, 3, 1, 12).astimezone()


@pytest.mark.parametrize(
    ("policy", "account", "now", "how", "obstacle"),
    [
        ("face+pin", {}, NOW, "Face and PIN", None),
        ("face+pin", {"pin_hash": None}, NOW, "", "no PIN"),
        ("face+pin", {"faces": 0}, NOW, "", "no face"),
        ("face+pin", {"faces": 0, "rules": Rules(pin_alone=True)}, NOW, "Number and PIN", None),
        ("face+pin", {"rules": Rules(last_day=date(2027, 2, 28))}, NOW, "Face and PIN", "ended"),
        ("face+pin", {"rules": Rules(last_day=date(2099, 1, 1))}, None, "Face and PIN", "clock"),
        ("face+pin", {"rules": Rules(suspended=True)}, NOW, "Face and PIN", "suspended"),
        ("face", {"pin_hash": None}, None, "Face", None),
        ("face", {"faces": 0, "rules": Rules(pin_alone=True)}, NOW, "", "no keypad"),
        ("card", {}, NOW, "", "no card"),
        ("card+face", {"cards": ("7",), "faces": 0}, NOW, "", "no face"),
        (["card+pin", "face"], {"cards": ("7",)}, NOW, "Face, or card and PIN", None),
    ],
)
def test_a_way_in_or_why_there_is_none(store, ann, policy, account, now, how, obstacle):
    config = parse_config(f"[door]\npolicy = {json.dumps(policy)}", "")
    found = summariser(store, config, now)(
        store.people.get(ann)._replace(**{"pin_hash": "x"} | account)
    )
    assert found.how == how
    assert obstacle in found.obstacle if obstacle else found.obstacle is None


STAFF = Group("s", "Staff", parse_hours("Mon-Fri 08:00-18:00"), on_closures=False)
CLEANERS = Group("c", "Cleaners", on_closures=False, on_holidays=False)
NIGHTS = Group("n", "Nights", parse_hours("Mon 22:00-06:00"))


@pytest.mark.parametrize(
    ("day", "rules", "groups", "cause", "outlook"),
    [
        (1, Rules(), [CLEANERS], "group is closed today", "Thursday 2027-03-04 at 00:00"),
        (1, Rules(), [STAFF], "group is closed today", "Thursday 2027-03-04 at 08:00"),
        (1, Rules(last_day=date(2027, 3, 3)), [STAFF], "is closed", "ends before"),
        (1, Rules(), [STAFF, NIGHTS], None, None),
        (4, Rules(), [STAFF], None, None),
        (4, Rules(parse_hours("Sat 08:00-12:00")), [STAFF], "never meet", "later day either"),
        (4, Rules(parse_hours("Fri 17:00-20:00")), [STAFF], "their hours", "03-05 at 17:00"),
        (4, Rules(first_day=date(2040, 1, 3)), [NIGHTS], "not begun", "2040-01-09 at 22:00"),
        (26, Rules(), [CLEANERS], "public holidays", "Saturday 2027-03-27 at 00:00"),
    ],
)
def test_why_somebody_cannot_enter_today(store, ann, day, rules, groups, cause, outlook):
    close(store, full_admin("pat"), date(2027, 3, 1), date(2027, 3, 3))
    set_country(store, full_admin("pat"), "DE", None)
    account = store.people.get(ann)._replace(pin_hash="x", rules=rules, groups=tuple(groups))
    found = summariser(store, parse_config("", ""), NOW.replace(day=day, hour=20))(account)
    assert found.obstacle is None
    if cause:
        assert re.match(f"Cannot enter today, because .*{cause}.*{outlook}", found.not_today)
    else:
        assert found.not_today is None


def test_learned_faces_are_listed_exported_and_removed(
    foveagate, store, ann, faces, recogniser, tmp_path
):
    templates = Templates(store, recogniser.fingerprint)
    enrolled_only, [face] = templates.template(ann), faces(ANN, 7)
    store.faces.add(ann, [StoredFace(0, face.crop, date(2027, 1, 1), "learned")])
    assert foveagate("faces", "ann").out.endswith(": learned, 2027-01-01\n")
    foveagate("export", "ann", tmp_path / "ann.zip")
    with zipfile.ZipFile(tmp_path / "ann.zip") as export:
        listed = json.loads(export.read("faces.json"))[-1]
        assert (listed["origin"], export.read(listed["file"])) == ("learned", face.crop)
    assert "learned" not in foveagate("faces", "ann", "--remove-learned").out
    assert templates.template(ann) == enrolled_only


def test_training_and_hashing_hold_no_write_lock(
    foveagate, store, state, ann, tmp_path, monkeypatch
):
    impatient, calls = Store(state, timeout=0), []

    def watched(slow):
        def call(*arguments):
            if threading.current_thread() is threading.main_thread():
                with impatient.transaction():
                    calls.append(slow.__name__)
            return slow(*arguments)

        return call

    monkeypatch.setattr(Recogniser, "train", watched(Recogniser.train))
    monkeypatch.setattr(hashing, "slow_hash", watched(hashing.slow_hash))
    (photo,) = write(tmp_path / "p", [drawn(ANN, 7)])
    face = store.faces.of(ann)[0].id
    for command in f"enrol ann {photo} --pin", "pin ann", "add Gus", f"faces ann --remove {face}":
        assert foveagate(*command.split()).status == 0
    assert set(calls) == {"train", "slow_hash"}


def test_a_batch_finds_one_face_under_two_names_before_writing(store, recogniser, faces):
    batch = Batch(store, recogniser)
    batch.prepare("dee", faces(STRANGER, 0, 1), Options(bulk=True))
    with pytest.raises(Doubt, match="enrolled as dee") as doubt:
        batch.prepare("eve", faces(STRANGER, 2), Options(bulk=True))
    assert "tick the box" in doubt.value.naming("tick the box")


def test_faces_erased_during_an_enrolment_stay_erased(store, ann, recogniser, faces):
    prepared = Batch(store, recogniser).prepare("ann", faces(ANN, 7), Options())
    accounts.erase_faces(store, full_admin("kim"), ann)
    with pytest.raises(InputError, match="meanwhile"), store.transaction():
        write_faces(store, full_admin("pat"), ann, prepared)
    assert store.faces.of(ann) == []


def test_too_many_faces_change_nothing(store, ann, recogniser, faces):
    [face] = faces(ANN, 7)
    many = [face._replace(crop=bytes([n]), source_digest=None) for n in range(96)]
    with pytest.raises(InputError, match="100 at most"):
        enrol(store, full_admin("pat"), recogniser, "ann", many, Options())
    assert len(store.faces.of(ann)) == 5
