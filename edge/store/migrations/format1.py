"""Store format 1 had only names, faces and templates."""

import sqlite3

from edge.store.migrations.tables import rows
from edge.store.names import digest

_NEW_COLUMNS = "token", "hours", "first_day", "last_day", "suspended", "pin_alone", "pin_hash"


def upgrade(sql: sqlite3.Connection) -> None:
    for statement in (
        *(f"ALTER TABLE people ADD {column}" for column in (*_NEW_COLUMNS, "consent_day")),
        "ALTER TABLE door ADD identity",
        "ALTER TABLE removed RENAME name_digest TO digest",
        "ALTER TABLE removed ADD erasure",
        "CREATE TABLE misses (secret, number, last)",
        "CREATE TABLE admins (name, hash)",
        "CREATE TABLE events (id, time, clock_trusted, reason, person, detail)",
        "CREATE TABLE sketches (person, fingerprint, sketch)",
    ):
        sql.execute(statement)
    for row in rows(sql, "people"):
        token = digest(f"{row['id']} {row['name']}".encode())[:16]  # the same in every copy
        sql.execute("UPDATE people SET token = ? WHERE id = ?", [token, row["id"]])
