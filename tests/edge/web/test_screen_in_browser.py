"""A visitor at the screen, in Chromium, in front of the real `run` and `web` processes."""

import re
from contextlib import closing
from datetime import date

import pytest
from fakes.readers import Wiegand
from playwright.sync_api import expect
from rig import wait_for

from edge.access.rules import Rules
from edge.access.throttling import FREE_GUESSES
from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.admin.people.terms import Terms
from edge.store.hashing import slow_hash
from edge.store.people import values_of_rules

pytestmark = pytest.mark.slow


def give_pin(store, name, pin):
    store.credentials.set_pin(accounts.find(store, name).person.token, slow_hash(pin), False)
    return pin


def other_than(pin):
    return f"{(int(pin) + 1) % 10**6:06}"


def leave(rig, screen):
    rig.show("nobody")
    wait_for(lambda: rig.admin("health")["lock"] == "locked")
    screen.shows("idle")


def test_a_visit_by_face_and_pin_has_one_owner_and_one_event(pages, rig, store):
    ann = give_pin(store, "ann", "864209")
    bob = give_pin(store, "bob", "135790")  # its first digit is her number
    pages.start(policy="face+pin", seconds=2.5)
    screen = pages.screen()

    rig.show("ann")  # she types two digits, and leaves them to bob
    screen.sees("Enter your PIN")
    screen.never_mentions("ann")
    screen.tap("12", enter=False)
    screen.has_dots(2)
    rig.show("bob")
    screen.has_dots(0)
    screen.shows("pin")
    screen.tap(bob[0] + bob)  # a double tap
    screen.sees("PIN not accepted")
    screen.tap(bob)  # while that still shows
    screen.sees("Welcome bob")
    assert screen.has_on_top("footer")
    wait_for(lambda: rig.admin("health")["lock"] == "locked")
    screen.shows(re.compile("idle|hint|checking"))  # he holds the door, and is not asked again
    leave(rig, screen)
    rig.logged("face_and_pin", "bob")
    assert [event for event in rig.events() if event[0] != "pin_needed"] == [
        ("wrong_pin", "bob"),
        ("face_and_pin", "bob"),
    ]

    rig.admin("unlock", by="manager")  # she is recognised meanwhile, and types after it relocks
    rig.show("ann")
    screen.sees("Welcome")
    screen.sees("Enter your PIN")
    rig.show("nobody")
    screen.tap(ann[:5])
    screen.sees("A PIN has six digits")
    screen.page.keyboard.type(f"{ann}\n")
    screen.sees("Welcome ann")
    rig.logged("face_and_pin", "ann")
    leave(rig, screen)
    assert rig.events().count(("pin_needed", "bob")) == 0
    assert len(rig.kernel.pulses) == 3


def test_a_stranger_and_a_guest_are_told_what_to_do(pages, rig, store):
    guest = accounts.add(store, full_admin("a test"), "dee", Terms())
    pages.start(web="bell = true", policy="face+pin", seconds=2.5)
    screen = pages.screen(480, 800)

    rig.show("stranger")
    screen.sees(
        "Not recognised Step back and look straight at the camera Or use your number and PIN"
    )
    screen.never_mentions("ring the bell")  # which nobody would hear
    expect(screen.find("img.playing")).to_be_visible()
    assert all(map(screen.has_on_top, [".camera img", "footer", ".use-pin"]))
    screen.button("Use number and PIN").dblclick(delay=120)
    screen.sees("Number, then PIN")
    screen.tap("7", enter=False)
    screen.has_dots(1)
    expect(screen.find(".dots i")).to_have_count(1)
    screen.page.keyboard.press("Backspace")
    screen.has_dots(0)
    screen.tap(guest.entry)
    screen.sees("Welcome dee")
    screen.sees("You have been let in already")
    rig.logged("pin_alone", "dee")
    leave(rig, screen)
    assert rig.events() == [("pin_alone", "dee")]

    for key in "Tab", "Space":
        screen.page.keyboard.press(key)
    screen.tap("12", enter=False)
    screen.has_dots(2)
    screen.press("Ring")
    screen.sees("Number, then PIN The bell is not connected")
    screen.button("Cancel").press("Enter")
    screen.shows("idle")
    screen.press("Ring")
    screen.sees("The bell is not connected")
    rig.logged("bell")

    screen.press("Use number and PIN")
    for tries in range(1, FREE_GUESSES + 1):
        screen.tap(f"4{other_than(guest.pin)}")
        rig.logged("wrong_pin", "dee", times=tries)
        screen.sees("PIN not accepted" if tries < FREE_GUESSES else "Please wait")
    countdown = re.findall(r"again in (\d:\d\d)", " ".join(screen.sees("Number, then PIN")))
    assert countdown == sorted(countdown, reverse=True)
    assert len(set(countdown)) > 1
    screen.tap(guest.entry)
    rig.logged("pin_alone", "dee", times=2)
    assert ("too_many_guesses", "dee") not in rig.events()


def test_a_refusal_gives_its_cause_in_the_doors_language_and_an_open_door_refuses_nobody(
    pages, rig, store
):
    late = accounts.add(store, full_admin("a test"), "dee", Terms())
    ended = Rules(last_day=date(2020, 1, 1), pin_alone=True)
    store.people.set(late.account.person.token, **values_of_rules(ended))
    courier = accounts.add(store, full_admin("a test"), "eve", Terms(), once=True)
    bob = give_pin(store, "bob", "135790")
    with closing(Wiegand()) as reader:
        more = f'{reader.config}\n[clock]\nsource = "system"'
        pages.start(more, 'language = ["de", "en"]', policy=["face+pin", "card+pin"], seconds=2)
        screen = pages.screen()
        rig.show("stranger")
        screen.sees("Nicht erkannt")
        screen.page.keyboard.type(f"{late.entry.replace(' ', '')}\n")
        screen.sees("Ihr Zutritt ist abgelaufen")
        screen.press("Deutsch")
        screen.press("English")
        screen.sees("Your access has ended")
        for answer in "Welcome eve", "Diese PIN wurde schon benutzt":
            screen.page.keyboard.type(f"{courier.entry.replace(' ', '')}\n")
            screen.sees(answer)
        reader.tap(4711)
        screen.sees("Diese Karte ist hier nicht bekannt")

        give_pin(store, "ann", "864209")
        rig.show("ann")  # she leaves at the prompt, and bob types before he is recognised
        screen.sees("PIN eingeben")
        screen.page.keyboard.type(bob[0])
        rig.show("bob")
        screen.page.keyboard.type(f"{bob[1:]}\n", delay=200)
        screen.sees("Willkommen bob")

        rig.admin("hold", by="manager", seconds=60)
        screen.shows("open")
        before = rig.screen("view")["session"]
        reader.tap(4712)
        wait_for(lambda: rig.screen("view")["session"] > before)
        screen.page.wait_for_timeout(300)  # for a refusal to be drawn, if there were one
        screen.page.keyboard.type("1")
        assert "kein zutritt" not in " ".join(screen.sees("Nummer, dann PIN"))
    rig.logged("hold_open")
    assert [each for each in rig.events() if each[0] not in ("unknown", "pin_needed")] == [
        *[("expired", "dee"), ("pin_alone", "eve"), ("wrong_pin", "eve"), ("unknown_card", None)],
        *[("face_and_pin", "bob"), ("hold_open", None)],
    ]


def test_a_face_that_opens_while_its_pin_is_typed_is_welcomed(pages, rig, store):
    pin = give_pin(store, "ann", "864209")
    store.credentials.add_card(store.people.named("ann")[0].person.token, "4711")
    with closing(Wiegand()) as reader:
        pages.start(reader.config, policy=["card+pin", "cmqe"], seconds=3)
        screen = pages.screen()
        screen.sees("Look at the camera")
        reader.tap(4711)
        screen.tap(pin[:3], enter=False)
        screen.has_dots(3)
        rig.show("ann")
        screen.sees("Welcome ann")
        screen.page.keyboard.type(f"{pin[3:]}\n")
        assert "not accepted" not in " ".join(screen.sees("You have been let in already"))
    assert rig.events() == [("recognised", "ann")]


def test_the_screen_follows_a_restart_and_shows_an_outage(pages, rig):
    pages.start()
    screen = pages.screen()
    screen.sees("Use number and PIN")
    pages.door.kill()
    screen.sees("Out of service")
    assert screen.has_on_top("footer")
    pages.web.kill()
    pages.web.wait()
    picture = '[mqtt]\nhost = "127.0.0.1"\npicture = true'  # no bridge runs, so nothing connects
    pages.start(picture, 'notice = "Smile."\nbell = true', pad=False)
    screen.sees("Smile. Ringing the bell sends your picture")
    screen.sees("Look at the camera")
    expect(screen.button("Use number and PIN")).to_have_count(0)
    screen.press("Ring")
    screen.sees("The bell is not connected")
    rig.bridge("status", bell_connected=True)
    rig.screen("bell")
    screen.sees("Your picture is being sent")
    pages.web.kill()
    screen.sees("Out of service")
    rig.show("bob")
    rig.logged("recognised", "bob")


def test_a_door_that_takes_only_cards_speaks_of_no_camera(pages, rig):
    with closing(Wiegand()) as reader:
        pages.start(reader.config, policy="card", seconds=2.5)
        screen, console = pages.screen(), pages.console()
        screen.sees("Show your card")
        expect(screen.find("footer, img")).to_have_count(0)
        console.log_in()
        console.never_mentions("No picture")
        console.never_mentions("Why?")
        console.follow("People", "Add a person")
        console.sees("A card, without a face")
        console.never_mentions("camera")
        console.fill({"Name": "dee"})
        console.press("Add")
        console.sees("They have no card")
        console.never_mentions("face")
        console.fill({"Or type its number": "4711"})
        console.press("Add")
        console.sees("The card 4711 is theirs")
        reader.tap(4711)
        screen.sees("Welcome dee")
