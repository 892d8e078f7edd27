"""From options and local files to a request."""
