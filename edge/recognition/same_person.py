"""Enrolment's checks that one name means one face. Pure: faces in, an opinion out."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from edge.access.person import Person
from edge.access.policy import Security
from edge.arrays import Array
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser, Views
from edge.recognition.workers import on_every_core


def odd_ones_out(new: list[Views], known: list[Views], recogniser: Recogniser) -> set[int]:
    """The places in `new` of the faces that are not this person's; all, if nothing says who is."""
    if not new or len(known) + len(new) < 2:
        return set()
    similarity, calibration = _similarity(known + new, recogniser), recogniser.calibration
    usual = float(np.median(similarity.max(axis=1)))
    threshold = calibration.same_person_threshold + calibration.same_person_slope * usual
    groups = _groups(similarity, len(known), threshold)
    person = groups == (groups[0] if known else np.bincount(groups).argmax())
    if not known and person.sum() <= len(new) / 2:  # no majority says who they are
        return set(range(len(new)))
    return set(np.flatnonzero(~person[len(known) :]).tolist())


def same_person(new: list[Views], known: list[Views], recogniser: Recogniser) -> bool:
    """Whether `new`, which are of one person, are of whoever was enrolled from `known`."""
    template = recogniser.train(known)
    similarities = recogniser.similarity([views[0] for views in new], [template]).enrolled
    return bool(np.median(similarities) >= recogniser.calibration.likely[Security.STANDARD])


def doubles(faces: Sequence[Views], gallery: Gallery) -> list[Person]:
    """The enrolled people whom the door would take at least half of these faces for."""
    bar = gallery.recogniser.calibration.certain_among(len(gallery), Security.STANDARD)
    matches = [gallery.match(views[0]) for views in faces]
    taken_for = Counter(c.person for match in matches for c in match.candidates if c.score >= bar)
    return [person for person, times in taken_for.most_common() if times >= len(faces) / 2]


def _groups(similarity: Array, joined: int, threshold: float) -> Array:
    """Each face's group, by average linkage. The first `joined` faces begin as one group."""
    groups = np.arange(len(similarity))
    groups[:joined] = 0
    similarity = np.nan_to_num(similarity, neginf=0)
    while True:
        labels = np.unique(groups)
        members = groups == labels[:, None]
        shares = members / members.sum(axis=1, keepdims=True)
        means = shares @ similarity @ shares.T
        np.fill_diagonal(means, -np.inf)
        one, other = divmod(int(means.argmax()), len(means))
        if one == other or means[one, other] < threshold:
            return groups
        groups[members[other]] = labels[one]


def _similarity(faces: list[Views], recogniser: Recogniser) -> Array:
    """(faces, faces), symmetrical, with no face like itself."""
    templates = list(on_every_core(recogniser.train, ([views] for views in faces)))
    similarity = recogniser.similarity([views[0] for views in faces], templates).enrolled
    np.fill_diagonal(similarity, -np.inf)
    return (similarity + similarity.T) / 2
