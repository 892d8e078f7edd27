"""The state machine, and the only writer of a run's events."""
