"""The verifier sees into a deep shadow, and leaves other faces as they are."""

import numpy as np
import pytest

from edge.models import verifier
from edge.recognition.stills import sight
from edge.vision.photos import files_under, read_photo
from tools.protocols.forgeries import side_light


@pytest.mark.parametrize(
    ("left", "right", "is_lifted"),
    [(200, 200, False), (25, 25, False), (0, 0, False), (40, 120, False), (15, 150, True)],
)
def test_only_a_deep_shadow_is_lifted_however_dark_the_skin(left, right, is_lifted):
    face = np.full((112, 112, 3), left, np.uint8)
    face[:, 56:] = right
    assert (verifier.lift_shadows(face) > face).any() == is_lifted


def test_a_face_in_deep_shadow_is_found(shared, verified):
    frames = map(side_light, map(read_photo, files_under(shared / "faces/nuaa/live/0004/day1-4")))
    assert [bool(verified.detector.faces(frame)) for frame in frames] == [True] * 10


def test_a_face_in_hard_light_is_then_more_like_itself(shared, verified, monkeypatch):
    photos = [read_photo(file) for file in files_under(shared / "faces/nuaa/live/0003")[:20:4]]

    def resemblance():
        own, *relit = (
            sight(each, verified).probe.embedding for each in [photos[0], *map(side_light, photos)]
        )
        return np.mean(relit @ own)

    lifted = resemblance()
    monkeypatch.setattr(verifier, "MAX_CONTRAST", np.inf)
    assert lifted > resemblance() + 0.02
