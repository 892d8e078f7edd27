"""Copydesk's shared code. docs/reference/api.md lists the modules that new programs should use."""

from copydesk import compat

compat.install()
