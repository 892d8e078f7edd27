"""Formats that are written as text."""
