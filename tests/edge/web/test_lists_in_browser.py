"""A manager says how a list is read, and then changes several of its people."""

import io
import re
import threading

import pytest
from browsing import Console
from werkzeug.serving import make_server

from edge.admin.people import accounts
from edge.admin.people.terms import shown

pytestmark = pytest.mark.slow


@pytest.fixture
def console(app, browser):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    console = Console(browser, f"http://127.0.0.1:{server.port}")
    console.open("/members")
    console.log_in()
    yield console
    console.page.context.close()
    server.shutdown()


def test_from_a_strange_list_to_ticking_its_people(console, store, tmp_path):
    def upload(members):
        rows = "".join(f"m{n},{n},Gym,2099-01-31,Pending\n" for n in range(1, members + 1))
        (tmp_path / "list.csv").write_text(f"name,id,group,Paid to,Status\n{rows}")
        console.open("/members")
        console.find("[name=list]").set_input_files(tmp_path / "list.csv")
        console.press("Show the changes")

    upload(13)
    console.find("[name='columns:paid to:']").select_option(label="Last day")
    console.find("[name='values:status:pending']").select_option(label="They may enter")
    console.press("Read it this way")
    console.sees("To add: 13")
    console.press("Import the list")
    console.sees("The list is imported.")
    assert str(accounts.find(store, "m1").rules.last_day) == "2099-01-31"

    upload(2)
    console.sees("Status: Pending")
    console.press("Import the list")
    console.sees("If that is right, confirm it")
    console.find("[name=force]").check()
    console.press("Import the list")
    console.sees("The list is imported.")

    console.open("/groups")
    console.find("a.tag").click()
    console.sees("13 people found")
    console.find("[name=only]").select_option("lapsed")
    console.press("Search")
    console.sees("11 people found")
    console.find("[name=all]").check()
    console.press("Set the last day")
    console.sees("hoose the last day first")
    console.press("Suspend them")
    console.sees("11 people are changed.")
    console.sees("Undo this")
    assert sum(each.rules.suspended for each in store.people.all()) == 11


def test_a_row_at_fault_can_be_put_right_by_another_meaning(manager, store):
    def previewed(response):
        page = manager.get(response.json["next"]).text
        return page, re.search('name="ticket" value="(.*?)"', page)[1]

    file = io.BytesIO(b"name,hours\ndee,37.5\n"), "list.csv"
    page, ticket = previewed(manager.post("/members", list=file))
    assert "row 2" in page and "Import the list" not in page
    assert manager.post("/members/import", ticket=ticket).status_code == 409
    _, ticket = previewed(
        manager.post("/members/layout", ticket=ticket, **{"columns:hours:": "ignored"})
    )
    manager.post("/members/import", ticket=ticket)
    assert store.people.named("dee")


def test_ticked_people_get_a_sheet_that_can_be_made_again(manager, store):
    tokens = [each.person.token for each in store.people.all()[:2]]
    sheet = manager.post("/people", change="pin", ticked=tokens).json["next"]
    manager.post("/members/pins")
    before = [each.pin_hash for each in store.people.all()]
    manager.post("/members/pins/again")
    assert re.findall("<th><bdi>(.*?)<", manager.get(sheet).text) == ["ann", "bob"]
    after = [each.pin_hash for each in store.people.all()]
    assert [old != new for old, new in zip(before, after, strict=True)] == [True, True, False]


def test_a_change_to_many_that_cannot_be_made_changes_nobody(manager, store):
    before = store.revision()
    assert "by now" in manager.post("/people", change="suspend", all="2").json["error"]
    error = manager.post("/people", change="last_day", last_day="2020-01-01", all="3").json["error"]
    assert ("first erase their faces" in error, store.revision()) == (True, before)


def test_a_lost_card_raises_a_question(manager, store, page_of):
    manager.post(f"{page_of('ann')}/cards", card="55")
    manager.post(f"{page_of('ann')}/cards/revoke", card="55")
    asked = manager.post(f"{page_of('bob')}/cards", card="55").json["next"]
    assert "revoked as lost" in manager.get(asked).text and not store.people.with_card("55")
    manager.post(f"{page_of('bob')}/cards", card="55", found="on")
    assert store.people.with_card("55").person.name == "bob"


@pytest.mark.parametrize("recorded", [True, False])
def test_an_empty_day_of_consent_withdraws_only_one_that_was_there(
    manager, store, page_of, recorded
):
    if not recorded:
        store.people.set(accounts.find(store, "ann").person.token, consent=None)
    manager.post(f"{page_of('ann')}/access", consent="", shown=shown(accounts.find(store, "ann")))
    assert accounts.find(store, "ann").faces == (0 if recorded else 5)
