"""Value types, languages, words and errors: what every other layer shares."""
