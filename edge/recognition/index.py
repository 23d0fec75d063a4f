"""Everyone's sketch in one matrix, in which a change touches a single row."""

import numpy as np

from edge.access.decision import Person
from edge.arrays import Array

SHELF = 1024  # rows; the matrix grows by a shelf, so that nothing is ever copied


class Sketches:
    def __init__(self, size: int) -> None:
        self.people: list[Person] = []  # by row
        self._size = size
        self._rows: dict[int, int] = {}  # by id
        self._shelves: list[Array] = []

    def put(self, person: Person, sketch: bytes) -> None:
        row = self._rows.setdefault(person.id, len(self.people))
        self.people[row : row + 1] = [person]
        if row == SHELF * len(self._shelves):
            self._shelves.append(np.empty((SHELF, self._size), np.float32))
        self._row(row)[:] = np.frombuffer(sketch, np.int8)

    def discard(self, person: int) -> None:
        if (row := self._rows.pop(person, None)) is None:
            return
        last = self.people.pop()
        if last.id != person:  # the last row fills the gap
            self.people[row], self._rows[last.id] = last, row
            self._row(row)[:] = self._row(len(self.people))
        self._row(len(self.people))[:] = 0

    def __matmul__(self, vector: Array) -> Array:
        """(people,): each sketch's dot product with `vector`."""
        count = len(self.people)
        return np.concatenate(
            [self._shelves[at // SHELF][: count - at] @ vector for at in range(0, count, SHELF)]
        )

    def _row(self, row: int) -> Array:
        return self._shelves[row // SHELF][row % SHELF]
