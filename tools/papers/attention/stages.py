"""Draws a figure of each stage of the recogniser."""

import cv2
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse

from edge.arrays import Picture
from edge.vision.skin import hrsl, hue_clusters
from tools.papers.attention.detection import printed_skin, product_skin
from tools.papers.attention.matching import MAX_SALIENT, register
from tools.papers.attention.places import as_points
from tools.papers.attention.saliency import DIRECTIONS, canny_map, planes, prewitt_map
from tools.papers.attention.study import study
from tools.papers.figures import panels


def stages(picture: Picture, other: Picture) -> Figure:
    """Draws the stages of `picture`. The last panel lays the FOAs of `other` on its own."""
    hr, skin = hrsl(picture)[0], product_skin(picture)
    head, maps, (places, _), model = study(picture, skin)
    faint = cv2.convertScaleAbs(head.picture, alpha=0.5, beta=110)
    pictures = {
        "Photo": picture,
        "Hr plane": hr,
        "Three clusters": hue_clusters(hr),
        "Skin, as printed": printed_skin(picture),
        "Skin, the product's": skin,
        "Head": head.picture * head.mask[..., None],
    }
    for name, plane in planes(head).items():
        pictures[f"{name} Prewitt"] = prewitt_map(plane, head.mask, DIRECTIONS[name])
        pictures[f"{name} Canny"] = canny_map(plane, head.mask)
    pictures |= {"Hr saliency": maps.hr, "L saliency": maps.lightness, "Saliency": maps.total}
    pictures |= {"FOAs": faint, "Eyes, mouth, ellipse": faint, "Snakes": faint, "Procrustes": faint}

    figure = panels(pictures, 6)
    focuses, features, snakes, procrustes = figure.axes[-4:]
    for axes in figure.axes[-4:]:
        axes.autoscale(False)
    focuses.plot(*as_points(places).T, "b.", markersize=1.5)
    focuses.plot(*as_points(places[:MAX_SALIENT]).T, "r.", markersize=4)
    if model:
        features.plot(*as_points(model.features.landmarks).T, "r+")
        centre, (width, height) = model.features.centre, model.features.axes
        features.add_patch(Ellipse((centre.real, centre.imag), width, height, fill=False, ec="b"))
        snakes.plot(*as_points(np.hstack([model.snakes, model.snakes[:, :1]])).T, "r", lw=0.8)
        if probe := study(other, product_skin(other)).signature:
            turn, shift = register(probe, model)
            procrustes.plot(*as_points(model.focuses).T, "b.", markersize=1.5)
            procrustes.plot(*as_points(turn * probe.focuses + shift).T, "r.", markersize=1.5)
    return figure
