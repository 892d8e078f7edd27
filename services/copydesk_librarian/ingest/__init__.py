"""Adding sources to a run, from its request and from searches."""
