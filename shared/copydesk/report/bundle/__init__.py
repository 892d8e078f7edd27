"""A report with all that it takes to check it again: making one, and verifying it."""
