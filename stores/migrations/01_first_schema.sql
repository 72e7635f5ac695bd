-- Statements are separated by a blank line. `reverse` is 1 for the project's target-to-source direction.

CREATE TABLE languages (id INTEGER PRIMARY KEY CHECK (id = 1), source TEXT NOT NULL, target TEXT NOT NULL);

-- Pairs are stored in the project's direction. One that is superseded is retired, never deleted.
CREATE TABLE pairs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    source_key BLOB NOT NULL,
    target_key BLOB NOT NULL,
    origin TEXT NOT NULL,
    original TEXT,
    model TEXT,
    retired INTEGER NOT NULL DEFAULT 0,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE INDEX pairs_by_source ON pairs (source_key);

CREATE INDEX pairs_by_target ON pairs (target_key);

-- Derived data remembers the last change it has seen. The token tells one history from a restored copy's.
CREATE TABLE pair_changes (
    revision INTEGER PRIMARY KEY AUTOINCREMENT,
    pair_id INTEGER NOT NULL REFERENCES pairs,
    token INTEGER NOT NULL DEFAULT (random())
);

CREATE TRIGGER pair_added AFTER INSERT ON pairs
BEGIN INSERT INTO pair_changes (pair_id) VALUES (NEW.id); END;

CREATE TRIGGER pair_retired AFTER UPDATE OF retired ON pairs
BEGIN INSERT INTO pair_changes (pair_id) VALUES (NEW.id); END;

CREATE TABLE monolingual (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    side TEXT NOT NULL,
    text TEXT NOT NULL,
    key BLOB NOT NULL,
    UNIQUE (side, key)
);

CREATE TABLE bad_cases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    reverse INTEGER NOT NULL,
    source TEXT NOT NULL,
    output TEXT NOT NULL,
    reasons TEXT NOT NULL,
    model TEXT,
    key TEXT NOT NULL UNIQUE,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

-- Every recipe that was proposed. Those that were adopted have a version.
CREATE TABLE recipes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    method TEXT NOT NULL,
    reverse INTEGER NOT NULL,
    model TEXT NOT NULL,
    version INTEGER,
    recipe TEXT NOT NULL,
    evidence TEXT NOT NULL,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE used_bad_cases (
    bad_case_id INTEGER NOT NULL REFERENCES bad_cases,
    recipe_id INTEGER NOT NULL REFERENCES recipes,
    PRIMARY KEY (bad_case_id, recipe_id)
);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    method TEXT NOT NULL,
    reverse INTEGER NOT NULL,
    model TEXT NOT NULL,
    calls INTEGER NOT NULL DEFAULT 0,
    prompt_tokens INTEGER NOT NULL DEFAULT 0,
    completion_tokens INTEGER NOT NULL DEFAULT 0,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE translations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL REFERENCES runs,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    score REAL,
    reasons TEXT NOT NULL,
    via TEXT NOT NULL
);

CREATE INDEX translations_by_run ON translations (run_id);
