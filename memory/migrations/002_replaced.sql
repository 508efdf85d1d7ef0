-- The turns that told or recalled what a memory has replaced. Forgetting the memory must reach them too.
CREATE TABLE replaced (
    memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    turn INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    told INTEGER NOT NULL
);
CREATE INDEX replaced_by_memory ON replaced (memory);
CREATE INDEX replaced_by_turn ON replaced (turn);
