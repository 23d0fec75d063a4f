"""Clears every file in the state folder of the people and faces that were deleted."""

from edge.store import snapshots
from edge.store.connection import Connection, Repository
from edge.store.records.ledger import Ledger

READER_SECONDS = 3.0  # that an erasure waits for readers, before it leaves the rest to the door


class Erasures(Repository):
    def __init__(self, connection: Connection, ledger: Ledger) -> None:
        super().__init__(connection)
        self._ledger = ledger

    def pending(self) -> bool:
        """Says whether erased bytes may still be on the disk, as when a backup was being read."""
        return bool(self._column("SELECT 1 FROM erasures LIMIT 1"))

    def finish(self, seconds: float | None = None) -> bool:
        """Overwrites what is pending, and says whether that is done. A commit calls it."""
        db, [last] = self._db, self._column("SELECT max(id) FROM erasures")
        if not (last and db.is_writable):
            return True
        snapshots.delete_all(db.folder)
        self._ledger.erase(
            self._column("SELECT token FROM erasures EXCEPT SELECT token FROM people")
        )
        if not db.flush(READER_SECONDS if seconds is None else seconds):
            return False
        db.with_disk_reserve(
            lambda: self._sql.execute("DELETE FROM erasures WHERE id <= ?", [last])
        )
        return True
