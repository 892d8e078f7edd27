"""The state machine that decides what a run does next. It has no clock, random numbers or I/O.

Start at `machine.py`. `flow.py` has the stages of a run, and `attempts.py` the three attempts at a part.
"""
