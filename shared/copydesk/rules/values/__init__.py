"""Finding the figures, dates and versions that a text states."""
