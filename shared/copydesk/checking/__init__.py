"""Checking someone else's document: finding its claims and citations, and presenting the results.

`reading` turns a file into a `CheckedDocument`, `links` resolves its citations, and `findings` says what
became of each claim. `copydesk.usecases.check` puts them together.
"""
