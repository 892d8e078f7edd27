"""Model calls and the agent loop. Only `sdk.py` touches claude-agent-sdk."""
