"""Model calls, their billing, and the agent loop. Only `sdk.py` and `direct.py` touch a client library."""
