import os

from hypothesis import settings

# At import, so that no fixture of any scope and no child process can see a credential.
for name in list(os.environ):
    if name.startswith(("ANTHROPIC_", "CLAUDE", "COPYDESK_")):
        del os.environ[name]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
