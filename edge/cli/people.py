"""The commands that change and list who is enrolled."""

from argparse import Namespace
from contextlib import closing

from edge.cli.context import store_of
from edge.cli.intake import faces_of
from edge.cli.output import Problems, count, note, progress, result, say
from edge.errors import UsageError
from edge.recognition import enrolment
from edge.recognition.archive import Archive
from edge.recognition.recogniser import Recogniser
from edge.vision.photos import files_under, people_in


def enrol(arguments: Namespace) -> int:
    if arguments.folder and arguments.name is None:
        photos = people_in(arguments.folder)
    elif arguments.photos and not arguments.folder:
        given = arguments.photos
        photos = {
            arguments.name: [f for p in given for f in (p.is_dir() and files_under(p)) or [p]]
        }
    else:
        raise UsageError("enrol takes either NAME PHOTO... or --from DIR")
    recogniser, problems = Recogniser(), Problems()
    with store_of(arguments, create=True) as store:
        for name, faces in faces_of(photos, recogniser.locator, problems):
            with problems.reported():
                _report(name, enrolment.enrol(store, recogniser, name, faces))
    return problems.status


def import_(arguments: Namespace) -> int:
    recogniser, problems = Recogniser(), Problems()
    with closing(Archive(arguments.file, recogniser)) as archive:
        for index in progress(range(len(archive)), "people checked"):
            archive.person(index)  # so that a damaged file changes nothing
        with store_of(arguments, create=True) as store:
            for name, faces, template in map(
                archive.person, progress(range(len(archive)), "people")
            ):
                with problems.reported():
                    _report(name, enrolment.enrol(store, recogniser, name, faces, template))
    return problems.status


def people(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        entries = store.people()
    for _, name, _, faces in entries:
        text = f"{name}: {count(faces, 'face', 'faces')}"
        result(arguments.json, {"name": name, "faces": faces}, text)
    if not entries:
        note("Nobody is enrolled.")
    return 0


def remove(arguments: Namespace) -> int:
    with store_of(arguments, create=False) as store:
        store.remove(arguments.name)
    say(f"{arguments.name}: erased")
    return 0


def _report(name: str, added: int) -> None:
    say(f"{name}: {count(added, 'face', 'faces')} added" if added else f"{name}: no new faces")
