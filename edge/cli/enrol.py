"""The dialogues of `enrol`, and of `import` for a gallery."""

import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from edge.admin.enrolment import galleries
from edge.admin.enrolment.batch import Batch, Enrolled, Options
from edge.admin.people.access_summary import consent_text, somebody_awaits_a_pin
from edge.admin.people.accounts import Issued, find_or_none
from edge.admin.people.terms import is_day
from edge.admin.undo import last_change
from edge.cli import env
from edge.cli.access import read_back, tell_pin
from edge.cli.asking import go_ahead, listing
from edge.cli.undo import tell_how_to_undo
from edge.errors import InputError, UsageError
from edge.formats.gallery import Archive
from edge.hardware.frames import Frames
from edge.recognition.recogniser import Recogniser
from edge.store.names import clean_name
from edge.store.store import Store
from edge.terminal import Problems, count, note, progress, say
from edge.training.capture import Guide
from edge.training.intake import Offer, faces_of, unused_entries
from edge.training.setups import recogniser_of
from edge.vision.photos import entries, people_in


def enrol_people(name: str | None, photos: dict[str, list[Path]], options: Options) -> int:
    """A name that has no photos is enrolled at the door's camera."""
    problems = Problems()
    with env.store(create=True) as store:
        batch = Batch(store, recogniser_of(store))
        known = (
            None if name is None or options.new or options.namesake else find_or_none(store, name)
        )
        if known and not options.same_person and sys.stdin.isatty():
            go_ahead(f"{known.person.name} is enrolled already. Is this the same person?")
            options = replace(options, token=known.person.token)
        if name is None:
            batch.begin(env.actor(), f"a folder of {len(photos)}")
        offers = faces_of(photos.items(), batch.recogniser)
        if name is not None and not photos:
            offers = iter([_at_the_camera(name, batch.recogniser)])
        for name, faces, refused in progress(offers, "people", len(photos)):
            for error in refused:
                problems.report(error)
            if faces:
                with problems.reported():
                    enrolled = batch.enrol(env.actor(), name, faces, options)
                    _tell(enrolled, problems)
                    read_back(enrolled.account, options.terms)
        _remind(store, options)
    return problems.status


def import_gallery(file: Path, dry_run: bool, options: Options) -> int:
    problems = Problems()
    with closing(Archive(file)) as archive:
        people = progress(range(len(archive)), "people")
        names = [galleries.checked_name(archive, index) for index in people]
        amount = count(len(names), "person", "people")
        say(f"Made on {archive.made}, with {amount}: {listing(names)}")
        if dry_run:
            return 0
        go_ahead("Add them to this door?")
        with env.store(create=True) as store:
            batch = Batch(store, recogniser_of(store))
            outcomes = galleries.import_people(env.actor(), batch, archive, options)
            for outcome in progress(outcomes, "people", len(names)):
                if isinstance(outcome, InputError):
                    problems.report(outcome)
                else:
                    _tell(outcome, problems)
            _remind(store, options)
    return problems.status


def options_of(twin: bool, same_person: bool, pin: bool | None, **others: Any) -> Options:
    if pin is None:  # in a pipe nobody would see it, and `pin --missing` would then skip them
        pin = sys.stdout.isatty() and (twin or env.usable_config().asks_for_pins)
    options = Options(twin=twin, same_person=same_person, pin=pin, **others)
    return replace(options, today=env.today(), erases_before=env.erases_before())


def photos_of(
    name: str | None, paths: tuple[Path, ...], camera: bool, start: str | None
) -> dict[str, list[Path]]:
    if camera:
        if name is None or paths:
            raise UsageError("enrol --camera takes a NAME and no photos")
        return {}
    if name is None and start is not None:
        people = people_in(Path(start))
        for line in unused_entries(Path(start), people):
            note(line)
        return people
    is_folder = start and not is_day(start) and Path(start[:255]).is_dir()
    if name is None or not paths or is_folder:
        raise UsageError("enrol takes NAME PHOTO..., NAME --camera or --from DIR")
    if "." in name and Path(name[:255]).is_file():
        raise UsageError(f"{name} is a file; give the person's name before the photos")
    photos = [file for p in paths for file in (entries(p) if p.is_dir() else [p])]
    for folder in filter(Path.is_dir, photos):
        raise UsageError(f"{folder.parent} has sub-folders; for one a person, give --from DIR")
    return {name: photos}


def _at_the_camera(name: str, recogniser: Recogniser) -> Offer:
    name, said = clean_name(name), [""]
    guide = Guide(recogniser, env.config().door.least_face_share)

    def narrated() -> Frames:
        with closing(env.door_frames(lambda: guide.prompt)) as frames:
            for frame in frames:
                if guide.prompt != said[-1]:
                    said.append(guide.prompt)
                    note(guide.prompt)
                yield frame

    return Offer(name, guide.capture(narrated()), [])


def _tell(enrolled: Enrolled, problems: Problems) -> None:
    name = enrolled.account.person.name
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


def _remind(store: Store, options: Options) -> None:
    config = env.usable_config()
    tell_how_to_undo(last_change(store) if options.bulk else None)
    if sys.stdout.isatty() and "consent_day" not in options.terms:
        note(f"Enrolling a face records its owner's consent. {consent_text(config)}")
    # Only a door's own configuration can say that PINs are needed.
    if env.config_path() and somebody_awaits_a_pin(store, config):
        note("This door asks for a PIN too; `foveagate pin --missing` makes those not yet made.")
