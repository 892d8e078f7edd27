"""Pipelines and checker domains: the built-in ones, and a user's own."""

from copydesk.pipelines.definitions import Definitions

__all__ = ["Definitions"]
