-- It changes whenever one of the run's conversations is played, judged, labelled or deleted. A count
-- would repeat itself after a restore, so it is random.
ALTER TABLE runs ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
UPDATE runs SET revision = random();

-- Statistics that take all of a run's conversations to work out. Losing one only costs time.
CREATE TABLE figures (
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name   TEXT NOT NULL,
    basis  TEXT NOT NULL, -- what it was worked out from
    figure TEXT NOT NULL, -- JSON
    PRIMARY KEY (run, name)
) STRICT;

-- Every change to a transcript, judgment or label sets the outcome, if only to what it was.
CREATE TRIGGER conversation_changed AFTER UPDATE OF outcome, awaited ON conversations BEGIN
    UPDATE runs SET revision = random() WHERE number = new.run;
END;
-- A figure may quote a criterion that only this conversation had.
CREATE TRIGGER conversation_deleted AFTER DELETE ON conversations BEGIN
    UPDATE runs SET revision = random() WHERE number = old.run;
    DELETE FROM figures WHERE run = old.run;
END;
