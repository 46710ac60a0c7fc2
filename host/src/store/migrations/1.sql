-- Times are milliseconds since 1970. Ids are UUIDs in their hyphenated form.

CREATE TABLE sessions (
    id          TEXT PRIMARY KEY,
    workspace   TEXT NOT NULL,
    profile     TEXT NOT NULL,              -- JSON: device and viewport
    created_at  INTEGER NOT NULL,
    last_active INTEGER NOT NULL,
    closed      INTEGER NOT NULL DEFAULT 0
);

-- Large bodies, compressed with zstd, once for each content.
CREATE TABLE blobs (
    id     INTEGER PRIMARY KEY,
    sha256 BLOB NOT NULL UNIQUE,
    data   BLOB NOT NULL
);

CREATE TABLE requests (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    ref_id     TEXT NOT NULL,               -- the prefix of the id that replies show
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    parent_id  TEXT,
    tool       TEXT NOT NULL,
    arguments  TEXT NOT NULL,               -- JSON
    is_error   INTEGER NOT NULL,
    at         INTEGER NOT NULL
);
CREATE INDEX requests_by_session ON requests (session_id, seq);

-- One row for each piece of a reply. `name` is a part's, or one of the host's:
-- ':result' (the MCP result as JSON) and ':delivered' (the text that the client got).
CREATE TABLE responses (
    request INTEGER NOT NULL REFERENCES requests ON DELETE CASCADE,
    name    TEXT NOT NULL,
    text    TEXT,
    blob    INTEGER REFERENCES blobs,
    PRIMARY KEY (request, name),
    CHECK ((text IS NULL) <> (blob IS NULL))
) WITHOUT ROWID;
CREATE INDEX responses_by_blob ON responses (blob) WHERE blob IS NOT NULL;

CREATE TABLE console_entries (
    seq        INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    request_id TEXT NOT NULL,
    document   TEXT NOT NULL,
    level      TEXT NOT NULL,
    text       TEXT NOT NULL,
    location   TEXT NOT NULL,
    stack      TEXT NOT NULL,
    at         INTEGER NOT NULL
);
CREATE INDEX console_by_document ON console_entries (session_id, document);

CREATE TABLE diff_cursors (
    plugin  TEXT NOT NULL,
    name    TEXT NOT NULL,
    request INTEGER NOT NULL REFERENCES requests ON DELETE CASCADE,
    PRIMARY KEY (plugin, name)
) WITHOUT ROWID;
CREATE INDEX cursors_by_request ON diff_cursors (request);

CREATE TABLE plugin_state (
    plugin     TEXT NOT NULL,
    session_id TEXT NOT NULL,               -- empty for the shared scope
    key        TEXT NOT NULL,
    value      TEXT NOT NULL,
    PRIMARY KEY (session_id, plugin, key)
);

-- `state` is a 24-byte nonce, then zstd-compressed JSON under XChaCha20-Poly1305.
CREATE TABLE checkpoints (
    seq        INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    url        TEXT NOT NULL,
    at         INTEGER NOT NULL,
    state      BLOB NOT NULL
);
CREATE INDEX checkpoints_by_session ON checkpoints (session_id, seq);

CREATE TABLE logins (
    name  TEXT PRIMARY KEY,
    url   TEXT NOT NULL,
    at    INTEGER NOT NULL,
    state BLOB NOT NULL
);

-- One row for each call from a client, stored or not. It holds no arguments and no content.
CREATE TABLE turns (
    seq             INTEGER PRIMARY KEY,
    id              TEXT NOT NULL,
    session_id      TEXT NOT NULL,
    tool            TEXT NOT NULL,
    is_error        INTEGER NOT NULL,
    at              INTEGER NOT NULL,
    raw_bytes       INTEGER NOT NULL,
    delivered_bytes INTEGER NOT NULL,
    steps           TEXT NOT NULL,          -- JSON: what each plugin did, and in what time
    counters        TEXT NOT NULL           -- JSON: name to amount
);
CREATE INDEX turns_by_id ON turns (id);
CREATE INDEX turns_by_session ON turns (session_id, seq);
