-- An import is stored in many short transactions, and nobody sees its run until the last.
ALTER TABLE runs ADD COLUMN importing INTEGER NOT NULL DEFAULT FALSE;
-- Its plans came in a file, and so may start someone else's programs.
ALTER TABLE runs ADD COLUMN foreign_plans INTEGER NOT NULL DEFAULT FALSE;

-- A hash of each imported conversation as it was stored, by which a later import knows it.
CREATE TABLE fingerprints (
    conversation INTEGER PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    run          INTEGER NOT NULL,
    suite_index  INTEGER NOT NULL,
    fingerprint  INTEGER NOT NULL
) STRICT;
CREATE INDEX fingerprints_by_suite ON fingerprints (run, suite_index);

-- No other conversation shares its cluster, so summaries count it from an index.
ALTER TABLE conversations ADD COLUMN alone INTEGER NOT NULL DEFAULT FALSE;
CREATE INDEX lone_conversations
    ON conversations (run, suite_index, outcome, overruled, awaited, alone) WHERE alone;
CREATE INDEX related_conversations ON conversations (run, suite_index, case_index) WHERE NOT alone;
CREATE INDEX awaited_conversations ON conversations (run) WHERE awaited;
