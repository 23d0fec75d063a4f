"""The tables of the present format. People, groups and doors are known by random tokens."""

FORMAT = 3
SCHEMA = [
    """CREATE TABLE store (
        identity TEXT NOT NULL,
        setup TEXT NOT NULL,
        revision INTEGER NOT NULL,
        last_number INTEGER NOT NULL)""",
    # No column is called `name_key`. After a rollback, the version of format 2 then deletes a
    # snapshot of this format when it erases somebody, and does not misread it.
    """CREATE TABLE people (
        token TEXT PRIMARY KEY,
        number INTEGER NOT NULL UNIQUE,
        name TEXT NOT NULL,
        unique_name TEXT NOT NULL UNIQUE,
        search_key TEXT NOT NULL,
        member_id TEXT,
        member_key TEXT UNIQUE,
        listed INTEGER NOT NULL DEFAULT 0,
        twin INTEGER NOT NULL DEFAULT 0,
        rules TEXT NOT NULL,
        pin_hash TEXT,
        pin_once INTEGER NOT NULL DEFAULT 0,
        consent_day TEXT,
        revision INTEGER NOT NULL)""",
    "CREATE INDEX people_in_order ON people (search_key)",
    "CREATE INDEX people_changed ON people (revision)",
    "CREATE INDEX people_twinned ON people (twin)",
    # Those who were removed have no name. Those whom a restore dropped keep theirs.
    """CREATE TABLE former_people (
        token TEXT PRIMARY KEY,
        name TEXT,
        name_key TEXT,
        revision INTEGER NOT NULL)""",
    "CREATE INDEX former_people_changed ON former_people (revision)",
    "CREATE INDEX former_people_named ON former_people (name_key)",
    # The digests by which somebody whom a restore dropped is known when they are enrolled again.
    """CREATE TABLE traces (
        digest BLOB PRIMARY KEY,
        person TEXT NOT NULL)""",
    """CREATE TABLE faces (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        day TEXT,
        origin TEXT NOT NULL,
        digest BLOB NOT NULL,
        source_digest BLOB,
        crop BLOB NOT NULL)""",
    "CREATE INDEX faces_of_person ON faces (person, origin, digest, source_digest)",
    # The long column comes last, so that everybody's index vectors are read without it.
    """CREATE TABLE templates (
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        fingerprint TEXT NOT NULL,
        vector_checksum INTEGER,
        index_vector BLOB,
        checksum INTEGER NOT NULL,
        template BLOB NOT NULL,
        PRIMARY KEY (person, fingerprint))""",
    """CREATE TABLE cards (
        card TEXT PRIMARY KEY,
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        listed INTEGER NOT NULL)""",
    "CREATE INDEX cards_of_person ON cards (person)",
    """CREATE TABLE groups (
        token TEXT PRIMARY KEY,
        name_key TEXT NOT NULL UNIQUE,
        definition TEXT NOT NULL)""",
    """CREATE TABLE memberships (
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        member_of TEXT NOT NULL REFERENCES groups,
        PRIMARY KEY (person, member_of))""",
    "CREATE INDEX members ON memberships (member_of)",
    """CREATE TABLE doors (
        token TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        number INTEGER NOT NULL,
        expelled INTEGER NOT NULL)""",
    """CREATE TABLE settings (
        key TEXT PRIMARY KEY,
        value TEXT NOT NULL,
        local INTEGER NOT NULL)""",
    """CREATE TABLE admins (
        name_key TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        hash TEXT NOT NULL,
        role TEXT NOT NULL)""",
    # `door` and `sequence` are set for the events that another door has sent.
    """CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        time REAL NOT NULL,
        clock_trusted INTEGER NOT NULL,
        reason TEXT NOT NULL,
        person TEXT,
        number INTEGER,
        actor TEXT,
        detail TEXT NOT NULL,
        door TEXT,
        sequence INTEGER)""",
    "CREATE INDEX events_of_person ON events (person)",
    "CREATE UNIQUE INDEX events_of_door ON events (door, sequence) WHERE door IS NOT NULL",
    """CREATE TABLE audit (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        mark TEXT NOT NULL UNIQUE,
        time REAL NOT NULL,
        actor TEXT NOT NULL,
        action TEXT NOT NULL,
        person TEXT,
        number INTEGER,
        detail TEXT NOT NULL)""",
    "CREATE INDEX audit_of_person ON audit (person)",
    """CREATE TABLE revocations (
        id INTEGER PRIMARY KEY,
        mark TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL,
        subject TEXT NOT NULL,
        limits TEXT NOT NULL)""",
    "CREATE INDEX revocations_of_subject ON revocations (subject)",
    """CREATE TABLE tombstones (
        digest BLOB NOT NULL,
        revocation TEXT NOT NULL,
        PRIMARY KEY (digest, revocation)) WITHOUT ROWID""",
    "CREATE INDEX tombstones_of_revocation ON tombstones (revocation)",
    # What is still to be overwritten in the snapshots and the write-ahead log.
    """CREATE TABLE erasures (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        token TEXT NOT NULL,
        name_digest BLOB NOT NULL,
        whole INTEGER NOT NULL,
        face BLOB)""",
]
