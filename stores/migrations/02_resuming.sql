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
