"""The parts of `check` that only the command has: local files, the baseline and the output formats."""
