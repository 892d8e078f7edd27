"""Giving a grid its meaning, whichever format it came from."""
