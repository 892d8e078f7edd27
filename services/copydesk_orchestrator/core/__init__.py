"""Pure and synchronous: no clock, no random number and no I/O."""
