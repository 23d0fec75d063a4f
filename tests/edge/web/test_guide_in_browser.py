"""From the QR code to the first unlock, on a phone and with mistakes."""

import numpy as np
import pytest
from browsing import PASSWORD
from people import ANN, visit, write
from rig import wait_for

from edge.admin.actors import full_admin
from edge.admin.people import accounts
from edge.admin.system import logins

pytestmark = pytest.mark.slow


def test_from_the_qr_code_to_the_first_unlock_in_four_screens(pages, rig, store):
    for account in store.people.all():
        accounts.remove(store, full_admin("me"), account.person.token)
    logins.remove(store, full_admin("me"), "manager", last=True)
    write(rig.folder / "turned", [np.rot90(picture).copy() for picture in visit(ANN)])
    pages.start('[clock]\nsource = "system"', policy=None)
    phone, screen, visited = pages.console(), pages.screen(), set()
    phone.page.on("load", lambda page: visited.add(page.url.partition("#")[0]))
    phone.page.goto("about:blank")
    visited.clear()
    phone.open(f"/setup#code={logins.write_code(store.folder)}")
    phone.sees("first admin")
    phone.fill({"Your name": "Ida", "Password": PASSWORD, "Once more": "a slip of the hand"})
    phone.press("Set password")
    phone.sees("passwords differ")
    phone.fill({"Once more": PASSWORD})
    phone.press("Set password")
    phone.sees("join another door")
    phone.press("The time is right")
    phone.find("#clock .done").wait_for()
    phone.sees("Save and go on")
    phone.press("Save and go on")

    phone.sees("Stand where a visitor would")
    rig.show(rig.folder / "turned")
    wait_for(lambda: "camera" in rig.faults())
    phone.press("Check the picture")
    phone.sees("Turn the picture")
    rig.show("ann")
    wait_for(lambda: "camera" not in rig.faults())
    phone.press("Check the picture")
    phone.sees("The picture is upright")
    rig.show("nobody")
    phone.press("Test the lock")
    phone.sees("What did the lock do?")
    phone.press("It opened, and locked again")
    phone.sees("The lock opens, and locks again")
    phone.press("Test the keypad")
    phone.sees("Type 123")
    screen.tap("12")
    phone.sees("got 2 of the 10")
    screen.tap("1234567890")
    phone.sees("Every digit works")
    phone.follow("Next")

    phone.sees("Add somebody")
    phone.fill({"Name": "Ann"})
    phone.press("Add")
    phone.sees("tick the box")
    rig.show("ann")
    phone.find("[name=consented]").check()
    phone.press("Add")
    phone.sees("Now let them come in")
    screen.shows("pin")
    screen.tap(phone.find(".pin strong").inner_text())
    phone.sees("The door has opened for Ann")
    assert len(visited) == 4
    assert "wrong_pin" not in dict(rig.events())

    phone.follow("Next")
    phone.sees("no passphrase is set")
    (rig.folder / "root/media/foveagate").mkdir(parents=True)
    phone.fill({"A passphrase for it": PASSWORD, "Once more": PASSWORD})
    phone.fill({"Your own password": PASSWORD})
    phone.press("Set passphrase")
    phone.sees("was read back whole")
    phone.follow("Next")
    phone.sees("What the guide has checked")
    phone.never_mentions("not passed yet")
    phone.field("With all power off").check()
    phone.press("Save the ticks")
    phone.sees("Ticked by Ida")
    phone.press("Save, and close the guide")
    phone.sees("The guide is closed")
