"""What the event log and the audit trail share: their owners' names, and their way into backups."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from edge.store.connection import Repository

BATCH = 5000
OWNER_JOINS = "LEFT JOIN people ON people.token = log.person"
# The records also have the names of those whom a restore of store format 3 had dropped.
OWNER_NAME = """CASE WHEN log.person NOT NULL THEN coalesce(people.name,
    (SELECT json_extract(fields, '$.name[1]') FROM records WHERE subject = 'person:' || log.person))
    END"""
# A restore may have given an erased person's number to somebody else. It then names nobody.
OWNER_NUMBER = """CASE WHEN people.token NOT NULL THEN people.number
    WHEN NOT EXISTS (SELECT 1 FROM people AS other WHERE other.number = log.number)
    THEN log.number END"""


class Span(NamedTuple):
    """This is a run of a log's rows, with a summary by which they are known without reading."""

    first_id: int
    last_id: int
    summary: str


class Log(Repository):
    table: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]  # that a backup holds; the time, and then what is unique

    def last_id(self) -> int:
        return int(self._column(f"SELECT coalesce(max(id), 0) FROM {self.table}")[0])

    def spans(self) -> Iterator[tuple[Span, bytes]]:
        """Gives all rows as JSON, a span at a time."""
        # SQLite would round a time to 15 digits in JSON, and `quote` keeps it exact.
        row = f"json_array(quote(time), {', '.join(self.columns[1:])})"
        query = f"""SELECT CAST(json_group_array({row}) AS BLOB) FROM {self.table}
            WHERE id BETWEEN ? AND ?"""
        [first] = self._column(f"SELECT coalesce(min(id), 1) FROM {self.table}")
        for start in range(first, self.last_id() + 1, BATCH):
            ends = start, start + BATCH - 1
            yield Span(*ends, self._summary(*ends)), self._column(query, *ends)[0]

    def has(self, span: Span) -> bool:
        return self._summary(span.first_id, span.last_id) == span.summary

    def take_in(self, rows: bytes, since: float) -> None:
        """Adds the rows from `since` on that are not here. Call `sort_after` when all are in."""
        values = ", ".join(f"json_extract(value, '$[{n}]')" for n in range(len(self.columns)))
        self._sql.execute(
            f"""INSERT OR IGNORE INTO {self.table} ({", ".join(self.columns)})
            SELECT {values} FROM json_each(CAST(? AS TEXT))
            WHERE CAST(json_extract(value, '$[0]') AS REAL) BETWEEN ? AND 1e11""",
            [rows, since],
        )

    def sort_after(self, id: int) -> None:
        """Puts the rows after `id` among the others by their time. Those that move get new ids.

        The others keep their order even where their times do not, so no cursor skips one of them.
        """
        table = self.table
        [earliest] = self._column(f"SELECT min(time) FROM {table} WHERE id > ?", id)
        query = f"SELECT min(id) FROM {table} WHERE id <= ? AND time > ?"
        if (start := self._column(query, id, earliest)[0]) is None:
            return
        self._sql.execute(
            f"""CREATE TEMP TABLE moved AS SELECT * FROM {table} WHERE id >= ?
            ORDER BY CASE WHEN id > ? THEN time ELSE max(time) OVER (ORDER BY id) END, id""",
            [start, id],
        )
        self._sql.execute(f"DELETE FROM {table} WHERE id >= ?", [start])
        self._sql.execute("UPDATE moved SET id = NULL")
        self._sql.execute(f"INSERT INTO {table} SELECT * FROM moved ORDER BY rowid")
        self._sql.execute("DROP TABLE moved")

    def _summary(self, first_id: int, last_id: int) -> str:
        query = f"""SELECT count(*) || ' ' || total(time - round(time)) || ' ' || total(time)
            FROM {self.table} WHERE id BETWEEN ? AND ?"""
        return str(self._column(query, first_id, last_id)[0])
