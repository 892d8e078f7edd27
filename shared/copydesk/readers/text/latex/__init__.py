"""LaTeX, converted to HTML."""
