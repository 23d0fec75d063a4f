import html
import io
import re
import threading
import time

import pytest
from browsing import Console
from people import drawn, write
from werkzeug.serving import make_server

from edge.admin.people import accounts
from edge.config import Config, ReaderConfig
from edge.store import hashing
from edge.store.events import Event
from edge.training import intake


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
    dee = accounts.find(store, "id:9")
    assert (dee.faces, hashing.matches(dee.pin_hash, pin)) == (1, True)
    assert pin in manager.get(sheet).text
    assert "sheet of new PINs" in manager.get("/admin/members").text
    manager.post("/members/pins")
    assert pin not in manager.get(sheet).text
    assert manager.get("/admin/members.csv").text.startswith("\ufeffname,id,group,card,")

    page = manager.get(upload(manager, "name\nann\n").json["next"]).text
    manager.post("/members/import", ticket=ticket(page), lapse_missing="on")
    assert accounts.find(store, "id:9").rules.lapsed


def test_a_lists_preview_shows_a_command_as_code(manager, tmp_path):
    [photo] = write(tmp_path / "badges", [drawn(4, 0)])
    sent = upload(manager, "name\nann\n", photos=[(photo.open("rb"), "ann.jpg")], consented="on")
    page = manager.get(sent.json["next"]).text
    assert "<code>foveagate enrol --namesake</code>" in page


def test_the_sheet_gathers_the_pins_that_still_work(manager, site, store, foveagate):
    site.config = Config.model_validate({"door": {"policy": "card+pin"}, "keypad": {"usb": True}})
    for rows in "dee,5\neve,6", "fay,7":
        page = manager.get(upload(manager, f"name,card\n{rows}").json["next"]).text
        sheet = manager.post("/members/import", ticket=ticket(page)).json["next"]
    foveagate("remove", "eve")
    assert re.findall("<th><bdi>(.*?)<", manager.get(sheet).text) == ["dee", "fay"]


def test_each_strip_of_the_sheet_is_in_the_doors_languages(manager, site):
    door = {"door": {"policy": "card+pin"}, "web": {"language": ["de", "ar"]}}
    site.config = Config.model_validate(door)
    page = manager.get(upload(manager, "name,card\ndee,5").json["next"]).text
    sheet = manager.get(manager.post("/members/import", ticket=ticket(page)).json["next"]).text
    [pin] = re.findall(r'lang="de" dir="ltr">Ihre PIN lautet <strong>(\d{6})</strong>', sheet)
    assert f'lang="ar" dir="rtl">رمزك السري هو <strong>{pin}</strong>' in sheet
    assert ("Your PIN" in sheet, "Close the sheet" in sheet) == (False, True)


def test_groups_and_holidays(manager, store, page_of):
    ann = page_of("ann")
    assert "Save groups" not in manager.get(f"/admin{ann}").text
    manager.post("/groups", name="Staff", hours="Mon 08:00-10:00", on_holidays="on")
    assert "already" in manager.post("/groups", name="staff", hours="").json["error"]
    manager.post("/holidays", country="it", region="")
    manager.post("/closures", first_day="2027-08-15", last_day="")
    page = manager.get("/admin/groups").text
    assert all(text in page for text in ("Mon 08:00-10:00", 'value="IT"', "Closed on 2027-08-15"))

    shown = html.unescape(re.search('"shown" value="(.*?)"', manager.get(f"/admin{ann}").text)[1])
    manager.post(f"{ann}/groups", group="Staff", shown=shown)
    [group] = store.people.numbered(1).groups
    assert (group.on_holidays, group.on_closures) == (True, False)
    assert "has changed" in manager.post(f"{ann}/groups", shown=shown).json["error"]
    manager.post("/closures/remove", first="2027-08-15", last="2027-08-15")
    assert store.settings.calendar().closures == ()


def test_a_card_is_tapped_and_revoked(manager, site, store, page_of):
    ann = page_of("ann")
    taps = iter([None, "4711"])
    site.config = Config(reader=ReaderConfig(kind="wiegand"))
    site.admin = lambda verb, listener: {"card": next(taps)}
    assert manager.post(f"{ann}/cards/tap").json == {}
    manager.post(f"{ann}/cards/tap")
    assert store.people.numbered(1).cards == ("4711",)
    assert "Card 4711" in manager.get(f"/admin{ann}").text
    manager.post(f"{ann}/cards/revoke", card="4711")
    assert store.people.numbered(1).cards == ()


@pytest.mark.parametrize(
    ("listed", "tapped", "remedy"),
    [
        (0x5A1B07C4, 0xC4071B5A, "“Reverse the bytes”"),
        (0x51230764, 51230764, "“Hexadecimal numbers”"),
        (51230764, 0x51230764, "with 0x before"),
        (306, 8061234, "with their facility code"),
    ],
)
def test_a_tap_says_how_to_match_the_list(manager, site, store, page_of, listed, tapped, remedy):
    manager.post(f"{page_of('bob')}/cards", card=str(listed))
    site.config = Config(reader=ReaderConfig(kind="wiegand"))
    site.admin = lambda verb, listener: {"card": str(tapped)}
    manager.post(f"{page_of('ann')}/cards/tap")
    page = manager.get(f"/admin{page_of('ann')}").text
    assert f"0x{tapped:X}" in page and f"{listed} of bob" in page and remedy in page


def test_a_typed_card_that_depends_on_its_format_is_not_guessed(manager, page_of):
    error = manager.post(f"{page_of('ann')}/cards", card="1234:40001").json["error"]
    assert f"{1234 << 19 | 40001} for a 37-bit card" in error


def test_the_report(manager):
    assert "has not begun" in manager.get("/admin/report?month=2999-03").text
    assert manager.get("/admin/report.csv?month=2027-02").text.splitlines()[0].endswith("02-28")
    assert "not a month" in manager.get("/admin/report?month=soon").text


def test_an_import_shows_its_progress(app, browser, tmp_path, monkeypatch):
    def faces_of(people, recogniser):
        first, second = all_faces(people, recogniser)
        yield first
        assert seen.wait(60)
        yield second

    seen, all_faces = threading.Event(), intake.faces_of
    monkeypatch.setattr("edge.admin.lists.photos.faces_of", faces_of)
    badges = write(tmp_path / "badges", [drawn(4, 0), drawn(5, 0)])
    (tmp_path / "list.csv").write_text("name,id\ndee,000\neve,001\n")
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    console = Console(browser, f"http://127.0.0.1:{server.port}")
    try:
        console.open("/members")
        console.log_in()
        console.open("/members")
        console.find("[name=list]").set_input_files(tmp_path / "list.csv")
        console.find("[name=photos]").set_input_files(badges)
        console.find("[name=consented]").check()
        console.press("Show the changes")
        console.sees("Working: 1 of 2 people.")
        seen.set()
        console.sees("To add: 2")
        console.never_mentions("Working")
        assert console.complaints == []
    finally:
        seen.set()
        console.page.context.close()
        server.shutdown()


def test_the_forms_keep_namesakes_apart(manager, store):
    form = {"name": "Ann", "source": "pin", "hours": "", "first_day": "", "last_day": ""}
    assert "Somebody else has this name too" in manager.post("/people/new", **form).text
    assert len(store.people.named("ann")) == 1
    manager.post("/people/new", **form, namesake="on")
    assert [each.person.number for each in store.people.named("ann")] == [1, 4]
    assert "give number:1 or number:4" in manager.get("/admin/events?person=ann").text
    assert "fits 2 people" not in manager.get("/admin/events?person=number:4").text
    store.events.add([Event(time.time(), True, "exit_button")], 100)
    assert "Ann (number 4)" in manager.get("/admin/report").text
