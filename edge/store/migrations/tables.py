"""Helpers for reading and replacing an old format's tables."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

Row = dict[str, Any]


@contextmanager
def replacing_tables(
    sql: sqlite3.Connection, schema: Iterable[str], keep: Iterable[str] = ()
) -> Iterator[None]:
    """Makes the tables of `schema`. Meanwhile the former ones are there as `old_…`."""
    query = """SELECT type, name FROM sqlite_master WHERE name NOT LIKE 'sqlite%'
        AND type IN ('index', 'table') ORDER BY type"""
    found = [(kind, name) for kind, name in sql.execute(query).fetchall() if name not in keep]
    for kind, name in found:
        rename = f"ALTER TABLE {name} RENAME TO old_{name}"
        sql.execute(rename if kind == "table" else f"DROP INDEX {name}")
    for statement in schema:
        sql.execute(statement)
    yield
    for kind, name in found:
        if kind == "table":
            sql.execute(f"DROP TABLE old_{name}")


def rows(sql: sqlite3.Connection, table: str) -> list[Row]:
    cursor = sql.execute(f"SELECT * FROM {table}")
    columns = [column[0] for column in cursor.description]
    return [dict(zip(columns, row, strict=True)) for row in cursor]


def insert(sql: sqlite3.Connection, table: str, **columns: Any) -> None:
    names, places = ", ".join(columns), ", ".join(f":{name}" for name in columns)
    sql.execute(f"INSERT INTO {table} ({names}) VALUES ({places})", columns)
