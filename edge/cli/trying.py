"""The commands that try photos and visits out, without touching the lock."""

from __future__ import annotations

from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edge.access.policy import Policy
from edge.cli import env
from edge.cli.options import PATH, either, flag, foveagate, json_option, same_person_option
from edge.errors import HardwareError, InputError, UsageError
from edge.terminal import Problems, count, note, progress, result, say

if TYPE_CHECKING:
    from edge.recognition.gallery import Match
    from edge.recognition.recogniser import Recogniser
    from edge.recognition.stills import Sighting

SETTLING_FRAMES = 10  # for the exposure of a camera that has just been opened


@foveagate.command()
@click.option(
    "--faces",
    type=PATH,
    metavar="DIR",
    help="Use the photos in the first six sub-folders. The last of them is the stranger.",
)
@click.option(
    "--camera", type=click.IntRange(0, 63), metavar="N", help="Enrol whoever is at this webcam."
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="Serve the screen at / and the console at /admin, even without a terminal.",
)
def demo(faces: Path | None, camera: int | None, port: int | None) -> int:
    """Show the door at work, with a simulated lock.

    Three drawn people and a stranger walk up to it. On a terminal, the screen and the console then
    open in a browser. Nothing is kept.
    """
    from edge.cli.demo import run_demo

    either("faces", "camera")
    return run_demo(faces, camera, port)


@foveagate.command()
@click.argument("photos", nargs=-1, required=True, metavar="PHOTO...")
@json_option
def identify(photos: tuple[str, ...], as_json: bool) -> int:
    """Say who is in each photo.

    It names the largest face, or says whose PIN would be taken with it. It ignores distance,
    liveness and limits.
    """
    from edge.access.reasons import Reason
    from edge.admin.people import accounts
    from edge.recognition.gallery import Match
    from edge.recognition.stills import match_photo
    from edge.recognition.workers import on_every_core
    from edge.training.setups import gallery_cache

    security, problems = env.config().door.security, Problems()
    with env.store() as store:
        cache = gallery_cache(store)
        if not accounts.count(store):
            note(f"Nobody is enrolled in {store.folder}.")
        looks = on_every_core(partial(_look, cache.recogniser), photos)
        for photo, look in zip(progress(photos, "photos"), looks, strict=True):
            if isinstance(look, InputError):
                problems.report(look)
                match, box = Match.nobody(Reason.UNREADABLE), None
            else:
                match, box = match_photo(look[0], cache.gallery(), security), look[1]
            _show(photo, match, box, as_json)
    return problems.status


def _look(
    recogniser: Recogniser, photo: str
) -> tuple[Sighting | None, list[int] | None] | InputError:
    """Finds the face in a photo, and its box in the file's own pixels."""
    from edge.recognition.stills import read_in_turn, sight

    try:
        picture, scale = read_in_turn(Path(photo))
    except InputError as error:
        return error
    if sighting := sight(picture, recogniser):
        return sighting, [round(side * scale) for side in sighting.face.box_within(picture)]
    return None, None


def _show(photo: str, match: Match, box: list[int] | None, as_json: bool) -> None:
    name, with_pin = match.certain and match.certain.name, [each.name for each in match.likely]
    record = {
        "file": photo,
        "person": name,
        "reason": match.reason,
        "box": box,
        "candidates": [{"person": p.name, "score": round(s, 4)} for p, s in match.candidates],
        "with_pin": with_pin,
    }
    likely = f"; with their PIN, {' or '.join(with_pin)}" * bool(with_pin)
    result(as_json, record, f"{photo}: {name or f'nobody ({match.reason}){likely}'}")


@foveagate.command()
@click.argument("photo", type=PATH, required=False)
@flag("--camera", help="Judge whoever is at the door's camera.")
@click.option(
    "--output",
    "-o",
    type=PATH,
    metavar="FILE.png",
    help="Also draw the skin mask, the salient points and each cell's error.",
)
@click.option("--add-to", metavar="NAME", help="Add this face to that person.")
@same_person_option
def explain(
    photo: Path | None, camera: bool, output: Path | None, add_to: str | None, same_person: bool
) -> None:
    """Say what the door would do, and why."""
    from edge.admin.enrolment.batch import Options, enrol
    from edge.admin.people import accounts
    from edge.admin.reports import explanations
    from edge.files import replacing
    from edge.training.setups import recogniser_of
    from edge.vision.photos import read_photo

    either("photo", "camera", required=True)
    config = env.config()
    if output:
        env.require_outside(output)
        if output.suffix.lower() != ".png" or (photo and output.resolve() == photo.resolve()):
            raise UsageError("the output must be a .png file other than the photo")
    if photo:
        picture = read_photo(photo)
    else:
        with closing(env.door_frames(lambda: None)) as frames:
            if not (seen := list(islice(frames, SETTLING_FRAMES))):
                raise HardwareError("the door's camera gives no frames; run `foveagate doctor`")
        picture = seen[-1].picture
    with env.store() as store:
        recogniser = recogniser_of(store)
        found = explanations.explain(store, recogniser, config, picture, camera, env.clock())
        if output:
            with replacing(output) as file:
                file.write(found.png)
        verdict = f"{output}: {found.verdict}" if output else found.verdict
        say("\n".join(filter(None, [verdict, found.cause, found.advice, found.details])))
        if add_to:
            person = accounts.find(store, add_to).person
            if not found.face:
                raise InputError("this face is not fit to be enrolled")
            options = Options(
                same_person=same_person,
                token=person.token,
                today=env.today(),
                erases_before=env.erases_before(),
            )
            added = enrol(store, env.actor(), recogniser, person.name, [found.face], options).added
            say(f"{person.name}: {count(added, 'face', 'faces')} added")


@foveagate.command()
@click.argument("visits", nargs=-1, required=True, metavar="VISIT...")
@click.option(
    "--policy",
    "policies",
    type=click.Choice([each.value for each in Policy]),
    multiple=True,
    help="Use this policy. Repeat it for several.",
)
@click.option("--pin", metavar="DIGITS", help="Type this when the door asks for a PIN.")
@click.option("--card", metavar="NUMBER", help="Show this card as each visit begins.")
@click.option("--at", metavar="TIME", help='Judge hours as at this time: "2027-03-31 18:00".')
@flag("--learn", help="Keep what the door would have learned.")
@json_option
def replay(
    visits: tuple[str, ...],
    policies: tuple[str, ...],
    pin: str | None,
    card: str | None,
    at: str | None,
    learn: bool,
    as_json: bool,
) -> int:
    """Play videos, or folders of frames, at a simulated door.

    A folder is played at 10 frames a second. Nothing is logged, no wrong PIN is counted and no
    one-time PIN is used up. The store is unchanged unless you give --learn.
    """
    from edge.access.cards import parse_card
    from edge.access.decision import Decision
    from edge.access.reasons import Reason
    from edge.admin.people import accounts
    from edge.door.learning import Learner
    from edge.door.replay import Outcome, replay
    from edge.hardware.clock import parse_moment
    from edge.hardware.recordings import recorded_frames
    from edge.training.setups import gallery_cache

    config = env.config()
    if learn and not config.door.learn:
        raise UsageError("--learn needs door.learn to be on in the settings")
    if policies:
        policy = {"policy": frozenset(map(Policy, policies)), "face_alone_hours": None}
        config = config.model_copy(update={"door": config.door.model_copy(update=policy)})
    pin = None if pin is None else _digits(pin)
    card = None if card is None else parse_card(card)
    moment = parse_moment(at or "now", config.clock.zone)
    problems = Problems()
    with env.store() as store:
        cache = gallery_cache(store)
        config.door.require_liveness(cache.recogniser.liveness is not None)
        learner = Learner(store.folder, cache.recogniser, config)
        if not accounts.count(store):
            note(f"Nobody is enrolled in {store.folder}.")
        for visit in progress(visits, "visits"):
            outcome = Outcome(Decision(0, Reason.UNREADABLE), 0, [])
            with problems.reported():
                frames = progress(recorded_frames(Path(visit)), "frames")
                outcome = replay(frames, config, store, cache, lambda: moment, pin=pin, card=card)
            decision, text = outcome.decision, f"{visit}: {outcome.in_words()}"
            record: dict[str, object] = {
                "visit": visit,
                "granted": decision.granted,
                "person": decision.person.name if decision.granted and decision.person else None,
                "reason": decision.reason,
                "frames": outcome.frames,
            }
            if learn:
                if outcome.sample:
                    learner.offer(*outcome.sample, moment.date())
                record["learned"] = learned = bool(outcome.sample and learner.drain(moment))
                text += "; learned this face" * learned
            result(as_json, record, text)
    return problems.status


def _digits(typed: str) -> str:
    from edge.access.keypad import MAX_DIGITS, PIN_DIGITS

    digits = "".join(typed.split())
    if not (digits.isascii() and digits.isdigit() and PIN_DIGITS <= len(digits) <= MAX_DIGITS):
        raise UsageError(f"--pin takes the {PIN_DIGITS} digits of a PIN")
    return digits
