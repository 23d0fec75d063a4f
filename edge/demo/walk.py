"""A walk up to the door, made from stills."""

import numpy as np

from edge.arrays import Array, Picture
from edge.hardware.frames import Frame, Frames
from edge.hardware.recordings import FOLDER_RATE
from edge.recognition.recogniser import FaceDetector
from edge.recognition.stills import faces_in_photo
from edge.vision.warps import cut, window

SIDE = 480
SHARES = np.geomspace(0.13, 0.45, 15)  # of the frame that the face fills, from far to near


def walk_up(stills: list[Picture], detector: FaceDetector, shares: Array = SHARES) -> Frames:
    """The face grows from frame to frame, and each still shows it for a part of the way."""
    found = [(still, face) for still in stills for face in faces_in_photo(still, detector)[:1]]
    for step, share in enumerate(shares if found else []):
        still, face = found[step * len(found) // len(shares)]
        yield Frame(
            cut(still, window(face.centre, face.size / share, SIDE), SIDE), step / FOLDER_RATE
        )
