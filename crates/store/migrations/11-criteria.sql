-- What reviewers label a run by, whether or not a judge has graded it.
CREATE TABLE criteria (
    number    INTEGER PRIMARY KEY,
    run       INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    criterion TEXT NOT NULL,
    UNIQUE (run, criterion)
) STRICT;
