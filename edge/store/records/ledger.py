"""The records again, in a file beside the store, so that they outlive its damage.

Lines are only appended, because a power cut that spoils the store then spoils no earlier line.
Each has its owner, a CRC-32, the subject and the records. No line has a person's name or picture.
"""

import os
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from edge.files import replacing
from edge.store import reserve
from edge.store.connection import Connection, Repository
from edge.store.database import LEDGER_NAME
from edge.store.records import merging
from edge.store.records.merging import Fields
from edge.store.records.repository import Records
from edge.store.records.subjects import PersonValues, kind_of, token_of

_TOKEN_DIGITS = 32
_BUFFER_BYTES = 1 << 16
_NAMES = "name", "former_names"


class Ledger(Repository):
    def __init__(self, connection: Connection, records: Records) -> None:
        super().__init__(connection)
        self._records, self._path = records, connection.folder / LEDGER_NAME

    def append(self) -> None:
        """Writes what the open transaction has changed, before that is committed."""
        lines = b"".join(_line(*each) for each in self._db.current.written)
        [size] = self._column("SELECT ledger_size FROM store")

        def write() -> None:
            with self._path.open("r+b") as file:
                file.truncate(size)  # whatever follows was never committed
                file.seek(size)
                file.write(lines)
                file.flush()
                os.fsync(file.fileno())

        if not (self._path.exists() and 0 <= size <= self._path.stat().st_size):
            self.rewrite()
            return
        new_size = -1  # if it fails, the change goes ahead, and the next one writes all again
        with suppress(OSError):
            reserve.with_room(self._db.folder, write)
            new_size = size + len(lines)
        self._sql.execute("UPDATE store SET ledger_size = ?", [new_size])

    def rewrite(self) -> None:
        """Writes the ledger afresh from the store, inside a transaction."""
        size = -1
        with suppress(OSError):
            with replacing(self._path) as file:
                for subject, text in self._records.all_texts():
                    file.write(_line(subject, {}, merging.from_text(text)))
            size = self._path.stat().st_size
        self._sql.execute("UPDATE store SET ledger_size = ?", [size])
        self._db.current.written.clear()

    def erase(self, tokens: Collection[str]) -> None:
        """Blanks these people's lines in place, so that no other line is ever at risk."""
        if not (tokens and self._path.exists()):
            return
        owners = {token.encode() for token in tokens}
        with self._path.open("r+b", _BUFFER_BYTES) as file:
            for line in file:
                if line[:_TOKEN_DIGITS] in owners:
                    blank = b" " * len(line.removesuffix(b"\n"))
                    os.pwrite(file.fileno(), blank, file.tell() - len(line))
            os.fsync(file.fileno())


def read(folder: Path) -> Iterator[tuple[str, Fields]]:
    """Gives the subject and the records of each line that is not damaged."""
    path = folder / LEDGER_NAME
    for line in path.read_bytes().split(b"\n") if path.exists() else ():
        match line.split(b" ", 2):
            case [_, checksum, content] if checksum == b"%08x" % zlib.crc32(content):
                subject, _, text = content.partition(b" ")
                yield subject.decode(), merging.from_text(text)


def _line(subject: str, old: Fields, new: Fields) -> bytes:
    """The owner is the person whose erasure blanks the line. What is left of them has none."""
    news, owner = {field: each for field, each in new.items() if old.get(field) != each}, "-"
    if kind_of(subject) is PersonValues:
        news, owner = (news, token_of(subject)) if "number" in new else (dict(new), owner)
        news = {field: each for field, each in news.items() if field not in _NAMES}
    elif "holder" in news and news["holder"].value:
        owner = news["holder"].value[0]
    content = f"{subject} {merging.to_text(news)}".encode()
    # Each begins a line, so that one which was torn spoils no other.
    return b"\n%s %08x %s" % (owner.encode(), zlib.crc32(content), content)
