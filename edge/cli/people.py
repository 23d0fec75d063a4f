"""The commands that list, rename, export and erase people."""

from argparse import Namespace

from edge.admin import people as operations
from edge.admin.reports import export_person
from edge.cli.access import tell_obstacle
from edge.cli.context import actor, config_of, require_outside, standing_of, store_of
from edge.errors import UsageError
from edge.files import replacing
from edge.store.store import Store
from edge.terminal import count, note, result, say


def people(arguments: Namespace) -> int:
    search = " ".join(arguments.search)
    if arguments.csv:
        if search:
            raise UsageError("people --csv writes the whole list, and takes no words to search for")
        from edge.cli.members import export as export_list

        return export_list(arguments)
    with store_of(arguments, create=False) as store:
        found = operations.search(store, search, -1)[0]
        standing = standing_of(store, arguments)
    for account in found:
        name, (how, when, obstacle) = account.person.name, standing(account)
        text = f"{name}: {count(account.faces, 'face', 'faces')}"
        text += f"{', a twin' * bool(account.person.twin)}, number {account.person.number}. "
        text += f"Cannot enter. {obstacle}" if obstacle else f"{how}. {when}."
        result(arguments.json, {"name": name, "faces": account.faces}, text)
    if not found:
        note(f'Nobody matches "{search}".' if search else f"Nobody is enrolled in {store.folder}.")
    return 0


def rename(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        old = store.people.require(arguments.name).person
        new = operations.rename(store, actor(), old.token, arguments.new).person
    say(f"{old.name}: now called {new.name}")
    return 0


def faces(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        token = store.people.require(arguments.name).person.token
        if arguments.remove or arguments.remove_learned:
            _remove_faces(store, token, arguments)
        for face in store.faces.of(token):
            record = {"id": face.id, "day": face.day and str(face.day), "origin": face.origin}
            result(arguments.json, record, f"{face.id}: {face.origin}, {face.day or 'undated'}")
    return 0


def _remove_faces(store: Store, token: str, arguments: Namespace) -> None:
    from edge.admin.faces import remove_face, remove_learned  # they are slow to import
    from edge.admin.setups import recogniser_of

    if arguments.remove:
        account = remove_face(store, actor(), token, arguments.remove, recogniser_of(store))
    else:
        account = remove_learned(store, actor(), token, recogniser_of(store))
    note(f"Erased. {account.person.name} has {count(account.faces, 'face', 'faces')} enrolled.")
    tell_obstacle(store, account, arguments)


def remove(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        if arguments.faces:
            token = store.people.require(arguments.name).person.token
            tell_obstacle(store, operations.erase_faces(store, actor(), token), arguments)
        else:
            operations.remove_named(store, actor(), arguments.name)
        say(f"{arguments.name}: {'faces erased' if arguments.faces else 'erased'}")
        if store.erasures.pending():
            note(
                "Another program is reading the store, so the erased data is still on the disk. "
                "The door overwrites it when that has ended."
            )
    return 0


def export(arguments: Namespace) -> int:
    require_outside(arguments.file, arguments)
    if arguments.file.exists() and arguments.file.suffix.lower() != ".zip":
        raise UsageError(f"{arguments.file}: not a .zip file, so it is not overwritten")
    zone = config_of(arguments, "clock").clock.zone
    with store_of(arguments, create=False) as store:
        person = store.people.require(arguments.name).person
        with replacing(arguments.file) as file:
            export_person(store, actor(), person.token, zone, file)
    say(f"{person.name}: exported to {arguments.file}")
    return 0
