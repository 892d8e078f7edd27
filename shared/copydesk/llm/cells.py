"""The form in which a model names the cell that a figure comes from."""

from copydesk.contracts.draft import NamedCell
from copydesk.llm.agent import Form
from copydesk.llm.evidence import EvidencePool


class CellForm(Form):
    figure: str
    """As the sentence writes it, with its currency and scale."""
    row: str
    """The id of the row's passage."""
    column: str
    """What stands before the cell's colon in that passage. Empty if nothing does."""
    period: str = ""
    """The sentence's words for the figure's period, if they name a year."""
    negative: bool = False
    """The sentence gives it as below zero or as going out: a loss, a fall, a cost or an outflow."""

    def named(self, pool: EvidencePool) -> NamedCell:
        return NamedCell(passage=pool.passage_id(self.row), **self.model_dump(exclude={"row"}))
