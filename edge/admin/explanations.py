"""A picture of how one face is judged."""

from typing import NamedTuple

import cv2
import numpy as np

from edge.access.decision import HINTS, Person, Reason
from edge.access.policy import Security
from edge.arrays import Array, Grey, Picture
from edge.cmqe.cmqe import Masks
from edge.cmqe.rfd import smoothed
from edge.cmqe.saliency import salient_points
from edge.parameters import SHIPPED
from edge.recognition.cache import GalleryCache
from edge.recognition.gallery import Match
from edge.recognition.stills import Sighting, match_photo, sight
from edge.vision.align import align
from edge.vision.skin import load_prior, skin_map
from edge.vision.warps import shrink

SIDE, CAPTION, GAP = 384, 36, 8  # pixels
WORST_ERROR = 1.5  # times the background's, at the hot end of the scale
_PAPER, _INK, _MARK = (36, 28, 22), (240, 240, 240), (60, 220, 255)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_VERDICTS = {
    Reason.NO_FACE: "No face was found.",
    Reason.UNKNOWN: "Not recognised.",
    Reason.AMBIGUOUS: "Not named, because two people score alike.",
    Reason.PIN_NEEDED: "A twin's face, so a PIN must say which.",
    **{reason: f"Not fit to be judged: {hint}." for reason, hint in HINTS.items()},
}


class Explanation(NamedTuple):
    png: bytes
    verdict: str


def explain(picture: Picture, cache: GalleryCache, security: Security) -> Explanation:
    recogniser = cache.recogniser
    sighting = sight(picture, recogniser)
    match = match_photo(sighting, cache.gallery(), security)
    panels = [_captioned(_photo(picture, sighting), "The face and its landmarks")]
    panels.append(_captioned(_skin(picture), "Skin mask"))
    if sighting:
        settings = recogniser.model.settings
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        aligned = align(grey, sighting.face, settings.side, settings.span)
        points = _points(aligned, salient_points(smoothed(aligned), settings), settings.grid)
        panels.append(_captioned(points, "Salient points on their grid"))
        if match.candidates:
            errors = _cell_errors(sighting, match.candidates[0].person, cache)
            caption = "Error by cell; 1.00 is anybody's"
            panels.append(_captioned(_heat(aligned, errors.reshape(settings.grid, -1)), caption))
    panels += [np.full_like(panels[0], _PAPER)] * (len(panels) % 2)
    sheet = np.vstack([np.hstack(panels[start : start + 2]) for start in range(0, len(panels), 2)])
    threshold = recogniser.calibration.thresholds[security]
    return Explanation(bytes(cv2.imencode(".png", sheet)[1]), _verdict(match, threshold))


def _verdict(match: Match, threshold: float) -> str:
    verdict = match.verdict
    text = f"Recognised as {verdict.name}." if isinstance(verdict, Person) else _VERDICTS[verdict]
    for person, score in match.candidates[:1]:
        text += f" The best candidate, {person.name}, scores {score:.2f}; it takes {threshold:.2f}."
    return text


def _cell_errors(sighting: Sighting, person: Person, cache: GalleryCache) -> Array:
    """(cells,): the quantisation error in this person's SOMs, over that in the background's."""
    recogniser, store = cache.recogniser, cache.store
    template = store.template(person.id, recogniser.fingerprint) or recogniser.train(
        recogniser.extract_all(store.faces(person.name))
    )
    soms, background = recogniser.soms(template), recogniser.model.background
    errors = Masks([soms, background]).quantisation_errors(sighting.probe.descriptors).sum(axis=2)
    return errors[:, 0] / errors[:, 1]


def _photo(picture: Picture, sighting: Sighting | None) -> Picture:
    scale = SIDE / max(picture.shape[:2])
    small = shrink(picture, scale)
    if sighting:
        cv2.rectangle(small, (sighting.face.box * scale).astype(int).tolist(), _MARK, 2)
        for point in (sighting.face.landmarks * scale).astype(int).tolist():
            cv2.circle(small, point, 3, _MARK, -1, cv2.LINE_AA)
    return small


def _skin(picture: Picture) -> Picture:
    skin = skin_map(shrink(picture, 160 / max(picture.shape[:2])), load_prior(SHIPPED))
    levels = cv2.convertScaleAbs(shrink(skin, SIDE / max(skin.shape)), alpha=255)
    return cv2.cvtColor(levels, cv2.COLOR_GRAY2BGR)


def _points(aligned: Grey, points: tuple[Array, Array], grid: int) -> Picture:
    panel = _gridded(_enlarged(aligned), grid)
    rows, columns = (((each.ravel() + 0.5) * SIDE / len(aligned)).astype(int) for each in points)
    for centre in zip(columns.tolist(), rows.tolist(), strict=True):
        cv2.circle(panel, centre, 2, _MARK, -1, cv2.LINE_AA)
    return panel


def _heat(aligned: Grey, errors: Array) -> Picture:
    levels = cv2.convertScaleAbs(errors, alpha=255 / WORST_ERROR)
    levels = cv2.resize(levels, (SIDE, SIDE), interpolation=cv2.INTER_NEAREST)
    colours = cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)
    panel = _gridded(cv2.addWeighted(_enlarged(aligned), 0.3, colours, 0.6, 0), len(errors))
    cell = SIDE // len(errors)
    for (row, column), error in np.ndenumerate(errors):
        _write(panel, f"{error:.2f}", column * cell + cell // 2 - 20, row * cell + cell // 2 + 6)
    return panel


def _enlarged(aligned: Grey) -> Picture:
    return cv2.cvtColor(cv2.resize(aligned, (SIDE, SIDE)), cv2.COLOR_GRAY2BGR)


def _gridded(panel: Picture, grid: int) -> Picture:
    lines = np.arange(1, grid) * SIDE // grid
    panel[lines] = panel[:, lines] = _INK
    return panel


def _captioned(content: Picture, caption: str) -> Picture:
    panel = np.full((SIDE + CAPTION + GAP, SIDE + 2 * GAP, 3), _PAPER, np.uint8)
    height, width = content.shape[:2]
    top, left = CAPTION + (SIDE - height) // 2, GAP + (SIDE - width) // 2
    panel[top : top + height, left : left + width] = content
    _write(panel, caption, GAP, CAPTION - 12)
    return panel


def _write(panel: Picture, text: str, x: int, y: int) -> None:
    cv2.putText(panel, text, (x, y), _FONT, 0.6, _INK, 1, cv2.LINE_AA)
