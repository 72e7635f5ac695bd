"""The SQLite record, and the indexes and lexicon that are derived from it."""
