"""The people who have just been let in, and may still stand in view holding the door."""

from collections import deque
from dataclasses import dataclass

from edge.access.authorise import may_be
from edge.access.lock import COOLDOWN_SECONDS
from edge.access.observation import FaceCredential
from edge.access.person import Person

MAX_ENTRIES = 8
RECENT_SECONDS = 60.0


@dataclass
class _Entry:
    person: Person
    time: float
    faceless: bool  # by a card or a number, so their face is expected to fail
    tracks: list[int]  # all that were seen while they were entering, since one is lost as they turn
    entering: bool = True  # the door has not shut and locked since

    def is_faceless(self, track: int | None) -> bool:
        return self.faceless and self.tracks[:1] == [track]

    def may_show(self, face: FaceCredential) -> bool:
        """Says whether this could be their face. A guest's can be likely for a resident."""
        return may_be(face, self.person) or (self.is_faceless(face.track) and not face.certain)


class RecentEntries:
    def __init__(self) -> None:
        self._entries: deque[_Entry] = deque(maxlen=MAX_ENTRIES)

    def add(self, person: Person, track: int | None, now: float, *, faceless: bool) -> None:
        self._entries.append(_Entry(person, now, faceless, [] if track is None else [track]))

    def forget(self, person: Person | None) -> None:
        self._entries = deque((e for e in self._entries if e.person != person), MAX_ENTRIES)

    def advance(self, now: float, door_in_use: bool) -> None:
        for entry in self._entries:
            entry.entering &= door_in_use or now - entry.time <= COOLDOWN_SECONDS

    def see(self, track: int) -> None:
        for entry in self._entries:
            if entry.entering and track not in entry.tracks:
                entry.tracks.append(track)

    def has_admitted(self, face: FaceCredential) -> bool:
        """Says whether this face's person was let in on this approach."""
        return any(may_be(face, each.person) for each in self._on(face.track))

    def may_hold_door(self, face: FaceCredential) -> bool:
        return any(each.may_show(face) for each in self._on(face.track))

    def came_without_face(self, track: int | None) -> bool:
        return any(each.is_faceless(track) for each in self._entries)

    def may_include(self, face: FaceCredential) -> bool:
        """Says whether the face could be of somebody who was just let in, on whichever track."""
        recent = (each for each in self._entries if face.time - each.time < RECENT_SECONDS)
        return any(each.may_show(face) for each in recent)

    def _on(self, track: int) -> list[_Entry]:
        return [each for each in self._entries if track in each.tracks]
