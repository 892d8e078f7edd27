"""The fitted constants that turn signals into a score."""

import math
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
THRESHOLD = 0.5
# A page may quote a sentence in order to deny it, so a copy passes without being certain.
_LEAST_FOR_A_COPY = 0.6
# A flat contradiction shares nearly all its words with the source, which would outweigh the model.
_RULED_OUT_LOG_ODDS = -7.0


class Weights(BaseModel, frozen=True):
    """A logistic regression."""

    bias: float
    signals: dict[str, float]

    def score(self, signals: Mapping[str, float]) -> float:
        """From 0 to 1. Where the weighted signals are absent there was nothing to compare."""
        least = _LEAST_FOR_A_COPY * signals["copied"]
        if not signals.keys() >= self.signals.keys():
            return least
        log_odds = self.bias + sum(weight * signals[name] for name, weight in self.signals.items())
        if "entailment" in self.signals:
            log_odds = min(log_odds, signals["entailment"] - _RULED_OUT_LOG_ODDS)
        return max(least, (1 + math.tanh(log_odds / 2)) / 2)


WEIGHTS_BY_MODE = TypeAdapter(dict[str, Weights])


def fitted_weights() -> dict[str, Weights]:
    """The weights of the `overlap` mode and of the `nli` mode."""
    return WEIGHTS_BY_MODE.validate_json(WEIGHTS_FILE.read_bytes())
