"""Checking a document: what the command and the gateway both do before and after its run."""
