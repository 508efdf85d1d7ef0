-- A database of version 2, as that version wrote it. Never change it; add a sample for each new version.
CREATE TABLE properties (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO properties VALUES ('identity', 'b5cd2249201d8d20');
CREATE TABLE persona (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO persona VALUES ('name', 'Juno');
CREATE TABLE conversations ( id INTEGER PRIMARY KEY AUTOINCREMENT, workspace TEXT NOT NULL, summary TEXT NOT NULL, updated REAL NOT NULL );
INSERT INTO conversations VALUES (1, '/project', '', 1.79888500641839766498e+09);
CREATE TABLE turns ( id INTEGER PRIMARY KEY AUTOINCREMENT, conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE, number INTEGER NOT NULL, created REAL NOT NULL, text TEXT NOT NULL, role TEXT NOT NULL, UNIQUE (conversation, number) );
INSERT INTO turns VALUES (1, 1, 0, 1.79888500641839766498e+09, 'write a greeter', 'assistant');
CREATE TABLE usage ( turn INTEGER UNIQUE REFERENCES turns ON DELETE SET NULL, created REAL NOT NULL, model TEXT NOT NULL, prompt_tokens INTEGER NOT NULL, reply_tokens INTEGER NOT NULL, seconds REAL NOT NULL );
INSERT INTO usage VALUES (1, 1.79888500642104482655e+09, 'm', 10, 5, 1.5);
CREATE TABLE events ( id INTEGER PRIMARY KEY, turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, type TEXT NOT NULL, json TEXT NOT NULL );
INSERT INTO events VALUES (1, 1, 'turn_started', '{"type": "turn_started", "text": "write a greeter", "role": "assistant", "spoken": false}');
INSERT INTO events VALUES (2, 1, 'approval_requested', '{"type": "approval_requested", "id": "c", "step": "1", "tool": "create_file", "arguments": {}, "title": "Create hello.py", "preview": "", "preview_kind": "diff", "confined": true, "notes": [], "editable": null, "standing": null, "can_unconfine": false, "deadline_s": null}');
INSERT INTO events VALUES (3, 1, 'approval_resolved', '{"type": "approval_resolved", "id": "c", "approved": true}');
INSERT INTO events VALUES (4, 1, 'tool_started', '{"type": "tool_started", "id": "c", "tool": "create_file", "title": "Create hello.py", "path": null}');
INSERT INTO events VALUES (5, 1, 'tool_output', '{"type": "tool_output", "id": "c", "text": ""}');
INSERT INTO events VALUES (6, 1, 'tool_finished', '{"type": "tool_finished", "id": "c", "status": "done", "summary": "Went well"}');
INSERT INTO events VALUES (7, 1, 'text', '{"type": "text", "delta": "Done."}');
INSERT INTO events VALUES (8, 1, 'turn_ended', '{"type": "turn_ended", "status": "done", "model": "m", "tokens": {"prompt": 10, "reply": 5}, "conversation_tokens": 0, "timings": {"total": 1.5}}');
CREATE TABLE memories ( id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, text TEXT NOT NULL, created REAL NOT NULL, workspace TEXT NOT NULL DEFAULT '', turn INTEGER REFERENCES turns ON DELETE SET NULL );
INSERT INTO memories VALUES (1, 'turn', 'write a greeter
Did: Create hello.py
Replied: Done.', 1.79888500642509961127e+09, '/project', 1);
INSERT INTO memories VALUES (2, 'fact', '我的牙医是王医生', 1.79888500642922973633e+09, '', NULL);
CREATE TABLE recalls ( turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE, UNIQUE (turn, memory) );
CREATE VIRTUAL TABLE keywords USING fts5 (words, tokenize = 'porter unicode61 remove_diacritics 2', columnsize = 0);
INSERT INTO keywords (rowid, words) VALUES (1, 'write a greeter
did: create hello.py
replied: done.');
INSERT INTO keywords (rowid, words) VALUES (2, ' 我 的 牙 医 是 王 医 生 ');
CREATE TABLE vectors (memory INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE, vector BLOB NOT NULL);
CREATE TABLE unindexed (position INTEGER PRIMARY KEY AUTOINCREMENT, memory INTEGER NOT NULL UNIQUE);
INSERT INTO unindexed VALUES (1, 1);
INSERT INTO unindexed VALUES (2, 2);
CREATE INDEX conversations_by_workspace ON conversations (workspace, updated);
CREATE INDEX usage_by_time ON usage (created);
CREATE INDEX events_by_turn ON events (turn);
CREATE INDEX memories_by_time ON memories (created);
CREATE INDEX memories_by_kind ON memories (kind, created);
CREATE INDEX memories_by_turn ON memories (turn);
CREATE INDEX recalls_by_memory ON recalls (memory);
CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN INSERT INTO unindexed (memory) VALUES (new.id); END;
CREATE TRIGGER memory_changed AFTER UPDATE OF text ON memories BEGIN DELETE FROM vectors WHERE memory = old.id; REPLACE INTO unindexed (memory) VALUES (old.id); END;
CREATE TRIGGER memory_deleted AFTER DELETE ON memories BEGIN DELETE FROM keywords WHERE rowid = old.id; REPLACE INTO unindexed (memory) VALUES (old.id); END;
CREATE TABLE replaced ( memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE, turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE, told INTEGER NOT NULL );
CREATE INDEX replaced_by_memory ON replaced (memory);
CREATE INDEX replaced_by_turn ON replaced (turn);
PRAGMA user_version = 2;
PRAGMA journal_mode = WAL;
