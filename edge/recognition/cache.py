"""A gallery that follows the store."""

import logging

from edge.access.decision import Person
from edge.errors import FoveagateError
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser
from edge.store.people import Store
from edge.store.templates import Templates

MAX_TRAINED = 5  # on one change to the store, since the door's frames wait meanwhile

log = logging.getLogger(__name__)


class _StoredGallery(Gallery):
    """Holds sketches alone, and reads a template from the store whenever it is shortlisted."""

    def __init__(self, store: Store, recogniser: Recogniser) -> None:
        super().__init__(recogniser, {})
        self._stored = Templates(store.sql, recogniser.fingerprint)

    def catch_up(self, revision: int) -> None:
        """With the changes since `revision`."""
        for gone in self._stored.removed_since(revision):
            self._forget(gone)
        trained = 0
        for person, sketch in self._stored.changed_since(revision):
            self._forget(person.id)
            if sketch and len(sketch) == self._recogniser.sketch_size:
                self._sketches.put(person, sketch)
            elif template := self._template(person):
                self._sketches.put(person, self._recogniser.sketch(template))
            trained += person.id in self._templates
            if trained > MAX_TRAINED and revision >= 0:
                raise FoveagateError("many people's templates have yet to be rebuilt")

    def _forget(self, person: int) -> None:
        self._sketches.discard(person)
        self._templates.pop(person, None)

    def _template(self, person: Person) -> bytes | None:
        """Their stored template, or else one that is trained from their faces and kept here."""
        recogniser = self._recogniser
        stored = self._stored.of(person)
        if stored and len(stored) == recogniser.template_size:
            return stored
        if person.id not in self._templates and (crops := self._stored.faces(person)):
            if faces := recogniser.extract_all(crops):
                self._templates[person.id] = recogniser.train(faces)
            else:
                log.error(
                    "%s: their faces are damaged; remove them and enrol them again", person.name
                )
        return super()._template(person)


class GalleryCache:
    def __init__(self, store: Store, recogniser: Recogniser) -> None:
        self.store, self.recogniser = store, recogniser
        self._gallery, self._revision = _StoredGallery(store, recogniser), -1
        self.gallery()

    def gallery(self) -> Gallery:
        """Those who are enrolled at this moment. It serves only while the store is open."""
        if self.store.revision() != self._revision:
            self._load()
        return self._gallery

    def _load(self) -> None:
        with self.store.snapshot():
            revision = self.store.revision()
            if self.store.setup() != self.recogniser.setup:
                raise FoveagateError("the networks have been installed; start this command again")
            if revision < self._revision:  # older contents have been copied into the file
                self._gallery, self._revision = _StoredGallery(self.store, self.recogniser), -1
            self._gallery.catch_up(self._revision)
        self._revision = revision
