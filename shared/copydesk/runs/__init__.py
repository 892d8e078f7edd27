"""Reading a run from its log. Pure: the orchestrator decides from it, and clients report from it."""
