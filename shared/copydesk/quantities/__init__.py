"""Numbers, money, units, scales and periods: reading them from text, and comparing them."""
