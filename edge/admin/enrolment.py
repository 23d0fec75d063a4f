"""Puts people in the store, with care that one name means one face."""

from collections import Counter
from collections.abc import Callable, Mapping

from edge.access.decision import Person, Reason
from edge.access.policy import Security
from edge.admin.setups import keep_template
from edge.errors import InputError
from edge.recognition.cache import GalleryCache
from edge.recognition.recogniser import Recogniser, Views
from edge.recognition.same_person import odd_ones_out
from edge.recognition.workers import on_every_core
from edge.store.names import name_key

MAX_FACES = 100
_OVERRIDE = " (if that is wrong, enrol with --same-person)"

Faces = Mapping[bytes, str]  # enrolment faces, and where each came from
Refuse = Callable[[InputError], None]


class Studied(dict[bytes, str]):
    """Faces that come with their views, which were made ahead on other cores."""

    def __init__(self) -> None:
        self.views: dict[bytes, Views] = {}


def enrol(
    cache: GalleryCache,
    name: str,
    faces: Faces,
    refuse: Refuse,
    *,
    twin: bool = False,
    same_person: bool = False,
    trained: bytes | None = None,
) -> int:
    """Adds the faces that `name` does not have yet, and says how many that was.

    `same_person` is the owner's word that they are all of `name`, however unlike they look.
    `trained` is the template of `faces`, if the store's recogniser has made it already.
    """
    store, recogniser = cache.store, cache.recogniser
    with store.transaction():
        stored = store.faces(name)
        offered = {face: source for face, source in faces.items() if face not in stored}
        require_few_enough(name, len(stored) + len(offered))
        if not offered:
            return 0
        known, views = recogniser.extract_all(stored), views_of(faces, recogniser)
        if same_person:
            new = {face: views[face] for face in offered}
        else:
            new = of_one_person(name, offered, views, known, recogniser, refuse)
        if not new:
            return 0
        doubles = _doubles(name, list(new.values()), cache)
        if doubles and not twin:
            raise InputError(
                f"{name}: not enrolled, because this face is enrolled as {doubles[0].name}; "
                "if they are twins, give --twin, and both will need their PINs"
            )
        if known or len(new) < len(faces) or not trained:
            trained = recogniser.train([*known, *new.values()])
        store.save(name, list(new), recogniser.fingerprint, trained)
        keep_template(store, recogniser, name, trained)
        if doubles:
            store.mark_twins([name, *(person.name for person in doubles)])
    return len(new)


def views_of(faces: Faces, recogniser: Recogniser) -> dict[bytes, Views]:
    if isinstance(faces, Studied):
        return faces.views
    return dict(zip(faces, on_every_core(recogniser.extract, faces), strict=True))


def of_one_person(
    name: str,
    faces: Faces,
    views: Mapping[bytes, Views],
    known: list[Views],
    recogniser: Recogniser,
    refuse: Refuse,
) -> dict[bytes, Views]:
    """The `views` of `faces`, without those that are of somebody else."""
    studied = {face: views[face] for face in faces}
    odd = odd_ones_out(list(studied.values()), known, recogniser) if faces else set()
    if odd and len(odd) == len(faces) and not known:
        refuse(InputError(f"{name}: the photos seem to be of different people{_OVERRIDE}"))
        return {}
    for place, (face, source) in enumerate(faces.items()):
        if place in odd:
            del studied[face]
            refuse(InputError(f"{source}: unlike the other photos of {name}{_OVERRIDE}"))
    return studied


def require_few_enough(name: str, faces: int) -> None:
    if faces > MAX_FACES:
        raise InputError(f"{name}: {faces} faces, and a person may have {MAX_FACES} at most")


def _doubles(name: str, faces: list[Views], cache: GalleryCache) -> list[Person]:
    """The others whom the door would take at least half of these faces for."""
    # CMQE alone confuses people who are told apart well once both are enrolled.
    level = Security.STANDARD if cache.recogniser.verifies else Security.STRICT
    matches = [cache.gallery().match(views[0], level) for views in faces]
    taken_for = Counter(m.candidates[0].person for m in matches if m.verdict is not Reason.UNKNOWN)
    return [
        person
        for person, times in taken_for.most_common()
        if times >= len(faces) / 2 and name_key(person.name) != name_key(name)
    ]
