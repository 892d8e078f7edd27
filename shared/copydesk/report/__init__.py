"""Building a report from a run, and rendering it."""
