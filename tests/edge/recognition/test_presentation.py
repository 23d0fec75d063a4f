import cv2
import numpy as np
import pytest
from people import ANN, STRANGER, drawn

from edge.config import Config, DoorConfig
from edge.recognition.presentation import AttackDetector, Verdict
from tools.protocols.stills import numbered

RESIDENT, HOLDER = numbered(1), numbered(2)


@pytest.fixture(scope="module")
def scenes(recogniser):
    """Beside a larger poster, a head turns for two steps and then rests."""
    poster, head = drawn(STRANGER, 0)[:, 100:540], drawn(ANN, 0)
    rows, columns = np.indices(head.shape[:2], np.float32)
    depth = np.exp(-((columns - 320) ** 2 + (rows - 250) ** 2) / 60**2)
    turns = [
        cv2.remap(head, columns + n * depth, rows, cv2.INTER_LINEAR) for n in (0, 7, 14, 14, 14)
    ]
    small = (cv2.resize(each, None, fx=0.75, fy=0.75)[:, 80:400] for each in turns)
    pictures = [np.hstack([poster, np.pad(each, [(60, 60), (0, 0), (0, 0)])]) for each in small]
    return [(picture, recogniser.detector.faces(picture)) for picture in pictures]


@pytest.mark.parametrize(
    ("earlier", "expected"),
    [
        ([RESIDENT, RESIDENT, RESIDENT], Verdict.MOVED),
        ([HOLDER, RESIDENT, RESIDENT], Verdict.LIVE),
        ([RESIDENT, RESIDENT, None], Verdict.LIVE),
    ],
)
def test_movement_behind_a_poster_counts_only_for_whom_all_its_views_name(
    scenes, earlier, expected
):
    names = iter(earlier)
    config = Config(door=DoorConfig(policy="face"))
    attacks, chosen = AttackDetector(config, lambda *_: True, lambda *_: next(names)), []
    for index, (picture, faces) in enumerate(scenes):
        track = attacks.first_person(picture, attacks.visitors(picture, faces, index / 10), [])
        chosen.append(faces.index(track.face))
    assert (chosen, attacks.judge(picture, track)(RESIDENT)) == ([0, 0, 0, 0, 1], expected)
