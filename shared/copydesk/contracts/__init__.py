"""Every message that crosses the bus, as frozen Pydantic models. They import nothing else of Copydesk.

What a reader makes of a document is exported here. Import the rest from its module, such as
`copydesk.contracts.request`, so that a reader's process does not have to load it all.
"""

from copydesk.contracts.sources import Document, Passage
from copydesk.contracts.tables import Cell, Column, Period, Table, TableRow

__all__ = ["Cell", "Column", "Document", "Passage", "Period", "Table", "TableRow"]
