import inspect
import io
import pkgutil
from datetime import date, datetime
from importlib import import_module
from unittest.mock import Mock

import pytest

import edge.admin
from edge.admin.actors import Actor, NotAllowedError
from edge.admin.enrolment.batch import Options
from edge.admin.people import accounts
from edge.admin.site import modes
from edge.config import Config
from edge.store.admins import Role
from edge.store.audit import AuditFilter
from edge.training.setups import recogniser_of

OPERATOR = Actor("porter", Role.OPERATOR)
FOR_OPERATORS = {"unlock", "log_out", "change_password"}
# These are steps inside the transaction of an operation that has checked the role.
STEPS = {"apply_terms", "take_card", "write_card", "write_faces", "write_person", "write_pin"}
STEPS |= {"audit_terms", "incoming", "settle_doubles", "write_entries"}


def operations():
    """Yields every public function of the package that takes an actor."""
    for found in pkgutil.walk_packages(edge.admin.__path__, "edge.admin."):
        for name, function in inspect.getmembers(import_module(found.name), inspect.isfunction):
            is_own = function.__module__ == found.name and not name.startswith("_")
            if is_own and "actor" in inspect.signature(function).parameters:
                yield function


def test_every_operation_refuses_an_operator(store, state, monkeypatch):
    monkeypatch.setattr("edge.admin.system.clock.set_clock", outside := Mock())
    arguments = {
        **{"store": store, "actor": OPERATOR, "folder": state, "state": state, "config": Config()},
        **{"token": accounts.find(store, "ann").person.token, "name": "ann", "text": None},
        **{"recogniser": recogniser_of(store), "faces": [], "options": Options(), "terms": {}},
        **dict.fromkeys(["password", "passphrase"], "a long enough secret"),
        **dict.fromkeys(["first", "last"], date(2099, 3, 1)),
        **{"country": None, "region": None, "moment": datetime(2099, 3, 1), "file": io.BytesIO()},
        **{"ask": outside, "here": outside, "action": "lockdown"},
    }
    before, tried = (store.revision(), list(store.audit.all(AuditFilter()))), 0
    for operation in operations():
        if operation.__name__ in FOR_OPERATORS | STEPS:
            continue
        parameters = inspect.signature(operation).parameters.values()
        given = [arguments.get(p.name, Mock()) for p in parameters if p.default is p.empty]
        with pytest.raises(NotAllowedError):
            result = operation(*given)
            next(getattr(result, "gen", result), None)  # a generator or a context starts late
        tried += 1
    assert tried > 45
    assert (store.revision(), list(store.audit.all(AuditFilter()))) == before
    assert not outside.called


def test_an_operator_unlocks_under_their_own_name(store):
    modes.unlock(store, OPERATOR, door := Mock(return_value={}))
    door.assert_called_once_with("unlock", by="porter")
    assert store.audit.newest(AuditFilter(), 1)[0].actor == "porter"
