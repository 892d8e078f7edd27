import gc
import os
import shutil
from pathlib import Path

import pytest
import structlog
from hypothesis import settings

# At import, so that no fixture of any scope and no child process can see a credential.
for name in list(os.environ):
    if name.startswith(
        ("ANTHROPIC_", "CLAUDE", "COPYDESK_", "OPENAI_", "OPENROUTER_", "OLLAMA_", "GEMINI_", "GOOGLE_")
    ):
        del os.environ[name]

if shutil.which("chromium"):
    os.environ["PATH"] = f"{Path(__file__).parent / 'bin'}{os.pathsep}{os.environ['PATH']}"

# For the services in this process. The default draws each traceback, which stalls their heartbeats.
structlog.configure(
    processors=[
        structlog.contextvars.merge_contextvars,
        structlog.processors.format_exc_info,
        structlog.processors.KeyValueRenderer(),
    ]
)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a process, and so its fixtures. The SDK starts a process for every call."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.stem))
        if item.get_closest_marker("sdk"):
            item.add_marker(pytest.mark.system)
    # Integration tests take longest, so they start first and the short ones fill the gaps at the end.
    items.sort(key=lambda item: "unit" in item.path.parts)
    gc.freeze()
