"""A source as the librarian keeps it on disk: an SQLite file that all runs share."""
