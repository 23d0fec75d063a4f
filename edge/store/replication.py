"""What the bridge remembers. No backup holds it."""

import json
from collections.abc import Iterable
from typing import Any

from edge.store.connection import Repository

MEMBERSHIP = "membership"
PRIMARYS_FACE_DAYS = "face days"  # the primary erases faces for the whole site


class Replication(Repository):
    def get(self, key: str) -> Any:
        found = self._column("SELECT value FROM bridge_state WHERE key = ?", key)
        return json.loads(found[0]) if found else None

    def set(self, key: str, value: object) -> None:
        self._sql.execute("REPLACE INTO bridge_state VALUES (?, ?)", [key, json.dumps(value)])

    def drop(self, key: str) -> None:
        self._sql.execute("DELETE FROM bridge_state WHERE key = ?", [key])

    def reset(self) -> None:
        self._sql.execute("DELETE FROM receipts")
        self._sql.execute("DELETE FROM bridge_state")

    def receipt_digests(self) -> dict[str, int]:
        return dict(self._sql.execute("SELECT subject, digest FROM receipts").fetchall())

    def receipt(self, subject: str) -> bytes:
        return b"".join(self._column("SELECT sealed FROM receipts WHERE subject = ?", subject))

    def keep_receipt(self, subject: str, digest: int, sealed: bytes) -> None:
        """An empty receipt is not kept."""
        self._sql.execute("DELETE FROM receipts WHERE subject = ?", [subject])
        if sealed:
            self._sql.execute("INSERT INTO receipts VALUES (?, ?, ?)", [subject, digest, sealed])

    def card_subjects(self) -> dict[str, str]:
        """Gives the subject of each card that this follower holds, by the primary's label."""
        query = "SELECT key, json_extract(value, '$') FROM bridge_state WHERE key GLOB 'card:*'"
        return dict(self._sql.execute(query).fetchall())

    def label_card(self, label: str, subject: str) -> None:
        self.set(label, subject)

    def forget_card(self, label: str, subject: str) -> None:
        """Leaves nothing of its subject, from which its number could be found."""
        self._sql.execute("DELETE FROM bridge_state WHERE key = ?", [label])
        self._sql.execute("DELETE FROM records WHERE subject = ?", [subject])

    def groups_of(self, subjects: Iterable[str]) -> dict[str, list[str]]:
        """Gives the groups of those people who are here, and the same for each card they hold.

        Where a subject is a card, its holder counts.
        """
        rows = self._sql.execute(
            """WITH asked AS (SELECT substr(value, instr(value, ':') + 1) FROM json_each(?)),
            owners AS (SELECT token, (
                SELECT group_concat(member_of) FROM memberships WHERE person = token) AS groups
                FROM people WHERE token IN (
                    SELECT * FROM asked UNION SELECT person FROM cards WHERE token IN asked))
            SELECT 'person:' || token, groups FROM owners
            UNION ALL SELECT 'card:' || cards.token, groups
            FROM owners JOIN cards ON person = owners.token""",
            [json.dumps(list(subjects))],
        )
        return {subject: groups.split(",") if groups else [] for subject, groups in rows}
