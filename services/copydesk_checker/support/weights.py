"""The fitted constants that turn signals into a score."""

import math
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


class Weights(BaseModel, frozen=True):
    """A logistic regression."""

    bias: float
    signals: dict[str, float]

    def score(self, signals: Mapping[str, float]) -> float:
        log_odds = self.bias + sum(weight * signals[name] for name, weight in self.signals.items())
        return (1 + math.tanh(log_odds / 2)) / 2


WEIGHTS_BY_MODE = TypeAdapter(dict[str, Weights])


def fitted_weights() -> dict[str, Weights]:
    """The weights of the `overlap` mode and of the `nli` mode."""
    return WEIGHTS_BY_MODE.validate_json(WEIGHTS_FILE.read_bytes())
