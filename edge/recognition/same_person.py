"""Finds the photo that is of somebody else."""

import numpy as np

from edge.access.policy import Security
from edge.arrays import Array
from edge.recognition.calibration import Calibration
from edge.recognition.recogniser import Recogniser, Views
from edge.recognition.workers import on_every_core


def odd_ones_out(new: list[Views], known: list[Views], recogniser: Recogniser) -> set[int]:
    """The places in `new` of the faces that are not this person's."""
    if not recogniser.verifies:
        return _lone_outlier(_similarity(new, recogniser), recogniser.calibration)
    joined = _similarity(known + new, recogniser) >= recogniser.calibration.same_person_threshold
    np.fill_diagonal(joined, True)
    for _ in range(len(joined).bit_length()):  # a chain of likenesses joins them too
        joined = joined @ joined
    anchors = list(range(len(known))) or [int(joined.sum(axis=1).argmax())]
    person = joined[anchors].max(axis=0)
    if not known and person.sum() <= len(new) / 2:  # no majority says who they are
        return set(range(len(new)))
    return set(np.flatnonzero(~person[len(known) :]).tolist())


def _lone_outlier(similarity: Array, calibration: Calibration) -> set[int]:
    """CMQE takes another light for another person, so only one photo against the rest counts."""
    nearest = similarity.max(axis=1)
    odd = int(nearest.argmin())
    if len(nearest) < 3 or nearest[odd] >= calibration.same_person_threshold:
        return set()
    rest_agree = np.delete(nearest, odd).min() >= calibration.thresholds[Security.STANDARD]
    return {odd} if rest_agree else set()


def _similarity(faces: list[Views], recogniser: Recogniser) -> Array:
    """(faces, faces), symmetrical, with no face like itself."""
    index = recogniser.index(list(on_every_core(recogniser.train, ([views] for views in faces))))
    similarity = np.array([index(views[0]) for views in faces])
    np.fill_diagonal(similarity, -np.inf)
    return (similarity + similarity.T) / 2
