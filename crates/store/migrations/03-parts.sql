-- A run of whole suites has no row here.
CREATE TABLE parts (
    run  INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    part TEXT NOT NULL -- JSON
) STRICT;
