"""A source as the librarian keeps it on disk: its passages and their terms, read once for all runs."""
