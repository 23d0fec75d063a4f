"""Puts people in the store, with care that one name means one face."""

from collections import Counter
from collections.abc import Callable, Mapping

from edge.access.decision import Person, Reason
from edge.access.policy import Security
from edge.errors import InputError
from edge.recognition.kinship import odd_ones_out
from edge.recognition.recogniser import Recogniser, Views
from edge.recognition.roster import Roster
from edge.store.names import name_key

MOST_FACES = 100

Faces = Mapping[bytes, str]  # enrolment faces, and where each came from
Refuse = Callable[[InputError], None]


def enrol(
    roster: Roster,
    name: str,
    faces: Faces,
    refuse: Refuse,
    *,
    twin: bool = False,
    trained: bytes | None = None,
) -> int:
    """Adds the faces that `name` does not have yet, and says how many that was.

    `trained` is the template of `faces`, if the store's recogniser has made it already.
    """
    store, recogniser = roster.store, roster.recogniser
    with store.changing():
        stored = store.faces(name)
        offered = {face: source for face, source in faces.items() if face not in stored}
        require_few_enough(name, len(stored) + len(offered))
        known = [recogniser.study(face) for face in stored] if offered else []
        new = of_one_person(name, offered, known, recogniser, refuse)
        if not new:
            return 0
        doubles = _doubles(name, list(new.values()), roster)
        if doubles and not twin:
            raise InputError(
                f"{name}: not enrolled, because this face is enrolled as {doubles[0].name}; "
                "if they are twins, give --twin"
            )
        if known or len(new) < len(faces) or not trained:
            trained = recogniser.train([*known, *new.values()])
        store.save(name, list(new), recogniser.fingerprint, trained)
        if doubles:
            store.mark_twins([name, *(person.name for person in doubles)])
    return len(new)


def of_one_person(
    name: str, faces: Faces, known: list[Views], recogniser: Recogniser, refuse: Refuse
) -> dict[bytes, Views]:
    """`faces`, studied, without those that are of somebody else."""
    studied = {face: recogniser.study(face) for face in faces}
    odd = odd_ones_out(list(studied.values()), known, recogniser) if faces else set()
    for place, (face, source) in enumerate(faces.items()):
        if place in odd:
            del studied[face]
            refuse(InputError(f"{source}: unlike the other photos of {name}"))
    return studied


def require_few_enough(name: str, faces: int) -> None:
    if faces > MOST_FACES:
        raise InputError(f"{name}: {faces} faces, and a person may have {MOST_FACES} at most")


def _doubles(name: str, faces: list[Views], roster: Roster) -> list[Person]:
    """The others whom even a strict door would take at least half of these faces for."""
    matches = [roster.gallery().match(views[0], Security.STRICT) for views in faces]
    taken_for = Counter(m.candidates[0].person for m in matches if m.verdict is not Reason.UNKNOWN)
    return [
        person
        for person, times in taken_for.most_common()
        if times >= len(faces) / 2 and name_key(person.name) != name_key(name)
    ]
