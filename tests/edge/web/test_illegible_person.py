"""A person's page says that they must be enrolled again."""

import pytest

from edge.admin.people import accounts
from edge.store.templates import Templates
from edge.training.setups import retrain

WARNING = "Their enrolled faces are covered"


@pytest.fixture
def ann(store, recogniser, monkeypatch):
    person = accounts.find(store, "ann").person
    monkeypatch.setattr("edge.recognition.recogniser.illegibility", lambda *_: 1)
    retrain(store, recogniser, [person])
    return person


def test_the_page_and_the_command_warn_of_that_person_alone(ann, manager, page_of, foveagate):
    for name, is_warned in ("ann", True), ("bob", False):
        assert (WARNING in manager.get(f"/admin{page_of(name)}").text) == is_warned
        assert (WARNING in foveagate("faces", name).err) == is_warned


def test_a_template_of_another_version_proves_nothing(ann, store, recogniser, manager, page_of):
    template = Templates(store, recogniser.fingerprint).template(ann.token)
    Templates(store, "older").put(ann.token, template, None)
    store.switch(recogniser.setup, "older")
    page = manager.get(f"/admin{page_of('ann')}")
    assert (page.status_code, WARNING in page.text) == (200, False)
