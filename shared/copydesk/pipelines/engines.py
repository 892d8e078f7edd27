"""What each engine does, so that nothing else need know one by its name."""

from dataclasses import dataclass
from typing import Literal, assert_never

from copydesk.contracts.request import Engine


@dataclass(frozen=True)
class Abilities:
    writes: Literal["prose", "quotations"]
    """An engine that writes prose also plans, and keeps to a length and a language."""
    judges: bool
    """A model rules on meaning and style. If not, every report says so."""
    needs_credentials: bool


def abilities_of(engine: Engine) -> Abilities:
    match engine:
        case "claude":
            return Abilities(writes="prose", judges=True, needs_credentials=True)
        case "extractive":
            return Abilities(writes="quotations", judges=False, needs_credentials=False)
        case _:
            assert_never(engine)


def best_engine(*, has_credentials: bool) -> Engine:
    return "claude" if has_credentials else "extractive"
