"""The code that Copydesk's services share. docs/reference/api.md lists the names that programs may use."""
