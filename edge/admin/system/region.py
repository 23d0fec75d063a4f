"""A picture by which an admin chooses the part of a network camera's view that counts."""

from contextlib import closing

import cv2

from edge.config import WHOLE_PICTURE, CameraConfig
from edge.errors import UsageError
from edge.hardware.cameras import camera_frames
from edge.hardware.frames import Region

_SHORT_SIDE, _STEP = 960, 10  # in pixels, and in percent
_BLACK, _WHITE, _GREEN = (0, 0, 0), (255, 255, 255), (0, 255, 0)


def ruled_picture(camera: CameraConfig) -> bytes:
    """Gives the camera's whole view as a JPEG, ruled in percent, with the region outlined."""
    if camera.kind != "rtsp":
        raise UsageError("only a network camera has a region; choose one in the settings")
    whole = {"region": WHOLE_PICTURE, "width": _SHORT_SIDE, "height": _SHORT_SIDE}
    with closing(camera_frames(camera.model_copy(update=whole))) as frames:
        picture = next(frames).picture
    height, width = picture.shape[:2]

    def at(across: float, down: float) -> tuple[int, int]:
        return round((width - 1) * across / 100), round((height - 1) * down / 100)

    for step in range(_STEP, 100, _STEP):
        for colour, thickness in (_BLACK, 2), (_WHITE, 1):  # so that it shows on any background
            cv2.line(picture, at(step, 0), at(step, 100), colour, thickness)
            cv2.line(picture, at(0, step), at(100, step), colour, thickness)
        for x, y in at(step, 0), at(0, step):
            cv2.rectangle(picture, (x, y), (x + 32, y + 24), _BLACK, cv2.FILLED)
            cv2.putText(picture, str(step), (x + 4, y + 18), cv2.FONT_HERSHEY_SIMPLEX, 0.6, _WHITE)
    left, top, right, bottom = Region(*camera.region)
    cv2.rectangle(picture, at(left, top), at(right, bottom), _GREEN, 4)
    return cv2.imencode(".jpg", picture)[1].tobytes()
