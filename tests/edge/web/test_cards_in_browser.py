"""Tapping a card, in Chromium, in front of the real `run` and `web` processes."""

from contextlib import closing

import pytest
from fakes.readers import Wiegand
from rig import wait_for

from edge.admin.people import accounts

pytestmark = pytest.mark.slow


def test_the_wait_for_a_card_shows_itself_and_ends_with_the_page(pages, rig, store):
    def wait_for_a_card():
        console.press("Add a card by tapping it")
        console.sees("Waiting for a card")
        with console.page.expect_response("**/cards/tap"):
            pass

    with closing(Wiegand()) as reader:
        pages.start(reader.config, policy="card")
        console, ann = pages.console(), accounts.find(store, "ann").person.token
        console.log_in()
        console.open(f"/people/{ann}")
        wait_for_a_card()
        reader.send("10" * 24)
        console.sees("the reader sent 48 bits")

        wait_for_a_card()
        console.follow("Events")
        reader.tap(666)
        wait_for(lambda: rig.cue() != "hint")
        reader.tap(666)
        rig.logged("unknown_card")

        console.page.go_back()
        wait_for_a_card()
        reader.tap(8061234)
        console.sees("123:306 as a facility code")
    assert accounts.find(store, "ann").cards == ("8061234",)
