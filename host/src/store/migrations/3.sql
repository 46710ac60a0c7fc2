-- What the client that made a call calls itself.
ALTER TABLE turns ADD COLUMN client TEXT;

-- What policies allowed, stopped or asked, and what people answered.
CREATE TABLE decisions (
    seq         INTEGER PRIMARY KEY,
    session_id  TEXT NOT NULL,
    call_id     TEXT,                       -- the `id` of a turn; none between calls
    at          INTEGER NOT NULL,
    plugin      TEXT NOT NULL,
    verdict     TEXT NOT NULL,
    subject     TEXT NOT NULL,
    reason      TEXT NOT NULL,
    answered_by TEXT
);
CREATE INDEX decisions_by_call ON decisions (call_id);
CREATE INDEX decisions_by_session ON decisions (session_id, seq);
