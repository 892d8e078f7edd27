"""Tests the judge on every run, with false claims among the real ones."""
