"""A gallery that follows the store."""

import logging
from collections.abc import Iterable, Sequence
from typing import Protocol

from edge.access.person import Person
from edge.errors import FoveagateError
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser, StoredFace

MAX_TRAINED = 2  # people for each frame, since the door's frames wait meanwhile

log = logging.getLogger(__name__)


class TemplateSource(Protocol):
    """This gives the stored templates of one fingerprint."""

    def revision(self) -> int: ...

    def setup(self) -> str: ...

    def changes(self, since: int) -> tuple[Iterable[tuple[Person, bytes | None]], Iterable[str]]:
        """Gives who has changed, with their index vectors, and the tokens of those removed."""

    def template(self, token: str) -> bytes | None: ...

    def faces(self, token: str) -> Sequence[StoredFace]: ...


class _StoredGallery(Gallery):
    """Holds index vectors alone, and reads a template whenever it is shortlisted."""

    def __init__(self, source: TemplateSource, recogniser: Recogniser) -> None:
        super().__init__(recogniser, {})
        self._source = source
        self._untrained: dict[str, Person] = {}

    def catch_up(self, since: int) -> None:
        changed, removed = self._source.changes(since)
        for token in removed:
            self.discard(token)
        for person, index_vector in changed:
            self.discard(person.token)
            if index_vector and len(index_vector) == self.recogniser.index_size:
                self._index.put(person, index_vector)
            elif self._source.faces(person.token):
                self._untrained[person.token] = person

    def discard(self, token: str) -> None:
        super().discard(token)
        self._untrained.pop(token, None)

    def train(self, limit: int | None) -> None:
        """Adds some of the people who came without an index vector."""
        while self._untrained and limit != 0:
            person = next(iter(self._untrained.values()))
            if template := self._template(person):
                self.put(person, template)
            self._untrained.pop(person.token, None)
            limit = limit and limit - 1

    def _template(self, person: Person) -> bytes | None:
        """Gives their stored template, or else trains one from their faces and keeps it here."""
        stored = self._source.template(person.token)
        if stored and self.recogniser.is_template(stored):
            return stored
        if person.token not in self._templates:
            faces = self._source.faces(person.token)
            if template := self.recogniser.train_stored(faces):
                self.put(person, template)
            else:
                self.discard(person.token)
                if faces:
                    log.error("number %d: their faces are damaged; enrol them again", person.number)
        return super()._template(person)


class GalleryCache:
    def __init__(self, source: TemplateSource, recogniser: Recogniser) -> None:
        self._source, self.recogniser = source, recogniser
        self._gallery, self._revision = _StoredGallery(source, recogniser), -1
        self.gallery()
        self._gallery.train(None)

    def gallery(self) -> Gallery:
        """Gives those who are enrolled at this moment, for use while the store is open."""
        # Read first, so that a change that comes meanwhile is taken twice, and never missed.
        if (revision := self._source.revision()) != self._revision:
            if self._source.setup() != self.recogniser.setup:
                raise FoveagateError("the networks have been installed; start this command again")
            if revision < self._revision:  # older contents have been copied into the file
                self._gallery, self._revision = _StoredGallery(self._source, self.recogniser), -1
            self._gallery.catch_up(self._revision)
            self._revision = revision
        self._gallery.train(MAX_TRAINED)
        return self._gallery
