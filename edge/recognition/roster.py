"""A gallery that follows the store."""

import logging

from edge.access.decision import Person
from edge.arrays import Array
from edge.errors import InputError
from edge.recognition.enrolment import template_of
from edge.recognition.gallery import Gallery
from edge.recognition.recogniser import Recogniser
from edge.store.people import Entry, Store

log = logging.getLogger(__name__)


class Roster:
    def __init__(self, store: Store, recogniser: Recogniser) -> None:
        self._store, self._recogniser = store, recogniser
        self._templates: dict[Entry, Array] = {}
        self._load()

    def gallery(self) -> Gallery:
        """Those who are enrolled at this moment."""
        if self._store.revision() != self._revision:
            self._load()
        return self._gallery

    def _load(self) -> None:
        """Reads only the people who have changed."""
        before, templates = self._templates, {}
        with self._store.snapshot():
            revision = self._store.revision()
            for entry in self._store.people():
                try:
                    templates[entry] = (
                        before[entry]
                        if entry in before
                        else template_of(entry, self._store, self._recogniser)
                    )
                except InputError as error:
                    log.error("%s: %s; remove them and enrol them again", entry.name, error)
        people = {Person(entry.id, entry.name): template for entry, template in templates.items()}
        self._gallery = Gallery(self._recogniser, people)
        self._templates, self._revision = templates, revision
