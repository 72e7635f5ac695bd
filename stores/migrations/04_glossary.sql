-- In the project's direction. Of the terms with one source, the first is preferred.
CREATE TABLE terms (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    note TEXT NOT NULL,
    UNIQUE (source, target)
);

CREATE INDEX terms_by_target ON terms (target);

-- Drawn anew with every change to the terms, so that other processes notice it.
CREATE TABLE glossary_state (token INTEGER NOT NULL);

INSERT INTO glossary_state VALUES (0);
