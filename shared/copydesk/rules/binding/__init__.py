"""Ties each figure of a claim to the cell or sentence that gives the same measure for the same period."""
