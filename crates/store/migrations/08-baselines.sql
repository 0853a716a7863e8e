-- The suites of runs that later runs are measured against.
CREATE TABLE baselines (
    run         INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    suite_index INTEGER NOT NULL,
    PRIMARY KEY (run, suite_index)
) STRICT;
