"""The commands that try photos and recordings, and touch neither the lock nor the store."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from edge.access.decision import Decision, Person, Reason
from edge.access.policy import Policy
from edge.admin.setups import recogniser_of
from edge.cli.context import config_of, store_of
from edge.cli.output import Problems, count, note, progress, result
from edge.door import replay as visits
from edge.errors import InputError
from edge.hardware.clock import parse_moment
from edge.hardware.recordings import recorded_frames
from edge.recognition.cache import GalleryCache
from edge.recognition.gallery import Match
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import Sighting, match_photo, read_in_turn, sight
from edge.recognition.workers import on_every_core
from edge.store.people import Store


def identify(arguments: Namespace) -> int:
    security, problems = config_of(arguments).door.security, Problems()
    with store_of(arguments, create=False) as store:
        cache = _cache(store)
        looks = on_every_core(partial(_look, cache.recogniser), arguments.photos)
        for photo, look in zip(progress(arguments.photos, "photos"), looks, strict=True):
            if isinstance(look, InputError):
                problems.report(look)
                match, box = Match(Reason.UNREADABLE, []), None
            else:
                match, box = match_photo(look[0], cache.gallery(), security), look[1]
            _show(photo, match, box, arguments.json)
    return problems.status


def _look(
    recogniser: Recogniser, photo: str
) -> tuple[Sighting | None, list[int] | None] | InputError:
    """The face in a photo, and its box in the file's own pixels."""
    try:
        picture, scale = read_in_turn(Path(photo))
    except InputError as error:
        return error
    if sighting := sight(picture, recogniser):
        return sighting, [round(side * scale) for side in sighting.face.box_within(picture)]
    return None, None


def _show(photo: str, match: Match, box: list[int] | None, as_json: bool) -> None:
    verdict = match.verdict
    name, reason = (
        (verdict.name, Reason.RECOGNISED) if isinstance(verdict, Person) else (None, verdict)
    )
    candidates = [{"person": c.person.name, "score": round(c.score, 4)} for c in match.candidates]
    record = {"file": photo, "person": name, "reason": reason, "box": box, "candidates": candidates}
    result(as_json, record, f"{photo}: {name or f'nobody ({reason})'}")


def replay(arguments: Namespace) -> int:
    config = config_of(arguments)
    door = config.door
    if arguments.policy:
        door = door.model_copy(
            update={"policy": Policy(arguments.policy), "face_alone_hours": None}
        )
    moment = parse_moment(arguments.at or "now", config.clock.zone)
    problems = Problems()
    with store_of(arguments, create=False) as store:
        cache = _cache(store)
        door.require_liveness(cache.recogniser.is_live is not None)
        for visit in progress(arguments.visits, "visits"):
            outcome = visits.Outcome(Decision(0, Reason.UNREADABLE), 0, [])
            with problems.reported():
                frames = progress(recorded_frames(Path(visit)), "frames")
                outcome = visits.replay(frames, door, cache, lambda: moment, config.camera.noir)
            decision = outcome.decision
            record = {
                "visit": visit,
                "granted": decision.granted,
                "person": decision.person.name if decision.granted and decision.person else None,
                "reason": decision.reason,
                "frames": outcome.frames,
            }
            result(arguments.json, record, f"{visit}: {in_words(outcome)}")
    return problems.status


def in_words(outcome: visits.Outcome) -> str:
    frames = count(outcome.frames, "frame", "frames")
    if outcome.relay and (person := outcome.decision.person):
        (opened, _), (closed, _) = outcome.relay
        return f"unlocked for {person.name} after {frames}; relay on for {closed - opened:.1f} s"
    return f"stayed locked for {frames} ({outcome.decision.explanation})"


def _cache(store: Store) -> GalleryCache:
    cache = GalleryCache(store, recogniser_of(store))
    if not len(cache.gallery()) and not store.people():
        note(f"Nobody is enrolled in {store.folder}.")
    return cache
