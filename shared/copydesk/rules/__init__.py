"""The checks that code makes on a claim. They are pure, free and final."""

from copydesk.rules.breach import Breach, Evidence
from copydesk.rules.check import breaches
from copydesk.rules.conflicts.rivals import figure_conflict
from copydesk.rules.names import new_names

__all__ = ["Breach", "Evidence", "breaches", "figure_conflict", "new_names"]
