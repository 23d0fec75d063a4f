"""The paper's rivals project the pixels. They are eigenfaces, Fisherfaces, ICA and kernel forms."""

import warnings
from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial.distance import cdist
from sklearn.decomposition import FastICA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale

from edge.arrays import Array, Grey

SIDE = 32
COMPONENTS = 40
FISHER_COMPONENTS = 80  # before the discriminant; many more make its scatter singular
GAMMA = 1 / (2 * SIDE**2)  # of the Gaussian kernel: 1 over two unrelated faces' squared distance
ICA_STEPS = 10  # they only rotate the whitened space, which changes no distance


def pixels(faces: Sequence[Grey]) -> Array:
    """Gives (faces, SIDE x SIDE), where each face has mean 0 and variance 1."""
    small = [cv2.resize(face, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for face in faces]
    return scale(np.reshape(small, (len(faces), -1)).astype(float), axis=1)


def by_subspaces(enrolled: Array, who: Array, probes: Array) -> dict[str, Array]:
    """Says for each method who is nearest each probe. Only `enrolled` is fitted on.

    A method that the photos are too few or too alike to fit is left out.
    """
    names: dict[str, Array] = {}
    distinct = len(np.unique(enrolled, axis=0))
    if distinct < 2:
        return names
    # Fisher's discriminant needs people who have more than one distinct photo.
    freedom = (distinct - len(set(who)) + 1) // 2
    for prefix, kernel in ("", "linear"), ("kernel ", "rbf"):
        pca = KernelPCA(min(FISHER_COMPONENTS, distinct - 1), kernel=kernel, gamma=GAMMA)
        known, asked = pca.fit_transform(enrolled), pca.transform(probes)
        for method, count, model in [
            ("eigenfaces", COMPONENTS, None),
            ("fisherfaces", freedom, LinearDiscriminantAnalysis()),
            ("ica", COMPONENTS, FastICA(max_iter=ICA_STEPS, random_state=0)),
        ]:
            if count < 1:
                continue
            spaces = [known[:, :count], asked[:, :count]]
            if model:
                with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                    model.fit(spaces[0], who)
                spaces = [model.transform(space) for space in spaces]
            names[prefix + method] = who[cdist(*spaces).argmin(axis=0)]
    return names
