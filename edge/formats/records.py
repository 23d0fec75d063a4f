"""The records of a backup, and how a store becomes them."""

import time
from collections.abc import Iterator
from datetime import date
from typing import TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from edge.store import snapshots
from edge.store.people import Store

# The columns of `people` that travel. The rest follow from them.
COLUMNS = (
    "id", "token", "name", "twin", "hours", "first_day", "last_day", "suspended", "pin_alone",
    "pin_hash", "consent_day", "history",
)  # fmt: skip


class _Record(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class Cover(_Record):
    made: float = Field(ge=0, le=1e11)  # seconds since 1970
    setup: str
    config: str | None
    last_id: int = Field(ge=0, lt=10**9)
    removed: list[tuple[bytes, bytes | None]]  # each mark, with that of the erasure that barred it
    is_undo: bool = Field(default=False, exclude=True)  # it is the copy from before a restore


class Saved(_Record):
    id: int = Field(ge=1, lt=10**9)
    token: bytes = Field(min_length=16)
    name: str
    twin: int = Field(ge=0, lt=10**9)
    hours: str | None
    first_day: date | None
    last_day: date | None
    suspended: bool
    pin_alone: bool
    pin_hash: str | None
    consent_day: date | None
    history: str
    faces: list[bytes] = []
    templates: dict[str, bytes] = {}  # by fingerprint; they save training, and may be of no use


Contents: TypeAlias = tuple[Cover, Iterator[Saved]]


def contents_of(store: Store, config: str | None) -> Contents:
    """To be read inside one snapshot of the store."""
    sql = store.sql
    [(last_id,)] = sql.execute("SELECT total(seq) FROM sqlite_sequence WHERE name = 'people'")
    removed = sql.execute("SELECT digest, erasure FROM removed").fetchall()
    cover = Cover(
        made=time.time(), setup=store.setup(), config=config, last_id=last_id, removed=removed
    )
    cover.is_undo = snapshots.is_from_before("restore", store.folder)

    def people() -> Iterator[Saved]:
        for person in accounts_of(store):
            query = "SELECT fingerprint, units FROM templates WHERE person = ?"
            templates = dict(sql.execute(query, [person.id]).fetchall())
            yield person.model_copy(
                update={"faces": store.faces(person.name), "templates": templates}
            )

    return cover, people()


def accounts_of(store: Store) -> list[Saved]:
    """Everybody, without their faces."""
    rows = store.sql.execute(f"SELECT {', '.join(COLUMNS)} FROM people ORDER BY name_key")
    return [Saved(**dict(zip(COLUMNS, row, strict=True))) for row in rows]
