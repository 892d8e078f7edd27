"""An agent's prompt, as blocks that are only added to, so that a turn reads earlier ones from the cache."""

import json
from functools import partial
from typing import Any

_compact = partial(json.dumps, ensure_ascii=False, default=str, separators=(",", ":"))


class Conversation:
    def __init__(self) -> None:
        self.blocks: list[str] = []
        self._stored: tuple[int, ...] = ()

    def append(self, **sections: Any) -> None:
        """Add a block: one JSON object, so that no outside text can leave its string."""
        lines = [f"{_compact(name)}: {_laid_out(value)}" for name, value in sections.items() if value]
        if lines:
            self.blocks.append("{\n" + ",\n".join(lines) + "\n}")

    def cache_marks(self, *, goes_on: bool) -> tuple[int, ...]:
        """The blocks to mark: the one last stored, to read it, and the last, if another turn is likely.

        Storing costs a quarter more than sending, and reading a tenth as much.
        """
        earlier = self._stored
        if goes_on:
            self._stored = (len(self.blocks) - 1,)
        return tuple(dict.fromkeys([*earlier, *self._stored]))


def _laid_out(value: Any) -> str:
    """Compact JSON, with each object of a list on a line of its own."""
    if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        return "[\n" + ",\n".join(map(_laid_out, value)) + "]"
    if isinstance(value, dict):
        return (
            "{" + ",".join(f"{_compact(str(name))}:{_laid_out(each)}" for name, each in value.items()) + "}"
        )
    return _compact(value)
