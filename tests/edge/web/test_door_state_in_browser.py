"""The console says what the real doors do. Each test's steps share its processes, to save time."""

import re
from contextlib import closing

import pytest
from browsing import PASSWORD, require
from fakes.readers import Wiegand
from playwright.sync_api import expect
from rig import Rig, wait_for

from edge.admin.actors import full_admin
from edge.admin.system import logins
from edge.cli.main import main
from edge.store.events import Event
from edge.store.store import Store
from tools.benchmark.simulated_site import MOSQUITTO, Mosquitto

pytestmark = pytest.mark.slow

CLOCK = '[clock]\nsource = "system"\nzone = "Europe/London"\n'
ADMIN = full_admin("a test")


def test_a_day_at_one_door(pages, rig, store, page_of, scenes, foveagate):
    inputs = "[inputs]\ndoor_contact = 23\nexits_signalled = true\n"
    rig.wire(23, 0)
    with closing(Wiegand()) as reader:
        pages.start(CLOCK + inputs + reader.config, policy=["face+pin", "card+pin"])
        console = pages.console()
        console.log_in()
        the_report_names_nobody_without_a_log(console)
        pin = a_card_holder_is_asked_for_a_card(console)
        a_pin_before_its_card_gets_a_true_answer(pages.screen(), rig, reader, pin)
        the_report_keeps_whoever_was_suspended_later(console, page_of)
        a_member_who_cannot_enter_is_told_why(console, foveagate, page_of)
        a_first_face_brings_a_pin(console, store, page_of, scenes)
        losing_a_card_or_pin_speaks_of_learned_faces(console)
        a_renaming_shows_the_old_name(console)
        two_passwords_are_reset_in_turn(pages, console, store)
        errors_are_in_plain_words(console)
        alarms_stand_until_they_are_acknowledged(pages, console, rig)


def the_report_names_nobody_without_a_log(console):
    for month, cause in ("2020-01", "nothing of this month"), ("2999-01", "has not begun"):
        console.open(f"/report?month={month}")
        console.sees(cause)
        console.never_mentions("Did not come")
    with console.page.expect_download() as started:
        console.follow("Download CSV")
    assert len(started.value.path().read_text().splitlines()) == 1


def a_card_holder_is_asked_for_a_card(console):
    console.open("/people/new")
    assert not re.search(r"\d", console.field("Hours").get_attribute("placeholder"))
    console.fill({"Name": "dee"})
    console.field("A card, without a face").check()
    console.press("Add")
    console.sees("They have no card")
    pin = console.find(".pin strong").inner_text()
    console.fill({"Or type its number": "4711"})
    console.press("Add")
    console.sees("The card 4711 is theirs")
    return pin


def a_pin_before_its_card_gets_a_true_answer(screen, rig, reader, pin):
    reader.type(f"{pin}#")
    screen.sees("first, or begin with your number")
    reader.tap(4711)
    screen.sees("Enter your PIN")
    screen.tap(pin)
    screen.sees("Welcome dee")
    rig.logged("card_and_pin", "dee")
    assert "wrong_pin" not in dict(rig.events())


def the_report_keeps_whoever_was_suspended_later(console, page_of):
    console.open(page_of("bob"))
    console.press("Suspend")
    console.sees("They are suspended")
    console.open("/report")
    console.sees("ann, bob, cy.")


def a_member_who_cannot_enter_is_told_why(console, foveagate, page_of):
    foveagate("group", "Early", "--hours", "06:00-08:00")
    assert foveagate("access", "dee", "--group", "Early", "--hours", "20:00-22:00").status == 0
    console.open(page_of("dee"))
    console.sees("Cannot enter today, because their own hours never meet their group's")


def a_first_face_brings_a_pin(console, store, page_of, scenes):
    store.people.add("eve")
    console.open(page_of("eve"))
    console.field("From photos").check()
    console.find("[name=photos]").set_input_files(sorted((scenes / "stranger").iterdir())[:2])
    console.field("They consent").check()
    console.press("Add faces")
    expect(console.find(".pin strong")).to_have_text(re.compile(r"^\d{6}$"))
    console.never_mentions("No way in")


def losing_a_card_or_pin_speaks_of_learned_faces(console):
    asked = []
    console.page.on("dialog", lambda question: asked.append(question.message))
    console.fill({"Or type its number": "4712"})
    console.press("Add")
    console.sees("The card 4712 is theirs")
    for button, result in ("Revoke", "The card is revoked"), ("Make a new PIN", "types this"):
        console.press(button)
        console.sees(result)
        console.sees("had learned of them are erased")
        assert "has learned of them" in asked.pop()


def a_renaming_shows_the_old_name(console):
    console.fill({"Name": "Evelyn"})
    console.press("Rename")
    console.sees("Their name is now Evelyn")
    console.open("/audit")
    console.sees("Evelyn: Renamed: was eve")


def two_passwords_are_reset_in_turn(pages, console, store):
    names, other, codes = ["kim", "lee"], pages.console(), []
    for name in names:
        logins.add(store, ADMIN, name, PASSWORD)
    other.log_in("kim")
    console.open("/admins")
    for name in names:
        console.find("li", has_text=name).get_by_text("Reset password").click()
        console.confirm()
        codes += re.findall(r"\w{4}-\w{4}-\w{4}", console.shown(f"Give {name}").inner_text())
    other.open("/more")
    other.fill({"Your name": "kim", "Password": PASSWORD})
    other.press("Log in")
    other.sees("Wrong name or password")
    for name, code in zip(names, codes, strict=True):
        other.open("/setup")
        other.set_up(code, name)


def errors_are_in_plain_words(console):
    console.open("/nothing")
    console.sees("There is no such page here")
    console.open("/why")
    console.field("A photo").check()
    cut_short = {
        "name": "a.png",
        "mimeType": "image/png",
        "buffer": console.page.screenshot()[:999],
    }
    console.find("[name=photo]").set_input_files(cut_short)
    console.press("Explain")
    console.sees("damaged image; save or send it again")


def alarms_stand_until_they_are_acknowledged(pages, console, rig):
    console.open()
    wait_for(lambda: rig.admin("health")["lock"] == "locked")
    console.never_mentions("acknowledged")
    rig.wire(23, 1)
    rig.logged("forced")
    rig.wire(23, 0)
    pages.door.kill()
    pages.door.wait()
    pages.start_door()
    for text in "Door opened while locked", "after a crash or a power cut":
        expect(console.find("#alarms")).to_contain_text(text)
    console.press("Acknowledge")
    console.sees("The alarms are acknowledged")
    expect(console.find("#alarms")).to_be_empty()
    pages.door.terminate()
    assert (pages.door.wait(), (rig.state / "running").exists()) == (0, False)


def test_a_day_at_two_doors(
    pages, rig, store, tmp_path, scenes, fakes, monkeypatch, capsys, request
):
    def command(door, *words):
        capsys.readouterr()
        assert main(["--state", str(door.state), "--config", str(door.config), *words]) == 0
        return capsys.readouterr().out

    if not MOSQUITTO:
        require("mosquitto")
    broker = Mosquitto(tmp_path / "mosquitto")
    request.addfinalizer(broker.kill)
    broker.start()
    mqtt = f'[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}\ntls = false\n'
    mqtt += 'home_assistant = false\nname = "Front"\n'
    pages.configure(CLOCK + mqtt)
    code = command(rig, "doors", "invite", "Back").split()[-1]
    rig.launch("bridge")
    pages.start_web(meanwhile=pages.start_door)

    (tmp_path / "back").mkdir()
    back = Rig(tmp_path / "back", tmp_path / "back/state", scenes, fakes, monkeypatch)
    request.addfinalizer(back.close)
    backs_pages = pages.at(back)
    backs_pages.configure(f'[clock]\nzone = "Asia/Tokyo"\n{mqtt}')
    command(back, "doors", "join", code)
    with closing(Store(back.state)) as backs_store:
        logins.add(backs_store, ADMIN, "manager", PASSWORD)
        backs_store.events.add([Event(1e9, False, "fault", detail="camera: absent")], 100)
    store.events.add([Event(1.1e9, False, "bell")], 100)  # later, though it arrives first
    bridge = back.launch("bridge")
    backs_pages.start_web(meanwhile=backs_pages.start_door)
    consoles = console, backs_console = pages.console(), backs_pages.console()

    for each in consoles:
        each.log_in()
        each.open("/doors")
        each.sees("time zone Asia/Tokyo, and the primary by Europe/London")
        each.sees("Its clock is not set")
        expect(each.shown("not up to date")).to_have_count(0)
        each.never_mentions("up to date")
    a_followers_events_are_in_order_and_its_faults_stand(console)
    backs_console.open()
    expect(backs_console.find("#health code")).to_contain_text(["foveagate clock set"])
    backs_console.shown("Hold open, unlock hours").click()
    backs_console.press("Hold open")
    expect(backs_console.find("[role=alert] code")).to_have_text("foveagate clock set")
    backs_console.never_mentions("`")
    backs_console.open("/doors")
    a_lockdown_is_for_one_door_or_all(console, rig, back)
    the_doors_page_follows_a_lockdown(console, lambda *end: command(back, "lockdown", *end))

    assert command(rig, "doors", "lockdown", "--all").count("is locked down") == 2
    console.press("Expel")
    console.sees("These doors are expelled")
    bridge.kill()  # so that it reports at once
    back.launch("bridge")
    backs_console.sees("It has been expelled")


def a_followers_events_are_in_order_and_its_faults_stand(console):
    console.open()
    expect(console.find("#alarms li")).to_have_text([re.compile(r"camera: absent\s+At Back")])
    console.follow("Events")
    rows = console.find("#log li")
    expect(rows).to_have_text([re.compile("At Front"), re.compile("At Back")])
    console.find("[name=door]").select_option("Back")
    console.press("Filter")
    expect(rows).to_have_text([re.compile("At Back")])


def a_lockdown_is_for_one_door_or_all(console, *doors):
    def modes_become(*modes):
        wait_for(lambda: tuple(door.admin("health")["mode"] for door in doors) == modes)

    console.open()
    console.shown("Hold open, unlock hours").click()
    console.press("Lock down this door")
    console.sees("People can still come in at Back")
    modes_become("lockdown", "normal")
    console.press("Lock down all doors")
    console.sees("Back is in lockdown")
    modes_become("lockdown", "lockdown")
    began = console.find("#recent li", has_text="Lockdown began")
    expect(began).to_contain_text(["manager", "manager"])
    console.press("End it at all doors")
    console.sees("Back is out of lockdown")
    modes_become("normal", "normal")


def the_doors_page_follows_a_lockdown(console, lock_down_at_the_follower):
    console.open("/doors")
    card = console.find("section", has_text="Back")
    card.get_by_role("button", name="Lock down").click()
    console.sees("Back is locked down")
    assert "lockdown" in card.locator(".tag").all_inner_texts()
    lock_down_at_the_follower("--end")
    expect(card.get_by_role("button")).to_have_text(["Unlock", "Lock down", "Expel"])
    assert "lockdown" not in card.locator(".tag").all_inner_texts()
