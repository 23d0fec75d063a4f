"""All that knows an old format. Each step brings a store from one format to the next."""

import secrets
import sqlite3

from edge.store.connection import Connection
from edge.store.database import format_of
from edge.store.migrations import format1, format2, format3
from edge.store.records.repository import Records
from edge.store.schema import FORMAT, SCHEMA
from edge.store.throttles import Throttles


def upgrade(
    db: Connection, records: Records, throttles: Throttles, modified: float
) -> float | None:
    """Makes a new store or upgrades an old one, inside a transaction and with foreign keys off.

    It gives the time at which the store was last used, where its notes do not say that.
    """
    sql = db.sql
    if (found := format_of(sql)) == FORMAT:  # another process got here first
        return None
    sql.execute("PRAGMA legacy_alter_table=ON")  # or references would follow a renamed table
    last_used = _last_event(sql) if found == 2 else None
    if found == 0:
        for statement in SCHEMA:
            sql.execute(statement)
        insert = "INSERT INTO store (identity, setup, revision, last_number) VALUES (?, ?, 0, 0)"
        sql.execute(insert, [secrets.token_hex(4), "embedded"])
    if 0 < found <= 1:
        format1.upgrade(sql)
    if 0 < found <= 2:
        format2.upgrade(sql, throttles)
    if 0 < found <= 3:
        format3.upgrade(db, records)
    sql.execute(f"PRAGMA user_version = {FORMAT}")
    return last_used or modified if found < 3 else None


def _last_event(sql: sqlite3.Connection) -> float | None:
    """The clock may have leapt ahead just before the upgrade, so the store's own times count."""
    query = "SELECT time FROM events WHERE clock_trusted ORDER BY id DESC LIMIT 1"
    return next((time for (time,) in sql.execute(query).fetchall()), None)
