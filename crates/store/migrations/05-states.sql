-- What a local model made of the conversations that a judge was taught from, so that teaching it
-- again takes no second pass. Text can be guessed from them, so they go when their run does.
CREATE TABLE states (
    key    BLOB NOT NULL UNIQUE, -- SHA-256 of the weights and the prompt
    run    INTEGER REFERENCES runs ON DELETE CASCADE, -- none for a file's conversations
    answer TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX states_by_run ON states (run);
