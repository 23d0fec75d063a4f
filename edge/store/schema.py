"""The tables of the present format."""

FORMAT = 4
# These events stand until they are acknowledged. SQLite uses their index only for these texts.
IS_STANDING_ALARM = "reason IN ('fault', 'fire_alarm', 'forced', 'held_open')"
ALARM_KIND = "reason || coalesce(door, '') || substr(detail, 1, instr(detail, ':'))"
TABLES = {
    "store": """(
        identity TEXT NOT NULL,
        setup TEXT NOT NULL,
        revision INTEGER NOT NULL,
        last_number INTEGER NOT NULL,
        clock INTEGER NOT NULL DEFAULT 0,
        last_change INTEGER NOT NULL DEFAULT 0,
        ledger_size INTEGER NOT NULL DEFAULT -1)""",
    # All that admins have decided. `records/subjects.py` declares the fields.
    "records": """(
        subject TEXT PRIMARY KEY,
        revision INTEGER NOT NULL,
        digest INTEGER NOT NULL,
        fields TEXT NOT NULL)""",
    "replaced": """(
        change INTEGER NOT NULL,
        time REAL NOT NULL,
        subject TEXT NOT NULL,
        fields TEXT NOT NULL)""",
    # The next five follow from the records, but for the pictures and the learned faces.
    "people": """(
        token TEXT PRIMARY KEY,
        number INTEGER NOT NULL,
        name TEXT NOT NULL,
        name_key TEXT NOT NULL,
        search_key TEXT NOT NULL,
        member_id TEXT,
        member_key TEXT,
        membership TEXT,
        twin INTEGER NOT NULL,
        suspended INTEGER NOT NULL,
        pin_alone INTEGER NOT NULL,
        hours TEXT,
        dates TEXT,
        pin_hash TEXT,
        pin_once INTEGER NOT NULL,
        consent_day TEXT,
        revision INTEGER NOT NULL)""",
    "cards": """(
        token TEXT PRIMARY KEY,
        person TEXT NOT NULL,
        card TEXT NOT NULL,
        listed INTEGER NOT NULL) WITHOUT ROWID""",
    "memberships": """(
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        member_of TEXT NOT NULL,
        PRIMARY KEY (person, member_of)) WITHOUT ROWID""",
    "marks": """(
        subject TEXT NOT NULL,
        mark TEXT NOT NULL,
        PRIMARY KEY (subject, mark)) WITHOUT ROWID""",
    "faces": """(
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        day TEXT,
        origin TEXT NOT NULL,
        digest BLOB NOT NULL,
        source_digest BLOB,
        crop BLOB NOT NULL)""",
    "learned_hours": """(
        face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
        hours REAL NOT NULL)""",
    # The long column comes last, so that everybody's index vectors are read without it.
    "templates": """(
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        fingerprint TEXT NOT NULL,
        vector_checksum INTEGER,
        index_vector BLOB,
        checksum INTEGER NOT NULL,
        template BLOB NOT NULL,
        PRIMARY KEY (person, fingerprint))""",
    # An event is known everywhere by its time and its serial. `door` is set for another door's.
    "events": """(
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        time REAL NOT NULL,
        clock_trusted INTEGER NOT NULL,
        reason TEXT NOT NULL,
        person TEXT,
        number INTEGER,
        actor TEXT,
        detail TEXT NOT NULL,
        door TEXT,
        serial INTEGER NOT NULL DEFAULT (random() & 0xffffffffffff))""",
    "audit": """(
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        mark TEXT NOT NULL UNIQUE,
        time REAL NOT NULL,
        actor TEXT NOT NULL,
        action TEXT NOT NULL,
        person TEXT,
        number INTEGER,
        detail TEXT NOT NULL,
        change INTEGER)""",
    # The rest is this SD card's own, and no backup holds it.
    "notes": "(key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "bridge_state": "(key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    # A follower keeps its primary's sealed copy of each subject, to hand back after a restore.
    "receipts": "(subject TEXT PRIMARY KEY, digest INTEGER NOT NULL, sealed BLOB NOT NULL)",
    # The people whose deleted bytes may still be in the state folder.
    "erasures": "(id INTEGER PRIMARY KEY AUTOINCREMENT, token TEXT NOT NULL)",
}
INDEXES = {
    "records_changed": "records (revision, subject, digest)",
    "replaced_by_change": "replaced (change, time)",
    "people_numbered": "people (number)",
    "people_named": "people (name_key)",
    "people_in_order": "people (search_key)",
    "people_by_id": "people (member_key) WHERE member_key NOT NULL",
    "people_changed": "people (revision)",
    "people_twinned": "people (twin) WHERE twin",
    "cards_of_person": "cards (person, card)",
    "members": "memberships (member_of)",
    "marks_by_digest": "marks (mark)",
    "faces_of_person": "faces (person, origin, digest, source_digest)",
    "events_of_person": "events (person)",
    "events_alarming": f"events ({ALARM_KIND}) WHERE {IS_STANDING_ALARM}",
    "audit_of_person": "audit (person)",
    "audit_of_change": "audit (change) WHERE change NOT NULL",
}
SCHEMA = [
    *(f"CREATE TABLE IF NOT EXISTS {name} {columns}" for name, columns in TABLES.items()),
    *(f"CREATE INDEX IF NOT EXISTS {name} ON {columns}" for name, columns in INDEXES.items()),
    "CREATE UNIQUE INDEX IF NOT EXISTS events_once ON events (time, serial)",
]
