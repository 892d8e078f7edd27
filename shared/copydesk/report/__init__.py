"""Building a report from a run, and rendering it.

`build` makes the data, `view` turns it into a `page`, one module for each format renders that, and `files` is
the entry point.
"""
