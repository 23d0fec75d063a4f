"""What the bridge remembers. No backup holds it, and a restore empties it."""

import json
from collections.abc import Iterable
from typing import Any

from edge.store.subject import Subject

SCHEMA = [
    # A row for each record that a primary has published, or that a follower has taken.
    """CREATE TABLE replica (
        key TEXT PRIMARY KEY,
        revision INTEGER NOT NULL,
        receipt BLOB,
        one_time_pin TEXT) WITHOUT ROWID""",
    "CREATE INDEX replica_with_pin ON replica (key) WHERE one_time_pin IS NOT NULL",
    "CREATE TABLE bridge_state (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
]
MEMBERSHIP = "membership"


class Replication(Subject):
    def primary(self) -> str | None:
        """The name of the door that this one follows."""
        return (self.get(MEMBERSHIP) or {}).get("primary")

    def get(self, key: str) -> Any:
        rows = self._sql.execute("SELECT value FROM bridge_state WHERE key = ?", [key]).fetchall()
        return json.loads(rows[0][0]) if rows else None

    def set(self, key: str, value: object) -> None:
        self._sql.execute("REPLACE INTO bridge_state VALUES (?, ?)", [key, json.dumps(value)])

    def reset(self) -> None:
        self._sql.execute("DELETE FROM replica")
        self._sql.execute("DELETE FROM bridge_state")

    def forget_doors(self) -> None:
        self._sql.execute("DELETE FROM doors")

    def revisions(self) -> dict[str, int]:
        return dict(self._sql.execute("SELECT key, revision FROM replica").fetchall())

    def set_revision(self, keys: Iterable[str], revision: int) -> None:
        self._sql.executemany(
            """INSERT INTO replica (key, revision) VALUES (?, ?)
            ON CONFLICT DO UPDATE SET revision = excluded.revision""",
            [(key, revision) for key in keys],
        )

    def hold(self, key: str, revision: int, receipt: bytes, one_time_pin: str | None) -> None:
        row = [key, revision, receipt, one_time_pin]
        self._sql.execute("REPLACE INTO replica VALUES (?, ?, ?, ?)", row)

    def receipts(self) -> list[bytes]:
        return self._column("SELECT receipt FROM replica WHERE receipt IS NOT NULL")

    def spent_pins(self) -> dict[str, str]:
        """The one-time PINs that were used here and are still on the primary's list, by owner."""
        query = "SELECT key, one_time_pin FROM replica WHERE one_time_pin IS NOT NULL"
        rows = self._sql.execute(query).fetchall()
        return {key: pin for key, pin in rows if self._store.throttles.is_spent(pin)}
