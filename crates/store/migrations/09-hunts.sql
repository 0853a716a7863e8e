-- Searches for failures. They are apart from runs, so that no rate, chart or baseline can count them.
CREATE TABLE hunts (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id     TEXT NOT NULL UNIQUE,
    hunt   TEXT NOT NULL, -- JSON
    cases  TEXT NOT NULL  -- JSON: the case that replays each find
) STRICT;

CREATE TABLE hunt_conversations (
    number       INTEGER PRIMARY KEY,
    hunt         INTEGER NOT NULL REFERENCES hunts ON DELETE CASCADE,
    conversation TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX hunt_conversations_by_hunt ON hunt_conversations (hunt);
