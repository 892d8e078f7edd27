"""Ranking a run's passages, and choosing what to show of them."""
