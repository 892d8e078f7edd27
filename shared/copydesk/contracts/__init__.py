"""Every message that crosses the bus. No I/O, and no import of anything else of ours."""
