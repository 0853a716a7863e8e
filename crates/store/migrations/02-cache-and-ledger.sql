-- Replies that later runs may replay. They hold a run's text, so they go when it does.
CREATE TABLE cache (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    key    BLOB NOT NULL UNIQUE, -- SHA-256 of the model, the request and the trial's number
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    answer TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX cache_by_run ON cache (run);

CREATE TABLE ledgers (
    run    INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    ledger TEXT NOT NULL -- JSON
) STRICT;
