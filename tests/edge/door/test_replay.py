"""`foveagate replay`, with a PIN, a card and learning."""

import shutil

import pytest
from people import ANN, STRANGER, visit, write

from edge.models.installed import networks_folder


@pytest.fixture
def replay(foveagate, store, tmp_path):
    def play(*options, person=ANN):
        write(tmp_path / str(person), visit(person))
        [record] = foveagate("replay", "--json", *options, tmp_path / str(person)).records
        assert record["granted"] == bool(record["person"])
        return record["reason"], record["person"]

    return play


def test_the_pin_is_typed_when_asked_for_and_the_store_is_unchanged(replay, foveagate, store):
    assert replay() == ("no_pin", None)
    pin = foveagate("pin", "--json", "--once", "ann").records[0]["pin"]
    before = list(store.sql.iterdump()), list(store.throttles.sql.iterdump())
    assert replay() == ("pin_needed", None)
    for _ in range(4):
        assert replay("--pin", f"{(int(pin) + 1) % 10**6:06}") == ("wrong_pin", None)
    assert replay("--pin", pin) == replay("--pin", pin) == ("face_and_pin", "ann")
    assert replay("--pin", pin, person=STRANGER) == ("unknown", None)
    assert (list(store.sql.iterdump()), list(store.throttles.sql.iterdump())) == before


def test_the_card_is_shown_as_the_visit_begins(replay, foveagate):
    pin = foveagate("pin", "--json", "bob").records[0]["pin"]
    foveagate("card", "bob", "123,00306")
    card = "--card", "0008061234"
    assert replay("--policy", "card", *card) == ("card", "bob")
    assert replay("--policy", "card", "--card", "7") == ("unknown_card", None)
    assert replay("--policy", "card") == ("card_needed", None)
    assert replay("--policy", "card+pin", *card) == ("pin_needed", None)
    assert replay("--policy", "card+pin", *card, "--pin", pin) == ("card_and_pin", "bob")
    foveagate("lockdown")
    assert replay("--policy", "card", *card) == ("locked_down", None)


@pytest.mark.parametrize("option", [("--pin", "12345"), ("--pin", "12345x"), ("--card", "none")])
def test_a_mistyped_credential_is_named(foveagate, store, option):
    refused = foveagate("replay", *option, "anywhere")
    assert (refused.status, option[0][2:] in refused.err) == (2, True)


def test_beside_cmqe_a_card_with_a_face_still_needs_liveness(foveagate, shared, networks, state):
    def answer(visit):
        options = "--policy", "cmqe", "--policy", "card+face", "--card", "7"
        [record] = foveagate("replay", "--json", *options, shared / "faces/nuaa" / visit).records
        return record["reason"], record["granted"]

    shutil.copytree(networks, networks_folder(state))
    foveagate("models", "install")
    faces = shared / "faces/nuaa/live/0001/day2-1"
    foveagate("enrol", "ann", faces)
    foveagate("card", "ann", "7")
    prints = sorted((shared / "faces/nuaa/print/0001").iterdir())
    good_print = next(each for each in prints if answer(each) == ("recognised", True))  # by cmqe
    foveagate("enrol", "amy", faces, "--twin")  # which leaves them only the way with a card
    assert answer(good_print) == ("not_live", False)
    assert answer("live/0001/day2-2") == ("card_and_face", True)
