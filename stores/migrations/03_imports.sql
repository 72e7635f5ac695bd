ALTER TABLE pairs ADD COLUMN context TEXT NOT NULL DEFAULT '';

-- 1 for a pair that is here only because imports hold it; 0 for a correction or a model's pair.
ALTER TABLE pairs ADD COLUMN imported INTEGER NOT NULL DEFAULT 0;

-- Of a retired pair. 'superseded': it returns when its rival goes. 'removed': it may be added anew.
-- NULL: it was found wrong, and adding it again does nothing.
ALTER TABLE pairs ADD COLUMN fate TEXT;

DROP INDEX pairs_by_source;

DROP INDEX pairs_by_target;

CREATE INDEX pairs_by_source ON pairs (source_key, origin, target_key, context);

CREATE INDEX pairs_by_target ON pairs (target_key, origin);

CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE held_pairs (
    import_id INTEGER NOT NULL REFERENCES imports,
    pair_id INTEGER NOT NULL REFERENCES pairs,
    PRIMARY KEY (import_id, pair_id)
) WITHOUT ROWID;

CREATE INDEX held_pairs_by_pair ON held_pairs (pair_id);

-- The import has another translation in this pair's place. That counts unless a later import holds the pair.
CREATE TABLE replaced_pairs (
    pair_id INTEGER NOT NULL REFERENCES pairs,
    import_id INTEGER NOT NULL REFERENCES imports,
    PRIMARY KEY (pair_id, import_id)
) WITHOUT ROWID;

CREATE TABLE held_texts (
    import_id INTEGER NOT NULL REFERENCES imports,
    text_id INTEGER NOT NULL REFERENCES monolingual,
    PRIMARY KEY (import_id, text_id)
) WITHOUT ROWID;

-- What `add` stored until now becomes one import. Only those pairs have no original side.
UPDATE pairs SET imported = 1 WHERE original IS NULL AND origin != 'self';

INSERT INTO imports (name, digest) SELECT '(added earlier)', ''
WHERE EXISTS (SELECT 1 FROM pairs WHERE imported) OR EXISTS (SELECT 1 FROM monolingual);

INSERT INTO held_pairs SELECT imports.id, pairs.id FROM imports, pairs WHERE imported;

INSERT INTO held_texts SELECT imports.id, monolingual.id FROM imports, monolingual;
