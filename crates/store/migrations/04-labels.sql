-- A reviewer's label changed the outcome that the judges gave.
ALTER TABLE conversations ADD COLUMN overruled INTEGER NOT NULL DEFAULT FALSE;

-- Labels that their reviewers took back. The one before, if there is one, stands again.
CREATE TABLE withdrawals (
    label INTEGER PRIMARY KEY REFERENCES judgments ON DELETE CASCADE
) STRICT;

-- Any run's labels may correct another's pass rate, so all are found without reading every judgment.
CREATE INDEX labels ON judgments (conversation) WHERE judgment ->> 'judge' = 'label';
