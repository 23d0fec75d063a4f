"""`foveagate identify`, which touches neither the lock nor the store."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from edge.access.reasons import Reason
from edge.admin.setups import gallery_cache
from edge.cli.context import config_of, store_of
from edge.errors import InputError
from edge.recognition.gallery import Match
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import Sighting, match_photo, read_in_turn, sight
from edge.recognition.workers import on_every_core
from edge.terminal import Problems, note, progress, result


def identify(arguments: Namespace) -> int:
    security, problems = config_of(arguments).door.security, Problems()
    with store_of(arguments, create=False) as store:
        cache = gallery_cache(store)
        if not store.people.count():
            note(f"Nobody is enrolled in {store.folder}.")
        looks = on_every_core(partial(_look, cache.recogniser), arguments.photos)
        for photo, look in zip(progress(arguments.photos, "photos"), looks, strict=True):
            if isinstance(look, InputError):
                problems.report(look)
                match, box = Match.nobody(Reason.UNREADABLE), None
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
