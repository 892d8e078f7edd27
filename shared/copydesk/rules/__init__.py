"""The checks that code makes on a claim. They decide only what needs no understanding of its meaning."""

from copydesk.rules.check import breaches, examine
from copydesk.rules.conflicts import figure_conflict
from copydesk.rules.results import Evidence, RuleResult, Violation

__all__ = ["Evidence", "RuleResult", "Violation", "breaches", "examine", "figure_conflict"]
