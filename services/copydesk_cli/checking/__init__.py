"""What `check` does before and after a run: reading documents, and telling what was found."""
