"""Billing reads the diagnostics of the SDK's own CLI, which also print the key."""

import tomllib
from importlib.metadata import version
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from copydesk.llm.cli_diagnostics import Diagnostics


def test_the_sdk_is_pinned_to_the_version_that_is_tested():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]

    assert f"claude-agent-sdk=={version('claude-agent-sdk')}" in project["dependencies"]


@pytest.mark.parametrize("prefix", ["> ", "[fetch] > ", "", "request header "])
def test_no_line_of_standard_error_is_logged_however_it_starts(prefix):
    with capture_logs() as logged:
        Diagnostics().hear(f"{prefix}x-api-key: not-a-real-key")

    assert "not-a-real-key" not in str(logged)


def test_the_wait_that_the_api_asks_for_is_read():
    (diagnostics := Diagnostics()).hear("< Retry-After: 7")

    assert diagnostics.retry_after_s == 7
