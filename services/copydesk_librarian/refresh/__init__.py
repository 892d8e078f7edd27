"""Reading an earlier run's sources again, and finding what changed."""
