"""Adding sources to a run: from its request, from other runs, and from searches."""
