import html
import io
import re

from people import drawn, write

from edge.config import Config, ReaderConfig
from edge.store import hashing


def upload(manager, text, **form):
    return manager.post("/members", list=(io.BytesIO(text.encode()), "list.csv"), **form)


def ticket(page):
    return re.search('name="ticket" value="(.*?)"', page)[1]


def test_a_list_with_a_photo_from_upload_to_the_sheet_of_pins(manager, store, tmp_path):
    [photo] = write(tmp_path / "badges", [drawn(4, 0)])

    def photos():
        return [(photo.open("rb"), "9.jpg"), (io.BytesIO(b"no picture"), "../ann.jpg")]

    text = "name;id;group\n<b>dee</b>;9;Staff\nann;1;Staff\n"
    assert "consent" in upload(manager, text, photos=photos()).json["error"]
    page = manager.get(upload(manager, text, photos=photos(), consented="on").json["next"]).text
    assert "&lt;b&gt;dee" in page
    assert 'warning">ann.jpg: ' in page
    assert not store.people.with_member_id("9")

    assert manager.post("/members/import", ticket="old").status_code == 409
    sheet = manager.post("/members/import", ticket=ticket(page)).json["next"]
    [pin] = re.findall(r"<strong>(\d{6})<", manager.get(sheet).text)
    dee = store.people.with_member_id("9")
    assert (dee.faces, hashing.matches(dee.pin_hash, pin)) == (1, True)
    assert pin not in manager.get(sheet).text
    assert manager.get("/admin/members.csv").text.startswith("\ufeffname,id,group,card,")

    page = manager.get(upload(manager, "name\nann\n").json["next"]).text
    manager.post("/members/import", ticket=ticket(page), suspend_missing="on")
    assert store.people.with_member_id("9").rules.suspended


def test_groups_and_holidays(manager, store):
    assert "Save groups" not in manager.get("/admin/people/1").text
    manager.post("/groups", name="Staff", hours="Mon 08:00-10:00", on_holidays="on")
    assert "already" in manager.post("/groups", name="staff", hours="").json["error"]
    manager.post("/holidays", country="it", region="")
    manager.post("/closures", first_day="2027-08-15", last_day="")
    page = manager.get("/admin/groups").text
    assert all(text in page for text in ("Mon 08:00-10:00", 'value="IT"', "Closed on 2027-08-15"))

    shown = html.unescape(
        re.search('"shown" value="(.*?)"', manager.get("/admin/people/1").text)[1]
    )
    manager.post("/people/1/groups", group="Staff", shown=shown)
    [group] = store.people.numbered(1).groups
    assert (group.on_holidays, group.on_closures) == (True, False)
    assert "has changed" in manager.post("/people/1/groups", shown=shown).json["error"]
    manager.post("/closures/remove", first="2027-08-15", last="2027-08-15")
    assert store.settings.calendar().closures == ()


def test_a_card_is_tapped_and_revoked(manager, site, store):
    taps = iter([None, "4711"])
    site.config = Config(reader=ReaderConfig(kind="wiegand"))
    site.admin = lambda verb: {"card": next(taps)}
    manager.post("/people/1/cards")
    assert store.people.numbered(1).cards == ("4711",)
    assert "Card 4711" in manager.get("/admin/people/1").text
    manager.post("/people/1/cards/revoke", card="4711")
    assert store.people.numbered(1).cards == ()


def test_the_report(manager):
    assert "<bdi>cy</bdi>." in manager.get("/admin/report?month=2027-03").text
    assert manager.get("/admin/report.csv?month=2027-02").text.splitlines()[0].endswith("02-28")
    assert "not a month" in manager.get("/admin/report?month=soon").text
