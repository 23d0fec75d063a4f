"""Fits the verifier's centre, whitening and cohort."""

import numpy as np
from scipy.cluster.vq import kmeans2
from tqdm import tqdm

from edge.models.detector import Detector
from edge.models.verifier import Verifier
from edge.recognition.cohort import Cohort
from tools.fitting.portraits import Portrait

CLUSTERS = 400
MIN_MEMBERS = 4  # so that no centroid is one real person's template
WHITENING = 0.15  # a half would be whole; more than a little raises the noise


def fit_cohort(
    portraits: list[Portrait], detector: Detector, verifier: Verifier, seed: int
) -> Cohort:
    embeddings = np.array(
        [
            verifier(picture, detector.face_near(picture, face.centre, face.size))
            for picture, face, _ in tqdm(portraits, "cohort", mininterval=5)
        ]
    )
    variances, axes = np.linalg.eigh(np.cov(embeddings.T))
    whitening = axes * (variances / variances.max() + 1e-3) ** -WHITENING
    space = Cohort(embeddings.mean(axis=0), whitening, np.empty(0))
    centroids, members = kmeans2(space.direction(embeddings), CLUSTERS, minit="++", seed=seed)
    crowded = np.bincount(members, minlength=CLUSTERS) >= MIN_MEMBERS
    return Cohort(space.centre, whitening, centroids[crowded])
