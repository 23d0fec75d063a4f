"""The commands that list, rename, export and erase people."""

from collections import Counter
from pathlib import Path

import click

from edge.cli import env
from edge.cli.access import tell_obstacle
from edge.cli.options import PATH, either, flag, foveagate, json_option
from edge.errors import UsageError
from edge.terminal import count, note, result, say, write_csv


@foveagate.command()
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--group", default="", metavar="NAME|none", help="Only the members of that group.")
@flag("--no-face", help="Only those who have no face enrolled.")
@flag("--no-way-in", help="Only those who cannot enter.")
@flag("--lapsed", help="Only those who have lapsed.")
@json_option
@flag("--csv", "as_csv", help="Write the members' list, as import reads it.")
def people(words: tuple[str, ...], group: str, as_json: bool, as_csv: bool, **only: bool) -> None:
    """List who may enter, how and when.

    Each WORD is a part of a name, or a number, an id or a card, to search for.
    """
    from edge.admin.people import bulk
    from edge.admin.people.access_summary import summariser

    either("as_json", "as_csv")
    conditions = tuple(each for each in bulk.CONDITIONS if only[each])
    search = bulk.Search(" ".join(words), group, conditions)
    if as_csv and any(search):
        raise UsageError("people --csv writes the whole list, and takes no words to search for")
    with env.store() as store:
        if as_csv:
            from edge.admin.lists import members

            write_csv(members.export(store, env.actor()))
            return
        summarise = summariser(store, env.usable_config(), env.clock()())
        found = bulk.search(store, summarise, search)[0]
    bearers = Counter(account.person.name for account in found)
    for account in found:
        name, (how, when, obstacle, not_today) = account.person.name, summarise(account)
        text = f"{name}: {count(account.faces, 'face', 'faces')}"
        text += f"{', a twin' * bool(account.person.twin)}, number {account.person.number}. "
        text += f"Cannot enter. {obstacle}" if obstacle else f"{how}. {when}."
        text += f" {not_today}" * bool(not_today)
        own = {"number": account.person.number} if bearers[name] > 1 else {}
        result(as_json, {"name": name, "faces": account.faces, **own}, text)
    if not found:
        what = f'"{search.text}"' if search.text else "that"
        note(f"Nobody matches {what}." if any(search) else f"Nobody is enrolled in {store.folder}.")


@foveagate.command()
@click.argument("old")
@click.argument("new")
def rename(old: str, new: str) -> None:
    """Change a name, and keep everything else."""
    from edge.admin.people import accounts

    with env.store() as store:
        person = accounts.find(store, old).person
        renamed = accounts.rename(store, env.actor(), person.token, new).person
        say(f"{person.name}: now called {renamed.name}")
        if len(accounts.named(store, new)) > 1:
            note(f"Somebody else has that name too, so give commands number:{person.number}.")


@foveagate.command()
@click.argument("name")
@click.option("--remove", type=click.IntRange(1, 1 << 62), metavar="ID", help="Erase this face.")
@flag("--remove-learned", help="Erase the faces that the door has learned.")
@json_option
def faces(name: str, remove: int | None, remove_learned: bool, as_json: bool) -> None:
    """List a person's faces.

    Erasing an enrolled face erases the learned ones too. Erasing any face makes the other doors
    drop what they have learned of that person.
    """
    from edge.admin.people import accounts, faces

    either("remove", "remove_learned")
    with env.store() as store:
        token = accounts.find(store, name).person.token
        if remove or remove_learned:
            from edge.training.setups import recogniser_of

            if remove:
                account = faces.remove_face(store, env.actor(), token, remove, recogniser_of(store))
            else:
                account = faces.remove_learned(store, env.actor(), token, recogniser_of(store))
            left = count(account.faces, "face", "faces")
            note(f"Erased. {account.person.name} has {left} enrolled.")
            tell_obstacle(store, account)
        for face in accounts.faces_of(store, token):
            record = {"id": face.id, "day": face.day and str(face.day), "origin": face.origin}
            result(as_json, record, f"{face.id}: {face.origin}, {face.day or 'undated'}")
        if fault := faces.enrolment_fault(store, token):
            note(fault)


@foveagate.command()
@click.argument("name")
@flag("--faces", help="Erase only their faces and consent. They keep their limits and PIN.")
def remove(name: str, faces: bool) -> None:
    """Erase a person.

    This cannot be undone. A running door refuses them at once.
    """
    from edge.admin.people import accounts

    with env.store() as store:
        if faces:
            token = accounts.find(store, name).person.token
            tell_obstacle(store, accounts.erase_faces(store, env.actor(), token))
        else:
            accounts.remove_named(store, env.actor(), name)
        say(f"{name}: {'faces erased' if faces else 'erased'}")
        if accounts.erasure_is_pending(store):
            note(
                "Another program is reading the store, so the erased data is still on the disk. "
                "The door overwrites it when that has ended."
            )


@foveagate.command()
@click.argument("name")
@click.argument("file", type=PATH, metavar="FILE.zip")
def export(name: str, file: Path) -> None:
    """Write all that is held about a person.

    The file has their limits, faces, record of consent, events and audit trail. It names any other
    doors that may hold more.
    """
    from edge.admin.people import accounts
    from edge.admin.reports.person_export import export_person
    from edge.files import replacing

    env.require_outside(file)
    if file.exists() and file.suffix.lower() != ".zip":
        raise UsageError(f"{file}: not a .zip file, so it is not overwritten")
    zone = env.config("clock").clock.zone
    with env.store() as store:
        person = accounts.find(store, name).person
        with replacing(file) as output:
            lacking = export_person(store, env.actor(), person.token, zone, output)
    say(f"{person.name}: exported to {file}")
    if lacking:
        note(lacking)
