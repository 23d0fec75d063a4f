import pytest
from people import ANN, visit, write

from edge.access.hours import parse_hours
from edge.access.rules import Group
from edge.admin.people import accounts


def test_each_limit_can_be_set_and_lifted_alone(foveagate, store):
    foveagate("access", "ann", "--hours", "Sat 22:00-06:00", "--from", "2027-01-01", "--pin-alone")
    foveagate("access", "ann", "--until", "2027-02-01", "--sure", "--consent", "2026-12-24")
    foveagate("suspend", "ANN")
    [record] = foveagate("access", "--json", "ann", "--from", "none").records
    assert record == {
        "name": "ann", "number": 1, "faces": 5, "twin": False, "has_pin": False, "pin_alone": True,
        "hours": "Sat 22:00-06:00 (next day)", "from": None, "until": "2027-02-01",
        "suspended": True, "consent": "2026-12-24",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("command", "cause", "status"),
    [
        (["access", "ann", "--hours", "8-9", "--consent", "01/02/2027"], "not a date", 2),
        (["access", "ann", "--until", ""], "not a date", 2),
        (["access", "ann", "--hours", ""], "write hours like", 2),
        (["access", "ann", "--until", "2017-03-31"], "add --sure", 2),
        (["access", "ann", "--from", "2027-02-01", "--until", "2027-01-01"], "cannot end", 1),
        (["access", "ann", "--until", "2027-03-31 25:00"], "a date and a time", 2),
        (["access", "ann", "--group", "staff"], "no group called", 1),
        (["add", "Ann"], "enrolled already", 1),
        (["suspend", "nobody"], "nobody of that name", 1),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(foveagate, store, command, cause, status):
    revision, done = store.revision(), foveagate(*command)
    assert (done.status, cause in done.err, store.revision()) == (status, True, revision)


def test_pins_are_made_once_for_those_who_have_none(foveagate, store):
    foveagate("pin", "bob")
    assert [r["name"] for r in foveagate("pin", "--missing", "--json").records] == ["ann", "cy"]
    assert foveagate("pin", "--missing", "--json").records == []


def test_replay_follows_the_rules_in_the_doors_zone(foveagate, store, tmp_path):
    write(tmp_path / "ann", visit(ANN))
    (tmp_path / "door.toml").write_text('[clock]\nzone = "Asia/Tokyo"')
    foveagate("access", "ann", "--hours", "Mon 08:00-09:00")

    def reason(at, *policy):
        config = "--config", tmp_path / "door.toml"
        done = foveagate(*config, "replay", "--json", "--at", at, *policy, tmp_path / "ann")
        assert done.records[0]["granted"] == (done.records[0]["reason"] == "recognised")
        return done.records[0]["reason"]

    assert reason("2027-02-28 23:30Z", "--policy", "cmqe") == "recognised"
    assert reason("2027-03-01 08:30Z", "--policy", "cmqe") == "outside_hours"
    assert reason("2027-03-01 08:30") == "no_pin"
    foveagate("pin", "ann")
    assert reason("2027-03-01 08:30") == "pin_needed"


def test_a_guest_with_a_start_an_end_and_a_pin_that_works_once(foveagate, store):
    times = "--from", "2099-03-01 09:00", "--until", "2099-03-01T17:30"
    done = foveagate("add", "Gus", *times, "--once")
    assert done.out.startswith("Gus: number 4, PIN ")
    assert f"they type 4 {done.out.split()[4]}, and Enter" in done.out
    assert foveagate("people", "gus").out == (
        "Gus: 0 faces, number 4. Number and PIN (once). "
        "From 2099-03-01 09:00, until 2099-03-01 17:30. "
        "Cannot enter today, because their access has not begun. "
        "They can next enter on Sunday 2099-03-01 at 09:00.\n"
    )
    store.credentials.spend_pin(accounts.find(store, "gus"))
    store.credentials.clear_spent_pins()
    assert "Gus" not in foveagate("pin", "--missing").out
    assert "Cannot enter. They have no PIN" in foveagate("people", "gus").out


def test_groups_are_given_and_taken(foveagate, store):
    store.groups.save(Group("a" * 32, "Staff", parse_hours("Mon-Fri 08:00-18:00")))
    foveagate("add", "Gus", "--group", "staff")
    assert "As Staff (Mon-Fri 08:00-18:00)." in foveagate("people", "gus").out
    assert foveagate("access", "--json", "gus").records[0]["groups"] == ["Staff"]
    assert "groups" not in foveagate("access", "--json", "gus", "--group", "none").records[0]


def test_extending_someone_whose_faces_have_gone_says_what_is_missing(foveagate, store):
    foveagate("pin", "ann")
    foveagate("access", "ann", "--until", "2020-01-01", "--sure")
    store.faces.expire(accounts.find(store, "ann").person.token)
    done = foveagate("access", "ann", "--until", "2099-01-01")
    assert done.err.startswith("ann cannot enter. They have no face enrolled. Add one")


def test_a_mistake_in_the_configuration_stops_no_suspension(foveagate, store, tmp_path):
    (tmp_path / "door.toml").write_text("[door\n")
    assert foveagate("--config", tmp_path / "door.toml", "suspend", "ann").status == 0
    assert accounts.find(store, "ann").rules.suspended
