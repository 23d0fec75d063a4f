"""The commands that say who may enter, when, and with what."""

from argparse import Namespace
from dataclasses import replace

from edge.access.hours import parse_hours
from edge.access.permission import Permission, parse_day
from edge.admin.reports import account_record, export_person
from edge.cli.context import config_of, require_outside, store_of
from edge.cli.output import count, note, progress, result, say
from edge.errors import UsageError
from edge.files import replacing
from edge.hardware.clock import local_now
from edge.store.accounts import Account, Accounts

_NO_LIMIT = {"none", "always"}


def access(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        accounts = Accounts(store)
        if getattr(arguments, "last_day", None) and not arguments.sure:
            _refuse_erasure(accounts.named(arguments.name), arguments)

        def change() -> Account:
            account = accounts.named(arguments.name)
            if (permission := _changed(account.permission, arguments)) != account.permission:
                accounts.set_permission(account.person.id, permission)
            if arguments.consent == "today":
                accounts.set_consent(account.person.id, local_now().date())
            elif arguments.consent is not None:
                day = None if arguments.consent in _NO_LIMIT else parse_day(arguments.consent)
                accounts.set_consent(account.person.id, day)
            return accounts.named(arguments.name)

        account = store.with_disk_reserve(change)
    result(arguments.json, account_record(account), _in_words(account))
    if account.permission.pin_alone and not account.pin_hash:
        note("They have no PIN yet; `foveagate pin NAME` makes one.")
    return 0


def add(arguments: Namespace) -> int:
    permission = _changed(Permission(pin_alone=True), arguments)
    with store_of(arguments, create=True) as store, store.transaction():
        account = Accounts(store).add_without_face(arguments.name, permission)
        new = Accounts(store).new_pin(account.person.id)
    _tell_pin(account, new, arguments.json)
    return 0


def pin(arguments: Namespace) -> int:
    if bool(arguments.name) == arguments.missing:
        raise UsageError("pin takes either NAME or --missing")
    with store_of(arguments, create=False) as store:
        accounts = Accounts(store)
        chosen = accounts.without_pin() if arguments.missing else [accounts.named(arguments.name)]
        for account in progress(chosen, "people"):
            _tell_pin(account, accounts.new_pin(account.person.id), arguments.json)
    return 0


def export(arguments: Namespace) -> int:
    require_outside(arguments.file, arguments)
    if arguments.file.exists() and arguments.file.suffix.lower() != ".zip":
        raise UsageError(f"{arguments.file}: not a .zip file, so it is not overwritten")
    with store_of(arguments, create=False) as store:
        account = Accounts(store).named(arguments.name)
        with replacing(arguments.file) as file:
            export_person(store, account, config_of(arguments, "clock").clock.zone, file)
    say(f"{account.person.name}: exported to {arguments.file}")
    return 0


def _refuse_erasure(account: Account, arguments: Namespace) -> None:
    before = config_of(arguments, "retention").retention.erases_before(local_now().date())
    if account.would_lose_faces(_changed(account.permission, arguments), before):
        raise UsageError(
            "that last day is so long ago that the door would erase their faces within a minute, "
            "so nothing was changed; if it is right, add --sure"
        )


def _changed(permission: Permission, arguments: Namespace) -> Permission:
    parsers = {"hours": parse_hours, "first_day": parse_day, "last_day": parse_day}
    changes = {
        key: None if typed.strip().lower() in _NO_LIMIT else parse(typed)
        for key, parse in parsers.items()
        if (typed := getattr(arguments, key, None)) is not None
    }
    flags = {key: getattr(arguments, key, None) for key in ("suspended", "pin_alone")}
    changes |= {key: flag for key, flag in flags.items() if flag is not None}
    return replace(permission, **changes)  # type: ignore[arg-type]


def _tell_pin(account: Account, new: str, as_json: bool) -> None:
    id, name = account.person[:2]
    keys = f"{id} {new}" if account.permission.pin_alone else f"{new}, after their face"
    text = f"{name}: number {id}, PIN {new} (they type {keys}, and Enter)"
    result(as_json, {"name": name, "number": id, "pin": new}, text)


def _in_words(account: Account) -> str:
    record = account_record(account)
    parts = [
        f"number {record['number']}",
        "suspended" * record["suspended"],
        record["hours"] or "at any hour",
        *(f"{key} {record[key]}" for key in ("from", "until") if record[key]),
        count(record["faces"], "face", "faces"),
        "has a PIN" if record["has_pin"] else "no PIN",
        "may enter by number and PIN alone" * record["pin_alone"],
        record["consent"] and f"consent given {record['consent']}",
    ]
    return f"{record['name']}: {'; '.join(filter(None, parts))}"
