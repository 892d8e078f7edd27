"""Turn a file or a page into a document of citable passages."""

from copydesk.readers.formats import SUFFIXES, read_document
from copydesk.readers.text.plain import split_passages
from copydesk.readers.unreadable import Unreadable

__all__ = ["SUFFIXES", "Unreadable", "read_document", "split_passages"]
