-- A reviewer's label changed the outcome that the judges gave.
ALTER TABLE conversations ADD COLUMN overruled INTEGER NOT NULL DEFAULT FALSE;
