"""A run's state, replayed from its log. It does no I/O: the orchestrator and the clients share it."""
