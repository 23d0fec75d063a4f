"""Steers the camera's exposure by the face's skin, whatever is behind it."""

from edge.arrays import Picture
from edge.parameters import SHIPPED
from edge.vision import quality
from edge.vision.face import Face
from edge.vision.skin import load_prior

# Of 255. The band is wide, since one target for everybody would bleach dark skin.
DARK, BRIGHT = 70, 215
STEP, MAX_STOPS = 0.5, 2.0
SETTLE_SECONDS = 0.4  # a control takes several frames to act
FORGET_SECONDS = 30.0


class Exposure:
    def __init__(self) -> None:
        self.stops = 0.0  # added to the camera's own choice
        self._prior = load_prior(SHIPPED)
        self._measured = float("-inf")

    def follow(self, picture: Picture, face: Face | None, now: float) -> None:
        if face and now - self._measured > SETTLE_SECONDS:
            self._measured = now
            level = quality.brightness(quality.inner_face(picture, face), self._prior)
            stops = self.stops + STEP * ((level < DARK) - (level > BRIGHT))
            self.stops = min(max(stops, -MAX_STOPS), MAX_STOPS)
        elif now - self._measured > FORGET_SECONDS:
            self.stops = 0.0
