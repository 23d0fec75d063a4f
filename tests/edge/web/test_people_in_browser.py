"""A manager looks after people, in Chromium, in front of the real `run` and `web` processes."""

import shutil
from datetime import date, timedelta

import cv2
import pytest
from people import ANN, BOB, STRANGER, drawn, write
from playwright.sync_api import expect

from edge.access.hours import parse_hours
from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.admin.people.terms import Terms
from edge.models.installed import networks_folder

pytestmark = pytest.mark.slow


def row(console, name):
    return console.find(".rows li", has=console.page.get_by_role("link", name=name, exact=True))


def explain(console, photo):
    console.follow("Why?")
    console.field("A photo").check()
    console.find("[name=photo]").set_input_files(photo)
    console.press("Explain")


def test_people_are_found_and_those_with_no_way_in_are_marked(pages, store, page_of):
    with store.transaction():
        for name in "José Müller", "Émile O'Brien", "John Smith", *(f"Zed {n}" for n in range(50)):
            store.people.add(name)
    accounts.new_pin(store, full_admin("a test"), accounts.find(store, "ann").person.token)
    accounts.add(store, full_admin("a test"), "dee", Terms(last_day=date(2099, 1, 1)))
    pages.configure(policy="face+pin")
    pages.start_web()
    console = pages.console()
    console.log_in()
    console.follow("People")
    expect(row(console, "ann")).to_contain_text("Face and PIN. Any time.")
    for name, cause in {"bob": "no PIN", "John Smith": "no face", "dee": "clock is not"}.items():
        expect(row(console, name)).to_contain_text(cause)
        expect(row(console, name)).to_contain_text("No way in")
    assert console.find(".rows a").all_inner_texts()[3:6] == ["dee", "Émile O'Brien", "John Smith"]
    console.follow("Next")
    console.sees("57 people, page 2 of 2")
    for typed, name in ("muller", "José"), ("obrien", "Émile"), ("smith john", "John"), (57, "dee"):
        console.fill({"Name, number, id or card": str(typed)})
        console.press("Search")
        expect(console.find(".rows a")).to_have_count(1)
        expect(console.find(".rows a")).to_contain_text(name)
    console.follow("dee")
    expect(console.find("#summary")).to_contain_text("Set the clock and zone from this device")


def test_a_guest_gets_in_with_what_the_box_says_and_slips_are_corrected(pages, rig, tmp_path):
    pages.start('[clock]\nsource = "system"', seconds=2.5)
    screen, console = pages.screen(), pages.console()
    console.log_in()
    console.follow("People", "Add a person")
    console.field("Number and PIN alone").check()
    console.fill({"Name": "Dea", "Last day": str(date.today() + timedelta(days=1))})
    console.press("Add")
    expect(console.find(".notice.pin")).to_contain_text("Dea types all of this")
    entry = console.find(".notice.pin strong").inner_text()
    console.fill({"Name": "Dee"})
    console.press("Rename")
    console.sees("Their name is now Dee")
    console.never_mentions(entry)
    screen.press("Use number and PIN")
    screen.tap(entry)
    screen.sees("Welcome Dee")

    console.follow("People", "Add a person")
    console.fill({"Name": "ann's twin"})
    console.field("From photos").check()
    console.find("[name=photos]").set_input_files(write(tmp_path / "twin", [drawn(ANN, 11)]))
    console.field("They consent").check()
    console.find("summary").click()
    console.field("A twin of somebody").check()
    console.press("Add")
    console.sees("ann's twin is added")
    console.follow("People", "ann")
    console.press("Remove")
    console.sees("Faces: 4")
    console.press("They are not a twin")
    console.sees("no longer marked as a twin")
    expect(console.find(".tag", has_text="Twin")).to_have_count(0)


def test_why_gives_the_doors_verdict_and_mends_a_missed_face(pages, store, tmp_path):
    far = cv2.copyMakeBorder(
        cv2.resize(drawn(ANN, 10), (320, 240)), *[300] * 4, cv2.BORDER_REPLICATE
    )
    pictures = [far, drawn(BOB, 10), drawn(STRANGER, 10)]
    far, bob, new_look = write(tmp_path / "photos", pictures)
    hours = parse_hours(f"{date.today() + timedelta(days=3):%a} 09:00-17:00")
    accounts.set_terms(
        store,
        full_admin("a test"),
        accounts.find(store, "bob").person.token,
        Terms(hours=hours),
        None,
    )
    pages.configure('[clock]\nsource = "system"')
    pages.start_web()
    console = pages.console()
    console.log_in()
    for photo, cause in (far, "too far away"), (bob, "outside the hours of bob"):
        explain(console, photo)
        console.sees(cause)
        console.sees("The door would stay locked")

    explain(console, new_look)
    console.sees("add this face to them")
    expect(console.field("Their name")).to_be_empty()
    console.fill({"Their name": "C"})
    console.press("Add this face")
    console.sees("Nothing has been added yet")  # though only one name fits
    console.page.get_by_role("radio", name="cy Number 3").check()
    console.field("They consent").check()
    console.press("Add this face")
    console.sees("These are all of this person")  # it is unlike cy's, so the console asks first
    assert accounts.find(store, "cy").faces == 5
    console.shown("Special cases").first.click()
    console.field("These are all of this person").check()
    console.press("Add this face")
    console.sees("Faces: 6")
    explain(console, new_look)
    console.sees("Recognised as cy. The door would open.")
    console.follow("Open the page of cy")
    console.sees("Faces: 6")


def test_why_calls_a_print_a_picture(pages, store, state, shared, networks, verified):
    shutil.copytree(networks, networks_folder(state))
    store.switch(verified.setup, verified.fingerprint)
    pages.configure(policy="face")
    pages.start_web()
    console = pages.console()
    console.log_in()
    explain(console, min((shared / "faces/nuaa/print/0001/day2-0001").iterdir()))
    console.sees("looks like a picture")
