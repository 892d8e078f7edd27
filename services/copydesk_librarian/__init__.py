"""Reads, fetches, snapshots and searches sources."""
