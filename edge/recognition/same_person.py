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

_USUAL = 0.3  # CMQE's similarity within one sitting; a lone pair cannot show what is usual


def odd_ones_out(new: list[Views], known: list[Views], recogniser: Recogniser) -> set[int]:
    """Gives the places in `new` of the faces that are not this person's.

    If nothing says who the person is, it gives them all.
    """
    if not new or len(known) + len(new) < 2:
        return set()
    similarity, calibration = _similarity(known + new, recogniser), recogniser.calibration
    usual = float(np.median(similarity.max(axis=1))) if len(similarity) > 2 else _USUAL
    threshold = float(np.interp(usual, *np.transpose(calibration.same_person_threshold)))
    groups = _groups(similarity, len(known), threshold)
    person = groups == (groups[0] if known else np.bincount(groups).argmax())
    if not known and person.sum() <= len(new) / 2:  # no majority says who they are
        return set(range(len(new)))
    odd = set(np.flatnonzero(~person[len(known) :]).tolist())
    if len(odd) == 1 and not known and not recogniser.verifies:
        # CMQE takes another pose for another person, and one photo has no second to confirm it.
        return odd if similarity[~person][:, person].mean() < 0 else set()
    return odd


def same_person(new: list[Views], known: list[Views], recogniser: Recogniser) -> bool:
    """Says whether the `new` faces, all of one person, are of whoever `known` shows."""
    template = recogniser.train(known)
    similarities = recogniser.similarity([views[0] for views in new], [template]).enrolled
    return bool(np.median(similarities) >= recogniser.calibration.likely[Security.STANDARD])


def doubles(faces: Sequence[Views], gallery: Gallery) -> list[Person]:
    """Finds the enrolled people whom the door would take at least half of these faces for."""
    bar = gallery.recogniser.calibration.certain_among(len(gallery), Security.STANDARD)
    matches = [gallery.match(views[0]) for views in faces]
    taken_for = Counter(c.person for match in matches for c in match.candidates if c.score >= bar)
    return [person for person, times in taken_for.most_common() if times >= len(faces) / 2]


def _groups(similarity: Array, joined: int, threshold: float) -> Array:
    """Gives each face's group.

    The first `joined` faces begin as one, and then the closest groups merge. Their best pair counts
    as much as their mean, since one person's poses can form a chain.
    """
    groups = np.arange(len(similarity))
    groups[:joined] = 0
    while True:
        order = np.argsort(groups)
        labels, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
        sums, best = (
            total.reduceat(total.reduceat(similarity[order][:, order], starts), starts, axis=1)
            for total in (np.add, np.maximum)
        )
        links = (sums / np.outer(sizes, sizes) + best) / 2
        np.fill_diagonal(links, -np.inf)
        one, other = divmod(int(links.argmax()), len(links))
        if one == other or links[one, other] < threshold:
            return groups
        groups[groups == labels[other]] = labels[one]


def _similarity(faces: list[Views], recogniser: Recogniser) -> Array:
    """Gives (faces, faces): symmetrical similarities, in which no face is like itself."""
    templates = list(on_every_core(recogniser.train, ([views] for views in faces)))
    similarity = recogniser.similarity([views[0] for views in faces], templates).enrolled
    np.fill_diagonal(similarity, -np.inf)
    return (similarity + similarity.T) / 2
