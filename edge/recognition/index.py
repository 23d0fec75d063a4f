"""Everyone's index vector in one matrix, in which a change touches a single row."""

from collections import defaultdict

import numpy as np

from edge.access.person import Person
from edge.arrays import Array
from edge.cmqe.vectors import unit

BLOCK = 1024  # rows; the matrix grows by a block, so that nothing is ever copied


class Index:
    def __init__(self, size: int) -> None:
        self._size = size
        self._people: list[Person] = []  # by row
        self._rows: dict[str, int] = {}  # by token
        self._twins: dict[int, set[Person]] = defaultdict(set)
        self._blocks: list[Array] = []

    def __len__(self) -> int:
        return len(self._people)

    def get(self, token: str) -> Person | None:
        return self._people[self._rows[token]] if token in self._rows else None

    def twins_of(self, person: Person) -> list[Person]:
        return sorted(self._twins[person.twin] - {person}) if person.twin else []

    def put(self, person: Person, index_vector: bytes) -> None:
        self.discard(person.token)
        row = self._rows[person.token] = len(self._people)
        self._people.append(person)
        if person.twin:
            self._twins[person.twin].add(person)
        if row == BLOCK * len(self._blocks):
            self._blocks.append(np.empty((BLOCK, self._size), np.float32))
        self._row(row)[:] = unit(np.frombuffer(index_vector, np.int8))

    def discard(self, token: str) -> None:
        if (row := self._rows.pop(token, None)) is None:
            return
        self._twins[self._people[row].twin].discard(self._people[row])
        last = self._people.pop()
        if last.token != token:  # the last row fills the gap
            self._people[row], self._rows[last.token] = last, row
            self._row(row)[:] = self._row(len(self))
        self._row(len(self))[:] = 0

    def nearest(self, query_vector: Array, count: int) -> list[Person]:
        """Finds the `count` people whose vectors are nearest, in no order."""
        if count >= len(self):
            return list(self._people)
        blocks = (self._blocks[at // BLOCK][: len(self) - at] for at in range(0, len(self), BLOCK))
        cosines = np.concatenate([block @ query_vector for block in blocks])
        return [self._people[row] for row in np.argpartition(cosines, -count)[-count:].tolist()]

    def _row(self, row: int) -> Array:
        return self._blocks[row // BLOCK][row % BLOCK]
