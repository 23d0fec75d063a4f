import html
import io
import json
import re
import zipfile
from contextlib import closing
from datetime import date

import cv2
import numpy as np
import pytest
from browsing import PASSWORD
from people import ANN, STRANGER, drawn

from edge.admin.actors import full_admin
from edge.admin.backup import restoring
from edge.admin.people import accounts
from edge.admin.people.terms import Terms, shown
from edge.admin.site import groups
from edge.config import ClockConfig
from edge.hardware.clock import Clock
from edge.store import hashing
from edge.store.doors import Door
from edge.store.events import Event
from edge.store.faces import Origin, StoredFace
from edge.store.replication import MEMBERSHIP
from edge.store.store import Store

HOSTILE = '=1+1"><script>alert(1)</script>{{7*7}}'


def photos(person, shots=range(4)):
    return [(io.BytesIO(cv2.imencode(".jpg", drawn(person, s))[1]), f"{s}.jpg") for s in shots]


def hidden(page, name):
    return html.unescape(re.search(f'name="{name}" value="(.*?)"', page)[1])


def token(store, name):
    return accounts.find(store, name).person.token


def names(page):
    return list(map(html.unescape, re.findall("<bdi>(.*?)</bdi>", page)))


def add(manager, name, files, **form):
    return manager.post(
        "/people/new", name=name, source="photos", photos=files, consented="on", **form
    )


def test_adding_from_photos_records_consent_and_shows_the_pin_once(manager, store, page_of):
    files = [*photos(STRANGER), (io.BytesIO(b"hello"), "notes.txt")]
    page = add(manager, "dee", files, hours="Mon-Fri 8am-6pm", last_day="2031-01-31").json["next"]
    first, account = manager.get(page).text, accounts.find(store, "dee")
    assert hashing.matches(account.pin_hash, re.search(r"<strong>(\d{6})<", first)[1])
    assert "notes.txt: not an image" in first
    assert "<strong>" not in manager.get(page).text
    assert (account.faces, account.consent_day) == (4, date.today())
    assert (account.rules.last_day, account.rules.pin_alone) == (date(2031, 1, 31), False)
    manager.post(f"{page_of('dee')}/faces", source="photos", photos=photos(STRANGER, [7]))
    assert accounts.find(store, "dee").faces == 5


@pytest.mark.parametrize(
    ("name", "person", "shots", "form", "message"),
    [
        ("dee", STRANGER, [], {}, "choose a file"),
        ("dee", STRANGER, [0] * 21, {}, "20 at most"),
        ("dee", STRANGER, [0], {"hours": "9-5"}, "unclear"),
        ("dee", STRANGER, [0], {"first_day": "2030-02-01", "last_day": "2030-01-01"}, "before"),
        ("dee", ANN, [0, 1], {}, 'enrolled as ann; if they are twins, tick "A twin'),
        ("ANN", STRANGER, [0], {}, "enrolled already"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(manager, store, name, person, shots, form, message):
    revision = store.revision()
    assert message in add(manager, name, photos(person, shots), **form).json["error"]
    assert store.revision() == revision


def test_a_name_stays_text_on_every_page_and_in_a_spreadsheet(manager, store):
    page = manager.post("/people/new", name=HOSTILE, source="pin").json["next"]
    store.events.add([Event(1e9, True, "pin_alone", token(store, HOSTILE))], 100)
    for address in (
        page,
        "/admin",
        "/admin/people",
        "/admin/audit",
        f"/admin/events?person={HOSTILE.replace('+', '%2B')}",
    ):
        text = manager.get(address).text
        assert (
            "<script>alert" in text,
            "&lt;script&gt;alert(1)&lt;/script&gt;{{7*7}}" in text,
        ) == (False, True)
    assert ",\"'=1+1" in manager.get("/admin/events.csv").text


def test_export_holds_the_person_and_nobody_else(manager, store, page_of):
    store.events.add([Event(1e9, True, "recognised", token(store, n)) for n in ("ann", "bob")], 100)
    faces = [face.crop for face in store.faces.of(token(store, "bob"))]
    with zipfile.ZipFile(io.BytesIO(manager.post(f"{page_of('bob')}/export").data)) as archive:
        assert json.loads(archive.read("person.json"))["name"] == "bob"
        assert [archive.read(f"faces/{n}.jpg") for n in range(1, 6)] == faces
        assert [b"bob" in row for row in archive.read("events.csv").splitlines()] == [False, True]


def test_events_come_a_page_at_a_time(manager, store):
    store.events.add([Event(1e9 + n, True, "fault", detail=f"#{n}#") for n in range(120)], 1000)
    seen, address = [], "/admin/events?result=alarm"
    while address:
        text = manager.get(address.replace("&amp;", "&")).text
        seen += map(int, re.findall(r"#(\d+)#", text))
        address = "".join(re.findall('href="([^"]*)">Older', text))
    assert seen == list(range(120))[::-1]


def test_an_old_page_cannot_lift_a_newer_limit(manager, store, page_of):
    before = hidden(manager.get(f"/admin{page_of('ann')}").text, "shown")
    slip = manager.post(f"{page_of('ann')}/access", shown=before, last_day="2020-01-01")
    assert "would erase their faces" in slip.json["error"]
    assert (
        "next" in manager.post(f"{page_of('ann')}/access", shown=before, last_day=date.today()).json
    )
    assert (
        "reload"
        in manager.post(f"{page_of('ann')}/access", shown=before, hours="8-9").json["error"]
    )
    assert accounts.find(store, "ann").rules.last_day == date.today()


def test_unlocking_names_the_admin(manager, asked):
    manager.post("/unlock")
    assert asked == [("unlock", {"by": "manager"})]


def test_why_draws_the_same_picture_as_the_command(manager, foveagate, tmp_path):
    [(photo, _)] = files = photos(ANN, [10])
    (tmp_path / "a.jpg").write_bytes(photo.getvalue())
    manager.post("/why", source="photos", photo=files)
    assert "ann" in manager.get("/admin/why").text
    assert foveagate("explain", tmp_path / "a.jpg", "-o", tmp_path / "a.png").status == 0
    png = manager.get("/admin/why.png").data
    assert png == (tmp_path / "a.png").read_bytes()
    assert cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR).shape == (856, 800, 3)


def test_backup_and_restore(manager, store, page_of):
    secret = "a long passphrase"
    form = {"passphrase": secret, "again": secret, "own_password": PASSWORD}
    data = manager.post("/backup/download", **form).data
    manager.post(f"{page_of('cy')}/erase")
    manager.post("/people/new", name="guest", source="pin")

    def upload(passphrase):
        return manager.post(
            "/restore/upload", backup=(io.BytesIO(data), "b"), passphrase=passphrase
        )

    assert "passphrase is wrong" in upload("another one").json["error"]
    address = upload(secret).json["next"]
    manager.client.get("/admin/backup", headers={"X-Script": "1"})  # the page refreshes itself
    preview = manager.get(address).text
    assert "Nothing will change for anybody" in preview
    upload(secret)  # in another tab
    assert (
        "another backup" in manager.post("/restore", ticket=hidden(preview, "ticket")).json["error"]
    )
    manager.post("/restore", ticket=hidden(manager.get(upload(secret).json["next"]).text, "ticket"))
    assert "The people are restored" in manager.get("/admin/backup").text
    assert [each.person.name for each in store.people.all()] == ["ann", "bob", "guest"]


def test_a_busy_store_is_described_without_sqlites_words(manager, store, page_of, monkeypatch):
    def write(*_):
        with store.transaction(), closing(Store(store.folder, timeout=0)) as second:
            second.people.add("dee")

    monkeypatch.setattr(accounts, "suspend", write)
    refusal = manager.post(f"{page_of('ann')}/suspend").json["error"]
    assert refusal == "another command is changing the store, so try again"


def test_logins_exports_and_downloads_are_in_the_audit_trail(manager, visitor, page_of):
    visitor.log_in("a wrong password")
    manager.post(f"{page_of('bob')}/export")
    manager.get("/admin/events.csv")
    manager.post("/backup/download", passphrase="p" * 20, again="p" * 20, own_password=PASSWORD)
    page = manager.get("/admin/audit?admin=Manager").text
    rows = [re.sub("<.*?>", "", row) for row in re.findall("</b> <span>(.*?)</span>", page)]
    assert rows == [
        "Backed up",
        "Events exported",
        "bob: Their data exported",
        "Failed to log in: from 127.0.0.1",
        "Logged in: from 127.0.0.1",
    ]
    manager.get(manager.post(f"{page_of('bob')}/erase").json["next"])
    assert "bob" not in manager.get("/admin/audit").text


def test_the_list_finds_names_as_they_are_typed_and_has_no_empty_page(manager, store):
    with store.transaction():
        for name in "José Müller", "Émile O'Brien", "John Smith", *(f"Zed {n}" for n in range(60)):
            store.people.add(name)
    for typed, name in {
        "jose": "José Müller",
        "muller": "José Müller",
        "obrien": "Émile O'Brien",
        "smith john": "John Smith",
        "6": "John Smith",
    }.items():
        assert names(manager.get("/admin/people", query_string={"search": typed}).text)[0] == name
    assert names(manager.get("/admin/people").text)[2:5] == ["cy", "Émile O'Brien", "John Smith"]
    beyond = manager.get("/admin/people?page=9").text
    assert ("66 people, page 2 of 2" in beyond, len(names(beyond))) == (True, 16)


def test_somebody_with_no_way_in_is_shown_so(manager, store, page_of):
    accounts.new_pin(store, full_admin("a test"), token(store, "ann"))
    manager.post(f"{page_of('cy')}/erase-faces")
    ended = Terms(last_day=date(2020, 1, 1))
    accounts.add(store, full_admin("a test"), "dee", ended)
    listed = manager.get("/admin/people").text
    assert (listed.count("No way in"), listed.count("Any time")) == (3, 1)
    for name, cause in {"bob": "no PIN", "cy": "no face", "dee": "clock is not set"}.items():
        page = manager.get(f"/admin{page_of(name)}").text
        assert re.search(f"No way in.*({cause}|access has ended)", page)


def test_a_guest_has_times_and_a_pin_that_works_once(manager, store, page_of):
    days = {"first_day": "2031-01-30", "last_day": "2031-01-31"}
    slip = manager.post("/people/new", name="dee", source="pin", last_time="18:00")
    assert "needs a date" in slip.json["error"]
    added = manager.post(
        "/people/new", name="dee", source="pin", once="on", last_time="18:00", **days
    )
    assert "<strong>" not in manager.get(f"/admin{page_of('ann')}").text  # another person's page
    box = re.search("notice pin.*?</p>", manager.get(added.json["next"]).text, re.S)[0]
    account, pin = accounts.find(store, "dee"), re.search(r"<strong>4 (\d{6})<", box)[1]
    assert (names(box), hashing.matches(account.pin_hash, pin)) == (["dee"], True)
    assert (account.pin_once, str(account.rules.last_time)) == (True, "18:00:00")


def test_a_name_a_face_and_a_twins_mark_are_corrected_alone(manager, store, page_of):
    add(manager, "ann's twin", photos(ANN, [11, 12]), twin="on")
    ann = accounts.find(store, "ann")
    first, *others = store.faces.of(ann.person.token)
    manager.post(f"{page_of('ann')}/faces/{first.id}/remove")
    manager.post(f"{page_of('ann')}/clear-twin")
    manager.post(f"{page_of('ann')}/name", name="Anne")
    anne = accounts.find(store, "Anne")
    assert (bool(ann.person.twin), anne.person.twin, anne.person.number) == (True, 0, 1)
    assert store.faces.of(anne.person.token) == others


def test_learned_faces_are_shown_and_removed(manager, store, page_of):
    ann, enrolled = token(store, "ann"), store.faces.of(token(store, "ann"))
    crop = store.faces.of(token(store, "bob"))[0].crop
    store.faces.add(ann, [StoredFace(0, crop, date(2030, 5, 6), Origin.LEARNED)])
    learned = manager.get(f"/admin{page_of('ann')}").text.partition("Learned at the door: 1")[2]
    assert manager.get(re.search('src="(.*?)"', learned)[1]).data == crop
    manager.post(f"{page_of('ann')}/remove-learned")
    assert store.faces.of(ann) == enrolled
    assert "pictures from their own visits" in manager.get("/admin/people/new").text


def test_why_adds_the_face_that_it_judged_and_forgets_an_erased_person(manager, store, page_of):
    def explained():
        manager.post("/why", source="photos", photo=photos(ANN, [10]))
        return hidden(manager.get("/admin/why").text, "ticket")

    form = {"name": "ann", "consented": "on"}
    earlier, ticket = explained(), explained()
    assert "no longer held" in manager.post("/why/face", ticket=earlier, **form).json["error"]
    other = manager.post("/why/face", ticket=ticket, **form | {"name": "bob"})
    assert "Special cases" in other.json["error"]
    assert manager.post("/why/face", ticket=ticket, **form).json == {
        "next": f"/admin{page_of('ann')}"
    }
    assert [accounts.find(store, name).faces for name in ("ann", "bob")] == [6, 5]
    explained()
    accounts.remove(store, full_admin("another admin"), token(store, "ann"))
    assert "ann" not in manager.get("/admin/why").text.partition("<h1>")[2]
    assert [manager.get(f"/admin/why.{kind}").status_code for kind in ("png", "jpg")] == [404, 404]


def test_events_name_their_door_only_where_there_are_several(manager, store):
    store.events.add([Event(1e9, True, "exit_button")], 100)
    assert names(manager.get("/admin/events").text) == []
    store.doors.put(Door(store.doors.own(), "Front"))
    store.doors.put(Door("b" * 32, "Yard", 1))
    store.events.add_from("b" * 32, [Event(1e9, True, "exit_button", id=1)])
    assert names(manager.get("/admin/events").text) == ["Yard", "Front"]


def test_a_follower_sends_its_admin_to_the_primary(manager, store, page_of):
    store.replication.set(MEMBERSHIP, {"primary": "Front"})
    revision = store.revision()
    for address in "/people", page_of("ann"):
        page = manager.get(f"/admin{address}").text
        assert "managed at the primary door, <bdi>Front" in page
        assert page.count('method="post"') == 1  # to log out
    refusals = manager.post(f"{page_of('ann')}/suspend"), add(manager, "dee", photos(STRANGER))
    assert ["Front" in each.json["error"] for each in refusals] == [True, True]
    assert store.revision() == revision


def test_a_new_person_joins_groups_and_may_have_a_card_alone(manager, store):
    assert "Groups" not in manager.get("/admin/people/new").text
    groups.save_group(store, full_admin("a test"), "Staff", {})
    assert 'name="groups" value="Staff"' in manager.get("/admin/people/new").text
    manager.post("/people/new", name="dee", source="card", groups=["Staff"])
    dee = accounts.find(store, "dee")
    assert ([group.name for group in dee.groups], dee.rules.pin_alone) == (["Staff"], False)


def test_a_page_from_before_a_restore_cannot_reach_whoever_has_that_number_now(
    manager, store, page_of, tmp_path
):
    with closing(Store(tmp_path / "another door")) as other:
        accounts.add(other, full_admin("a test"), "dee", Terms())
    page = manager.get(f"/admin{page_of('ann')}").text
    accounts.remove(store, admin := full_admin("a test"), accounts.find(store, "ann").person.token)
    with restoring.from_folder(tmp_path / "another door") as source:
        plan = restoring.plan(store.folder, admin, source, None)
        restoring.restore(store.folder, admin, plan, Clock(ClockConfig()))
    dee, form = store.people.numbered(1), {"name": "Anne", "source": "photos", "consented": "on"}
    before = store.people.all()
    actions = re.findall('action="/admin(/people/.*?)"', page)
    assert (dee.person.name, len(actions) > 10) == ("dee", True)
    for action in actions:
        assert "error" in manager.post(action, shown=shown(dee), **form).json, action
    assert store.people.all() == before
