"""A picture of how one face is judged: skin, salient points and each cell's error."""

import cv2
import numpy as np

from edge.arrays import Array, Grey, Picture
from edge.cmqe.cmqe import Masks
from edge.cmqe.rfd import smoothed
from edge.cmqe.saliency import salient_points
from edge.recognition.recogniser import Recogniser
from edge.recognition.stills import Sighting
from edge.vision.align import align
from edge.vision.skin import skin_map
from edge.vision.warps import shrink

SIDE, CAPTION, GAP = 384, 36, 8  # pixels
MAX_ERROR = 1.5  # times the background's, at the hot end of the scale
_PAPER, _INK, _MARK = (36, 28, 22), (240, 240, 240), (60, 220, 255)
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def diagram(
    picture: Picture, sighting: Sighting | None, template: bytes | None, recogniser: Recogniser
) -> bytes:
    """Draws the stages of recognition as a PNG file. `template` is the best candidate's."""
    panels = [_captioned(_photo(picture, sighting), "The face and its landmarks")]
    panels.append(_captioned(_skin(picture, recogniser.skin_prior), "Skin mask"))
    if sighting:
        settings = recogniser.cmqe.model.settings
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        aligned = align(grey, sighting.face, settings.side, settings.span)
        points = _points(aligned, salient_points(smoothed(aligned), settings), settings.grid)
        panels.append(_captioned(points, "Salient points on their grid"))
        if template:
            errors = _cell_errors(sighting, template, recogniser).reshape(settings.grid, -1)
            panels.append(_captioned(_heat(aligned, errors), "Error by cell; 1.00 is anybody's"))
    panels += [np.full_like(panels[0], _PAPER)] * (len(panels) % 2)
    sheet = np.vstack([np.hstack(panels[start : start + 2]) for start in range(0, len(panels), 2)])
    return bytes(cv2.imencode(".png", sheet)[1])


def _cell_errors(sighting: Sighting, template: bytes, recogniser: Recogniser) -> Array:
    """Gives (cells,): the quantisation error in this person's SOMs over the background's."""
    masks = Masks([recogniser.unpack(template).soms[-1], recogniser.cmqe.model.background])
    errors = masks.quantisation_errors(sighting.probe.descriptors).sum(axis=2)
    return errors[:, 0] / errors[:, 1]


def _photo(picture: Picture, sighting: Sighting | None) -> Picture:
    scale = SIDE / max(picture.shape[:2])
    small = shrink(picture, scale)
    if sighting:
        cv2.rectangle(small, (sighting.face.box * scale).astype(int).tolist(), _MARK, 2)
        for point in (sighting.face.landmarks * scale).astype(int).tolist():
            cv2.circle(small, point, 3, _MARK, -1, cv2.LINE_AA)
    return small


def _skin(picture: Picture, prior: Array) -> Picture:
    skin = skin_map(shrink(picture, 160 / max(picture.shape[:2])), prior)
    levels = cv2.convertScaleAbs(shrink(skin, SIDE / max(skin.shape)), alpha=255)
    return cv2.cvtColor(levels, cv2.COLOR_GRAY2BGR)


def _points(aligned: Grey, points: tuple[Array, Array], grid: int) -> Picture:
    panel = _gridded(_enlarged(aligned), grid)
    rows, columns = (((each.ravel() + 0.5) * SIDE / len(aligned)).astype(int) for each in points)
    for centre in zip(columns.tolist(), rows.tolist(), strict=True):
        cv2.circle(panel, centre, 2, _MARK, -1, cv2.LINE_AA)
    return panel


def _heat(aligned: Grey, errors: Array) -> Picture:
    levels = cv2.convertScaleAbs(errors, alpha=255 / MAX_ERROR)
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
