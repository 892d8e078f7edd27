"""AsciiDoc, converted to HTML."""
