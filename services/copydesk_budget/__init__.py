"""Reservations and the ledger."""
