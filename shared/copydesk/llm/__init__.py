"""Model calls, their billing, and the agent loop. Only `sdk.py` touches claude-agent-sdk."""
