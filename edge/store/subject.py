"""What the parts of a store have in common."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from edge.store.store import Store


class Subject:
    """Each of its writes is a transaction, or part of the caller's."""

    def __init__(self, store: "Store") -> None:
        self._store, self._sql = store, store.sql

    def _column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self._sql.execute(query, values)]


def conditions(tests: Mapping[str, object]) -> tuple[str, list[object]]:
    """A WHERE clause of the tests that have a value, and those values."""
    given = {test: value for test, value in tests.items() if value is not None}
    return " AND ".join(given) or "true", list(given.values())
