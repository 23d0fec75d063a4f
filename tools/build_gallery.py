"""Trains each person's SOMs from a folder of photos, and exports them for `foveagate import`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from edge.admin.enrolment.galleries import train_people
from edge.errors import InputError
from edge.formats.gallery import MAX_PEOPLE, Archive, write_archive
from edge.recognition.recogniser import Recogniser
from edge.terminal import exit_status, note, progress, say
from edge.training.intake import faces_of, unused_entries
from edge.vision.photos import people_in


def build(arguments: Namespace) -> int:
    photos = people_in(arguments.folder)
    for line in unused_entries(arguments.folder, photos):
        note(line)
    if len(photos) > MAX_PEOPLE:
        raise InputError(f"{arguments.folder}: a gallery holds {MAX_PEOPLE} people at most")
    if arguments.file.is_dir() or not arguments.file.parent.is_dir():
        raise InputError(f"{arguments.file}: give a file's name, in a folder that exists")
    if arguments.file.exists() and arguments.file.stat().st_size:
        try:
            Archive(arguments.file).close()
        except InputError:
            raise InputError(f"{arguments.file}: exists and is no gallery, so it is kept") from None
    recogniser, problems = Recogniser.embedded(), []

    def refuse(error: InputError) -> None:
        note(str(error))
        problems.append(error)

    offers = progress(faces_of(photos.items(), recogniser), "people")
    people = write_archive(
        arguments.file, recogniser.fingerprint, train_people(offers, recogniser, refuse)
    )
    say(f"{arguments.file}: {people} {'person' if people == 1 else 'people'}")
    return 1 if problems else 0


def main(argv: list[str] | None = None) -> int:
    parser = ArgumentParser("python -m tools.build_gallery", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR", help="one sub-folder a person")
    parser.add_argument("file", type=Path, metavar="FILE", help="the gallery to write")
    arguments = parser.parse_args(argv)
    return exit_status(lambda: build(arguments))


if __name__ == "__main__":
    sys.exit(main())
