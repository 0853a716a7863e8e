CREATE TABLE runs (
    number       INTEGER PRIMARY KEY AUTOINCREMENT,
    id           TEXT NOT NULL UNIQUE,
    name         TEXT NOT NULL,
    suites       TEXT NOT NULL, -- JSON
    warnings     TEXT NOT NULL, -- JSON
    status       TEXT NOT NULL,
    pause_reason TEXT,
    started_at   TEXT NOT NULL,
    ended_at     TEXT,
    planned      INTEGER NOT NULL
) STRICT;

-- Plans and transcripts can be megabytes, so they stay out of the rows that lists read.
CREATE TABLE plans (
    run         INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    suite_index INTEGER NOT NULL,
    plan        TEXT NOT NULL, -- JSON
    PRIMARY KEY (run, suite_index)
) STRICT;

-- A row is written when its run starts, and gets its ending when it finishes.
CREATE TABLE conversations (
    number      INTEGER PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    run         INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    suite_index INTEGER NOT NULL,
    suite       TEXT NOT NULL,
    case_index  INTEGER NOT NULL,
    case_name   TEXT NOT NULL,
    persona     TEXT,
    augmenter   TEXT,
    lineage     TEXT, -- JSON
    cluster     TEXT NOT NULL,
    trial       INTEGER NOT NULL,
    ending      TEXT,
    outcome     TEXT,
    replies     INTEGER,
    preview     TEXT,
    broken      TEXT, -- JSON: the brand's principles that it broke
    awaited     INTEGER NOT NULL DEFAULT FALSE -- the run's latest round has yet to judge it
) STRICT;
CREATE INDEX conversations_by_run ON conversations (run);

CREATE TABLE transcripts (
    conversation INTEGER PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    transcript   TEXT NOT NULL -- JSON
) STRICT;

-- Rows are only ever added. The latest for a check and a judge stands.
CREATE TABLE judgments (
    number       INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    judgment     TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX judgments_by_conversation ON judgments (conversation);

-- Each time that a run's stored conversations were given to judges.
CREATE TABLE rounds (
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    round  TEXT NOT NULL, -- JSON
    PRIMARY KEY (run, number)
) STRICT;

-- These test the judge and not the chatbot, so they are no conversations.
CREATE TABLE judge_tests (
    run         INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    suite_index INTEGER NOT NULL,
    test_index  INTEGER NOT NULL,
    result      TEXT NOT NULL, -- JSON
    PRIMARY KEY (run, suite_index, test_index)
) STRICT;
