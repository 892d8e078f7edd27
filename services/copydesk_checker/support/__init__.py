"""How well passages support a claim, as a score from 0 to 1."""

from copydesk_checker.support.entailment import DEFAULT_NLI_MODEL, NliUnavailable
from copydesk_checker.support.scorer import Scorer
from copydesk_checker.support.weights import THRESHOLD

__all__ = ["DEFAULT_NLI_MODEL", "THRESHOLD", "NliUnavailable", "Scorer"]
