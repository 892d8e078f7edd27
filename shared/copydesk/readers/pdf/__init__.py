"""PDF files: from positioned text to columns, paragraphs and grids."""
