"""The marks in square brackets by which a model says what each sentence of its Markdown rests on."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from copydesk.llm.cells import CellForm

_PASSAGE = r"P\d+|[0-9a-f]{16}:\d+"
_CLAIM = r"(?:p\d+|summary)\.c\d+"
_ID = rf"(?:{_PASSAGE}|{_CLAIM}|W)"
_FLAGS = "advice|assumed|caption|bars|line"
_IDS = rf"(?:from |given )?{_ID}(?:, ?{_ID})*"
_ITEM = rf"(?:{_IDS}|(?:{_PASSAGE}) ?@[^;\]]*|= ?[^;\]]+|(?:gap|answers) p\d+\.q\d+|{_FLAGS})"
MARK = re.compile(rf"\s*\[({_ITEM}(?:; ?{_ITEM})*)\]")


@dataclass
class Marks:
    """All that the marks on one sentence, list item or cell say."""

    passages: list[str] = field(default_factory=list)
    claims: list[str] = field(default_factory=list)
    cells: list[CellForm] = field(default_factory=list)
    calculations: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)
    """The keywords among them, such as `from`, `gap` and `advice`."""

    def add(self, mark: str, figure: str = "") -> None:
        """Takes in one mark's content. `figure` is the one that the mark follows."""
        for item in map(str.strip, mark.split(";")):
            keyword, _, rest = item.partition(" ")
            if item.startswith("="):
                self.calculations.append(item[1:].strip())
            elif "@" in item:
                row, column, *more = map(str.strip, item.split("@"))
                period = next((word for word in more if word != "negative"), "")
                self.passages.append(row)
                self.cells.append(
                    CellForm(
                        figure=figure, row=row, column=column, period=period, negative="negative" in more
                    )
                )
            elif keyword in ("gap", "answers"):
                self.flags.add(keyword)
                self.questions.append(rest)
            else:
                self.flags.update(re.findall(rf"^(?:from|given|{_FLAGS})\b|\bW\b", item))
                self.passages += re.findall(_PASSAGE, item)
                self.claims += re.findall(_CLAIM, item)


def with_passages(markdown: str, rename: Callable[[str], str]) -> str:
    """The text with each passage in its marks under another name."""
    return MARK.sub(lambda mark: re.sub(_PASSAGE, lambda found: rename(found[0]), mark[0]), markdown)


def passages_in(markdown: str) -> list[str]:
    return [passage for mark in MARK.findall(markdown) for passage in re.findall(_PASSAGE, mark)]
