"""`foveagate enrol` and `import`."""

import sys
from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from edge.admin import galleries
from edge.admin.capture import Guide
from edge.admin.enrolment import Batch, Enrolled, Options
from edge.admin.intake import Offer, faces_of, unused_entries
from edge.admin.people import Issued
from edge.admin.setups import recogniser_of
from edge.admin.standing import consent_text, needs_pin
from edge.admin.terms import Terms, is_day
from edge.cli.access import read_back, tell_pin, typed_terms
from edge.cli.asking import go_ahead, listing
from edge.cli.camera import door_frames
from edge.cli.context import (
    actor,
    config_of,
    config_path,
    erases_before,
    store_of,
    today,
    usable_config,
)
from edge.errors import InputError, UsageError
from edge.formats.gallery import Archive
from edge.hardware.frames import Frames
from edge.recognition.recogniser import Recogniser
from edge.store.names import clean_name
from edge.store.store import Store
from edge.terminal import Problems, count, note, progress, say
from edge.vision.photos import entries, people_in


def enrol(arguments: Namespace) -> int:
    photos, problems, bulk = _photos_of(arguments), Problems(), arguments.name is None
    with store_of(arguments, create=False) as store:  # so that a slip makes no store
        terms = typed_terms(store, arguments, start=None if bulk else arguments.start)
    with store_of(arguments, create=True) as store:
        batch, options = Batch(store, recogniser_of(store)), _options(arguments, terms, bulk)
        known = None if bulk or arguments.new else store.people.named(arguments.name)
        if known and not arguments.same_person and sys.stdin.isatty():
            go_ahead(f"{known.person.name} is enrolled already. Is this the same person?")
            options = replace(options, token=known.person.token)
        offers = faces_of(photos, batch.recogniser)
        if arguments.camera:
            offers = iter([_at_the_camera(arguments, batch.recogniser)])
        for name, faces, refused in progress(offers, "people", len(photos)):
            for error in refused:
                problems.report(error)
            if faces:
                with problems.reported():
                    enrolled = batch.enrol(actor(), name, faces, options)
                    _tell(name, enrolled, problems)
                    read_back(enrolled.account, terms)
        _remind(store, arguments, options)
    return problems.status


def import_gallery(arguments: Namespace) -> int:
    if arguments.photos or arguments.suspend_missing:
        raise UsageError("--photos and --suspend-missing go with a members' list, not a gallery")
    problems = Problems()
    with closing(Archive(arguments.file)) as archive:
        people = progress(range(len(archive)), "people")
        names = [galleries.checked_name(archive, index) for index in people]
        amount = count(len(names), "person", "people")
        say(f"Made on {archive.made}, with {amount}: {listing(names)}")
        if arguments.dry_run:
            return 0
        go_ahead("Add them to this door?")
        with store_of(arguments, create=True) as store:
            batch, options = Batch(store, recogniser_of(store)), _options(arguments, Terms(), True)
            if copy := galleries.keep_copy(store):
                note(f"To undo this: foveagate restore {copy}")
            outcomes = galleries.import_people(store, actor(), batch, archive, options)
            for name, outcome in zip(progress(names, "people"), outcomes, strict=True):
                if isinstance(outcome, InputError):
                    problems.report(outcome)
                else:
                    _tell(name, outcome, problems)
            _remind(store, arguments, options)
    return problems.status


def _options(arguments: Namespace, terms: Terms, bulk: bool) -> Options:
    pin = getattr(arguments, "pin", None)
    if pin is None:  # in a pipe nobody would see it, and `pin --missing` would then skip them
        pin = sys.stdout.isatty() and (arguments.twin or usable_config(arguments).asks_for_pins)
    return Options(
        twin=arguments.twin,
        same_person=arguments.same_person,
        terms=terms,
        pin=pin,
        new=getattr(arguments, "new", False),
        bulk=bulk,
        today=today(arguments),
        erases_before=erases_before(arguments),
    )


def _photos_of(arguments: Namespace) -> dict[str, list[Path]]:
    name, start = arguments.name, arguments.start
    if arguments.camera:
        if name is None or arguments.photos:
            raise UsageError("enrol --camera takes a NAME and no photos")
        return {}
    if name is None and start is not None:
        people = people_in(Path(start))
        for line in unused_entries(Path(start), people):
            note(line)
        return people
    if not arguments.photos or (start and not is_day(start) and Path(start[:255]).is_dir()):
        raise UsageError("enrol takes NAME PHOTO..., NAME --camera or --from DIR")
    if "." in name and Path(name[:255]).is_file():
        raise UsageError(f"{name} is a file; give the person's name before the photos")
    photos = [file for p in arguments.photos for file in (entries(p) if p.is_dir() else [p])]
    for folder in filter(Path.is_dir, photos):
        raise UsageError(f"{folder.parent} has sub-folders; for one a person, give --from DIR")
    return {name: photos}


def _at_the_camera(arguments: Namespace, recogniser: Recogniser) -> Offer:
    name, said = clean_name(arguments.name), [""]
    guide = Guide(recogniser, config_of(arguments).door.least_face_share)

    def narrated() -> Frames:
        with closing(door_frames(arguments, lambda: guide.prompt)) as frames:
            for frame in frames:
                if guide.prompt != said[-1]:
                    said.append(guide.prompt)
                    note(guide.prompt)
                yield frame

    return Offer(name, guide.capture(narrated()), [])


def _tell(name: str, enrolled: Enrolled, problems: Problems) -> None:
    for error in enrolled.refused:
        problems.report(error)
    if enrolled.returned and enrolled.added:
        note(f"{name} had been removed from this door, and is now back")
    amount = count(enrolled.added, "face", "faces")
    say(f"{name}: enrolled, {amount}" if enrolled.is_new else f"{name}: {amount} added")
    if enrolled.account.rules.suspended:
        note(f"{name} is suspended; `foveagate resume` ends that.")
    if enrolled.pin:
        tell_pin(Issued(enrolled.account, enrolled.pin), as_json=False)


def _remind(store: Store, arguments: Namespace, options: Options) -> None:
    config = usable_config(arguments)
    if sys.stdout.isatty() and "consent_day" not in options.terms:
        note(f"Enrolling a face records its owner's consent. {consent_text(config)}")
    # Only a door's own configuration can say that PINs are needed.
    if config_path(arguments) and any(needs_pin(a, config) for a in store.people.without_pin()):
        note("This door asks for a PIN too; `foveagate pin --missing` makes those not yet made.")
