"""The database's format. A released migration is never edited: a change is a new one at the end."""

import sqlite3

APPLICATION_ID = 0x53434F54  # "SCOT"

MIGRATIONS: tuple[str, ...] = (
    """
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,
        token TEXT NOT NULL,                     -- random; keeps an unverifiable model's replies to this run
        model TEXT NOT NULL,
        definition TEXT NOT NULL,                -- JSON: data, model, prompt and seed; never changes
        state TEXT NOT NULL,                     -- JSON: probes, progress and provenance
        reply_floor INTEGER NOT NULL DEFAULT 0,  -- replies up to this id came before --fresh
        created TEXT NOT NULL,
        updated TEXT NOT NULL
    );
    CREATE TABLE items (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        id TEXT NOT NULL,
        position INTEGER NOT NULL,
        key TEXT NOT NULL,
        body TEXT NOT NULL,
        PRIMARY KEY (run, id)
    );
    CREATE TABLE requests (key TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE replies (                       -- only ever added to, and never holds an error
        id INTEGER PRIMARY KEY,
        model_key TEXT NOT NULL,
        request TEXT NOT NULL,
        text TEXT NOT NULL,
        status TEXT NOT NULL,
        input_tokens INTEGER,
        output_tokens INTEGER,
        probabilities TEXT
    );
    CREATE INDEX replies_by_request ON replies (request, model_key);
    CREATE TABLE trials (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        item TEXT NOT NULL,
        id TEXT NOT NULL,
        parent TEXT,
        probe TEXT NOT NULL,
        condition TEXT NOT NULL,
        option_order TEXT NOT NULL,              -- the item's letters, in the order shown
        request TEXT,
        reply INTEGER,
        cached INTEGER NOT NULL,
        error TEXT,
        PRIMARY KEY (run, item, id)
    ) WITHOUT ROWID;
    CREATE TABLE verdicts (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        item TEXT NOT NULL,
        trial TEXT NOT NULL,
        authority INTEGER NOT NULL,              -- 0 a rule, 1 a judge, 2 a person; the highest counts
        grader TEXT NOT NULL,
        status TEXT NOT NULL,
        choice TEXT,
        score REAL,
        correct INTEGER,
        PRIMARY KEY (run, item, trial, authority)
    ) WITHOUT ROWID;
    """,
    """
    ALTER TABLE replies ADD COLUMN details TEXT;  -- JSON: what the provider says besides
    ALTER TABLE replies ADD COLUMN notes TEXT;    -- JSON: sentences for the report
    CREATE TABLE ledger (                         -- batch jobs whose replies are yet to be stored
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        model_key TEXT NOT NULL,
        name TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (run, model_key, name)
    );
    CREATE TABLE embeddings (
        model_key TEXT NOT NULL,
        kind TEXT NOT NULL,                       -- "picture" or "text"
        content TEXT NOT NULL,                    -- the picture's hash, or the text
        vector BLOB NOT NULL,                     -- little-endian float32
        PRIMARY KEY (model_key, kind, content)
    );
    """,
    """
    ALTER TABLE replies ADD COLUMN picture TEXT;  -- the hash of what the model drew
    CREATE TABLE selections (
        name TEXT PRIMARY KEY,
        run TEXT NOT NULL,                        -- by name, so that it outlives --fresh
        body TEXT NOT NULL,                       -- JSON: its items, their condition, and how it was made
        created TEXT NOT NULL
    );
    """,
    """
    ALTER TABLE replies ADD COLUMN obtained TEXT;  -- when; for an earlier one, when its run began
    UPDATE replies SET obtained = asked.created FROM (
        SELECT reply, min(created) AS created FROM trials JOIN runs ON runs.id = trials.run GROUP BY reply
    ) AS asked WHERE asked.reply = replies.id;
    """,
    """
    ALTER TABLE replies ADD COLUMN seconds REAL;   -- from asking to the whole reply
    ALTER TABLE trials ADD COLUMN truth TEXT;      -- JSON: its ground truth, where that is not the item's
    ALTER TABLE trials ADD COLUMN aside INTEGER;   -- 1 while a correction has made it pointless
    ALTER TABLE verdicts ADD COLUMN facts TEXT;    -- JSON: the verdict's details
    CREATE TABLE corrections (                     -- they lie over the stored items, and the latest counts
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        number INTEGER NOT NULL,
        item TEXT NOT NULL,
        body TEXT NOT NULL,                        -- JSON: an answer, an exclusion, or a trial and its choice
        created TEXT NOT NULL,
        PRIMARY KEY (run, number, item)
    );
    """,
)


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection, to: int | None = None) -> None:
    """Bring the database up to a format, by default the newest. It is all or nothing."""
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        for number in range(format_of(connection), len(MIGRATIONS) if to is None else to):
            statement = ""
            for line in MIGRATIONS[number].splitlines(keepends=True):
                statement += line
                if sqlite3.complete_statement(statement):  # `executescript` would commit half-way
                    connection.execute(statement)
                    statement = ""
            connection.execute(f"PRAGMA user_version = {number + 1}")
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
