"""Web pages, and the HTML through which other formats are read."""
