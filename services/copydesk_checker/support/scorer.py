"""The support score."""

import math
from collections.abc import Sequence

from copydesk.text import terms
from copydesk_checker.support.entailment import NliUnavailable

THRESHOLD = 0.5


class Scorer:
    def __init__(self, nli_model: str | None = None) -> None:
        if nli_model is not None:
            raise NliUnavailable("This version cannot load an entailment model. Run it without one.")

    def score(self, claim: str, passages: Sequence[str]) -> float:
        wanted = set(terms(claim))
        if not wanted:
            return 0.0
        share = len(wanted.intersection(terms("\n".join(passages)))) / len(wanted)
        return 1 / (1 + math.exp(-8 * (share - 0.65)))
