"""Learns the colour prior: how likely a hue and saturation are to be skin, in any group."""

from collections import defaultdict

import cv2
import numpy as np

from edge.arrays import Array, Picture
from edge.vision.skin import PRIOR_SHAPE, colour_bins, hrsl
from edge.vision.warps import cut, window
from tools.fitting.portraits import Portrait


def fit_skin_prior(portraits: list[Portrait], rooms: list[Picture]) -> Array:
    by_group = defaultdict(list)
    for portrait in portraits:
        cheeks = window(portrait.face.landmarks.mean(axis=0), portrait.face.size * 0.45, 24)
        by_group[portrait.group].append(cut(portrait.picture, cheeks, 24))
    # The largest of the groups' shares, so that no group is outvoted by the others.
    skin = np.max([_colour_shares(cheeks) for cheeks in by_group.values()], axis=0)
    other = (_colour_shares(rooms) + 1 / skin.size) / 2
    return (skin / (skin + other)).astype(np.float32)


def _colour_shares(pictures: list[Picture]) -> Array:
    bins = [colour_bins(*hrsl(picture)[:2]).ravel() for picture in pictures]
    counts = np.bincount(np.concatenate(bins), minlength=np.prod(PRIOR_SHAPE))
    return cv2.GaussianBlur(counts.reshape(PRIOR_SHAPE) / counts.sum(), (3, 3), 0.6)
