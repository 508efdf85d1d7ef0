-- Times are seconds since 1970. Ids are never reused, because other processes and Chroma hold on to them.

CREATE TABLE properties (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO properties VALUES ('identity', lower(hex(randomblob(8))));

CREATE TABLE persona (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace TEXT NOT NULL,
    summary TEXT NOT NULL,
    updated REAL NOT NULL
);
CREATE INDEX conversations_by_workspace ON conversations (workspace, updated);

CREATE TABLE turns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    number INTEGER NOT NULL,
    created REAL NOT NULL,
    text TEXT NOT NULL,
    role TEXT NOT NULL,
    UNIQUE (conversation, number)
);

-- A day's tokens stay counted after their conversation is deleted.
CREATE TABLE usage (
    turn INTEGER UNIQUE REFERENCES turns ON DELETE SET NULL,
    created REAL NOT NULL,
    model TEXT NOT NULL,
    prompt_tokens INTEGER NOT NULL,
    reply_tokens INTEGER NOT NULL,
    seconds REAL NOT NULL
);
CREATE INDEX usage_by_time ON usage (created);

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    type TEXT NOT NULL,
    json TEXT NOT NULL
);
CREATE INDEX events_by_turn ON events (turn);

CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    created REAL NOT NULL,
    workspace TEXT NOT NULL DEFAULT '',
    turn INTEGER REFERENCES turns ON DELETE SET NULL
);
CREATE INDEX memories_by_time ON memories (created);
CREATE INDEX memories_by_kind ON memories (kind, created);
CREATE INDEX memories_by_turn ON memories (turn);

-- What a turn recalled is kept by reference, so that forgetting leaves no copy.
CREATE TABLE recalls (
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    UNIQUE (turn, memory)
);
CREATE INDEX recalls_by_memory ON recalls (memory);

-- The rowid is the memory's id. words.py splits Chinese before it gets here.
CREATE VIRTUAL TABLE keywords USING fts5 (words, tokenize = 'porter unicode61 remove_diacritics 2', columnsize = 0);

-- Half-precision embeddings, so that Chroma can be rebuilt without running the model.
CREATE TABLE vectors (memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE, vector BLOB NOT NULL);

-- What Chroma has yet to be told.
CREATE TABLE unindexed (position INTEGER PRIMARY KEY AUTOINCREMENT, memory INTEGER NOT NULL UNIQUE);

CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
    INSERT INTO unindexed (memory) VALUES (new.id);
END;

CREATE TRIGGER memory_changed AFTER UPDATE OF text ON memories BEGIN
    DELETE FROM vectors WHERE memory = old.id;
    REPLACE INTO unindexed (memory) VALUES (old.id);
END;

CREATE TRIGGER memory_deleted AFTER DELETE ON memories BEGIN
    DELETE FROM keywords WHERE rowid = old.id;
    REPLACE INTO unindexed (memory) VALUES (old.id);
END;
