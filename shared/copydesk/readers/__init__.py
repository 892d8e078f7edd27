"""Turn a file or a page into a document of citable passages."""

from copydesk.readers.files import Unreadable
from copydesk.readers.formats import SUFFIXES, read_document
from copydesk.readers.text.plain import split_passages

__all__ = ["SUFFIXES", "Unreadable", "read_document", "split_passages"]
