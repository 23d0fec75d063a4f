"""`foveagate enrol` and `import`."""

from argparse import Namespace
from contextlib import closing, suppress
from pathlib import Path

from edge.admin import enrolment
from edge.admin.capture import Guide
from edge.admin.setups import recogniser_of
from edge.cli.asking import go_ahead, listing
from edge.cli.camera import door_frames
from edge.cli.context import config_of, config_path, store_of
from edge.cli.intake import faces_of, people_to_enrol
from edge.cli.output import Problems, count, note, progress, say
from edge.errors import InputError, UsageError
from edge.formats.gallery import Archive, Trained
from edge.hardware.frames import Frames
from edge.recognition.cache import GalleryCache
from edge.store import removals, snapshots
from edge.store.accounts import Accounts
from edge.store.names import clean_name
from edge.store.people import Store
from edge.vision.photos import entries


def enrol(arguments: Namespace) -> int:
    photos, problems = _photos_of(arguments), Problems()
    with store_of(arguments, create=True) as store:
        cache = GalleryCache(store, recogniser_of(store))
        if arguments.camera:
            _add(_at_the_camera(arguments, cache), cache, arguments, problems)
        for name, faces in faces_of(photos, cache.recogniser, problems):
            add = _add_unless_removed if arguments.folder else _add
            add(Trained(name, faces, None), cache, arguments, problems)
        _remind_of_pins(store, arguments)
    return problems.status


def import_(arguments: Namespace) -> int:
    problems = Problems()
    with closing(Archive(arguments.file)) as archive:
        # Everybody is read first, so that a damaged file changes nothing.
        names = [
            clean_name(archive.person(i).name) for i in progress(range(len(archive)), "people")
        ]
        amount = count(len(names), "person", "people")
        say(f"Made on {archive.made}, with {amount}: {listing(names)}")
        if arguments.dry_run:
            return 0
        go_ahead("Add them to this door?")
        with store_of(arguments, create=True) as store:
            cache = GalleryCache(store, recogniser_of(store))
            with store.transaction():
                if copy := store.keep("import"):
                    note(f"To undo this: foveagate restore {copy}")
            snapshots.prune(store.folder, "import")
            for index in progress(range(len(archive)), "people"):
                person = archive.person(index, cache.recogniser)
                _add_unless_removed(person, cache, arguments, problems)
            _remind_of_pins(store, arguments)
    return problems.status


def _photos_of(arguments: Namespace) -> dict[str, list[Path]]:
    if arguments.camera:
        if arguments.name is None or arguments.folder or arguments.photos:
            raise UsageError("enrol --camera takes a NAME and no photos")
        return {}
    if arguments.folder and arguments.name is None:
        return people_to_enrol(arguments.folder)
    if arguments.folder or not arguments.photos:
        raise UsageError("enrol takes NAME PHOTO..., NAME --camera or --from DIR")
    if "." in arguments.name and Path(arguments.name[:255]).is_file():
        raise UsageError(f"{arguments.name} is a file; give the person's name before the photos")
    photos = [file for p in arguments.photos for file in (entries(p) if p.is_dir() else [p])]
    for folder in filter(Path.is_dir, photos):
        raise UsageError(f"{folder.parent} has sub-folders; for one a person, give --from DIR")
    return {arguments.name: photos}


def _at_the_camera(arguments: Namespace, cache: GalleryCache) -> Trained:
    name, said = clean_name(arguments.name), [""]
    guide = Guide(cache.recogniser, config_of(arguments).door.least_face_share)

    def narrated() -> Frames:
        with closing(door_frames(arguments, lambda: guide.prompt)) as frames:
            for frame in frames:
                if guide.prompt != said[-1]:
                    said.append(guide.prompt)
                    note(guide.prompt)
                yield frame

    return Trained(name, guide.capture(narrated()), None)


def _remind_of_pins(store: Store, arguments: Namespace) -> None:
    """Only where there is a door's configuration to say that they are needed."""
    with suppress(UsageError):
        needed = config_path(arguments) and config_of(arguments).asks_for_pins
        if needed and Accounts(store).without_pin():
            note(
                "This door asks for a PIN too; `foveagate pin --missing` makes those not yet made."
            )


def _add_unless_removed(
    person: Trained, cache: GalleryCache, arguments: Namespace, problems: Problems
) -> None:
    """A folder or a gallery easily still holds someone who has left."""
    with problems.reported():
        if removals.was_removed(cache.store, person.name, person.faces):
            raise InputError(
                f"{person.name}: left out, because this door has removed them or their faces; "
                "only `foveagate enrol NAME PHOTO...` lets them back"
            )
        _add(person, cache, arguments, problems)


def _add(person: Trained, cache: GalleryCache, arguments: Namespace, problems: Problems) -> None:
    name, faces, template = person
    with problems.reported():
        was_known, was_removed = cache.store.has(name), removals.was_removed(cache.store, name)
        added = enrolment.enrol(
            cache,
            name,
            faces,
            problems.report,
            twin=arguments.twin,
            same_person=arguments.same_person,
            trained=template,
        )
        amount = count(added, "face", "faces")
        if added and was_removed:
            note(f"{name} had been removed from this door, and is now back")
        if was_known:
            say(f"{name}: {amount} added")
        else:
            say(f"{name}: enrolled, {amount}" if added else f"{name}: not enrolled")
