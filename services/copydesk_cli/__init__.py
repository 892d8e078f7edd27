"""The `copydesk` command and the local launcher."""
