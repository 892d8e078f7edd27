"""The support score."""

from collections.abc import Sequence

from copydesk_checker.support.entailment import EntailmentModel
from copydesk_checker.support.signals import signals
from copydesk_checker.support.weights import fitted_weights


class Scorer:
    """Scores by word overlap, and by an entailment model too if one is named. Threads may share it."""

    def __init__(self, nli_model: str | None = None) -> None:
        """Loads the model, which takes seconds, or raises `NliUnavailable`."""
        self._entailment = None if nli_model is None else EntailmentModel(nli_model).log_odds
        self._weights = fitted_weights()["overlap" if nli_model is None else "nli"]

    def score(self, claim: str, passages: Sequence[str]) -> float:
        """From 0 to 1. At `THRESHOLD` or above, the passages more likely support the claim than not."""
        return self._weights.score(signals(claim, passages, self._entailment))
