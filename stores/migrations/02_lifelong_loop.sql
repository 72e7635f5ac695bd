-- In US dollars, where the model's price is known.
ALTER TABLE runs ADD COLUMN cost REAL NOT NULL DEFAULT 0;

-- Work that is paid for but not yet delivered: replies of the batch in hand, and an open job's translations.
CREATE TABLE undelivered (
    job TEXT NOT NULL,
    item TEXT NOT NULL,
    value TEXT NOT NULL,
    created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    PRIMARY KEY (job, item)
) WITHOUT ROWID;

-- The recipe that stood when this one was proposed, and what the round cost; both JSON, or NULL if not known.
ALTER TABLE recipes ADD COLUMN replaces TEXT;

ALTER TABLE recipes ADD COLUMN usage TEXT;

CREATE INDEX used_bad_cases_by_recipe ON used_bad_cases (recipe_id);

-- The text that a reviewer last handed back for a translation, so that an old sheet undoes no later correction.
CREATE TABLE reviews (translation_id INTEGER PRIMARY KEY REFERENCES translations, target TEXT NOT NULL);
