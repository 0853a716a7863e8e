-- The words of each conversation, under its number. It keeps no copy of the text. The words arrive
-- folded and spaced, so the tokenizer has only to split them.
CREATE VIRTUAL TABLE search USING fts5(words, content = '', contentless_delete = 1, tokenize = 'ascii');
-- A large import then writes a few large segments, and need not merge many small ones.
INSERT INTO search (search, rank) VALUES ('hashsize', 16777216);
-- Merging sixteen segments at once rewrites each word half as often as the usual four would.
INSERT INTO search (search, rank) VALUES ('automerge', 16);
INSERT INTO search (search, rank) VALUES ('crisismerge', 64);

-- The tools, criteria and labels that a run's conversations can be filtered by.
CREATE TABLE facets (
    number INTEGER PRIMARY KEY,
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    kind   TEXT NOT NULL,
    name   TEXT NOT NULL,
    folded TEXT NOT NULL, -- the name in lower case
    UNIQUE (run, kind, name)
) STRICT;

CREATE TABLE conversation_facets (
    facet        INTEGER NOT NULL REFERENCES facets ON DELETE CASCADE,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    outcome      TEXT, -- of a criterion
    PRIMARY KEY (facet, conversation)
) STRICT, WITHOUT ROWID;
CREATE INDEX facets_by_conversation ON conversation_facets (conversation);

-- Conversations that have changed since they were indexed. A write empties it before it commits.
CREATE TABLE unindexed (conversation INTEGER PRIMARY KEY) STRICT;
INSERT INTO unindexed SELECT conversation FROM transcripts;

CREATE TRIGGER transcript_added AFTER INSERT ON transcripts BEGIN
    INSERT INTO unindexed VALUES (new.conversation) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER transcript_deleted AFTER DELETE ON transcripts BEGIN
    INSERT INTO unindexed VALUES (old.conversation) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER judgment_added AFTER INSERT ON judgments BEGIN
    INSERT INTO unindexed VALUES (new.conversation) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER label_withdrawn AFTER INSERT ON withdrawals BEGIN
    INSERT INTO unindexed SELECT conversation FROM judgments WHERE number = new.label
    ON CONFLICT DO NOTHING;
END;
