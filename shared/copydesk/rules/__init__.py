"""The checks that code makes on a claim. They are pure and free, and final where code is sure."""

from copydesk.rules.breach import Breach, Evidence, Examination
from copydesk.rules.check import breaches, examine
from copydesk.rules.conflicts.rivals import figure_conflict
from copydesk.rules.names import new_names

__all__ = ["Breach", "Evidence", "Examination", "breaches", "examine", "figure_conflict", "new_names"]
