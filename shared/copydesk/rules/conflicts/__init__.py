"""Whether two sources give different values for one thing."""
