"""Skin detection by clustering the hue plane, shifted so that red is central (HrSL)."""

from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array, Picture

CLUSTERS = 3
PRIOR_SHAPE = (32, 16)  # bins of Hr and of saturation; lightness says nothing about being skin
_HUES = np.arange(256)


def load_prior(parameters: Path) -> Array:
    with np.load(parameters / "skin.npz") as arrays:
        return arrays["prior"]


def hrsl(picture: Picture) -> tuple[Array, Array, Array]:
    """Gives the Hr, saturation and lightness planes, each 0 to 255, with red at Hr 128."""
    hue, lightness, saturation = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2HLS_FULL))
    return hue + np.uint8(128), saturation, lightness


def colour_bins(hr: Array, saturation: Array) -> Array:
    """Gives each pixel's index in the flattened colour prior."""
    return (hr >> 3).astype(np.intp) * PRIOR_SHAPE[1] + (saturation >> 4)


def hue_clusters(hr: Array) -> Array:
    """Gives each pixel's cluster, by k-means on the plane's histogram, which alone decides it."""
    counts = np.bincount(hr.ravel(), minlength=256)
    masses, totals = [0, *counts.cumsum().tolist()], [0, *(counts * _HUES).cumsum().tolist()]
    centres, starts = [255 * (cluster + 0.5) / CLUSTERS for cluster in range(CLUSTERS)], [0]
    for _ in range(6):  # each cluster is a run of hues
        before, starts = starts, [0, *[int((a + b) / 2) + 1 for a, b in pairwise(centres)], 256]
        if starts == before:
            break
        for cluster, (start, end) in enumerate(pairwise(starts)):
            if mass := masses[end] - masses[start]:
                centres[cluster] = (totals[end] - totals[start]) / mass
    runs = [
        bytes([cluster]) * (end - start) for cluster, (start, end) in enumerate(pairwise(starts))
    ]
    return cv2.LUT(hr, np.frombuffer(b"".join(runs), np.uint8))


def skin_map(picture: Picture, prior: Array) -> Array:
    """Says how much each pixel looks like skin, from 0 to 1.

    That is the prior, within the winning cluster.
    """
    hr, saturation, _ = hrsl(picture)
    belief = prior.take(colour_bins(hr, saturation))
    clusters = hue_clusters(hr)
    mass = np.bincount(clusters.ravel(), minlength=CLUSTERS)
    winner = (np.bincount(clusters.ravel(), belief.ravel(), CLUSTERS) / (mass + 1)).argmax()
    return cv2.blur(belief * (clusters == winner), (7, 7))


def skin_region(skin: Array) -> tuple[Array, float]:
    """Gives the centre and size of the one face that would give this map."""
    moments = cv2.moments(skin.astype(float) + 1e-6)  # two columns of float32 would be a contour
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    # Each side of a filled box is the root of 12 times its variance.
    return centre, float(np.sqrt(12 * np.sqrt(moments["mu20"] * moments["mu02"]) / moments["m00"]))
