"""Project: settings in, agents wired together."""
