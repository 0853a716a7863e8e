-- A reviewer's label changed the outcome that the judges gave.
ALTER TABLE conversations ADD COLUMN overruled INTEGER NOT NULL DEFAULT FALSE;

-- Labels that their reviewers took back. The one before, if there is one, stands again.
CREATE TABLE withdrawals (
    label INTEGER PRIMARY KEY REFERENCES judgments ON DELETE CASCADE
) STRICT;
