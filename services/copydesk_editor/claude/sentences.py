"""The sentences that a model writes, and the claims that code makes of them."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Annotated

from pydantic import Field

from copydesk.contracts.draft import Claim, ClaimKind
from copydesk.contracts.plan import Answer
from copydesk.llm.agent import Form, Text
from copydesk.llm.cells import CellForm
from copydesk.llm.evidence import EvidencePool
from copydesk.text import terms

_MARKER = re.compile(r"\s*[\[(]P\d+(?:\s*[,;]\s*P\d+)*[\])]|^P\d+:")


def unmarked(text: str, cites: Collection[str]) -> str:
    """Without the ids of its own passages, which models write into it. Any other "(P99)" is the text's."""

    def kept(marker: re.Match[str]) -> str:
        return "" if set(re.findall(r"P\d+", marker[0])) <= set(cites) else marker[0]

    return " ".join(_MARKER.sub(kept, text).split()) or text


class Sentence(Form):
    text: Text
    kind: ClaimKind = "fact"
    cites: Annotated[list[str], Field(max_length=8)] = []
    """Ids of the passages that state it, or that it follows from."""
    rests_on: Annotated[list[str], Field(max_length=20)] = []
    """Ids or labels of the claims that it restates or reasons from."""
    label: str = ""
    """Only if another sentence rests on this one."""
    calculations: list[str] = []
    """The arithmetic behind each computed figure, such as 49 * 12."""
    cells: Annotated[list[CellForm], Field(max_length=12)] = []
    """For each figure that is taken from a table: its cell."""
    question: str = ""
    """For an absence: the id of the question that is left open."""


class Claims:
    """Turns an answer's sentences into claims. What a sentence answers is worked out, not taken on trust."""

    def __init__(
        self,
        sentences: Iterable[Sentence],
        pool: EvidencePool | None = None,
        answers: Collection[Answer] = (),
        questions: Collection[str] = (),
        *,
        restates: bool = False,
    ) -> None:
        """`questions` are those that a claim may declare itself the answer to, or the gap of.

        Where the writer `restates` other parts, a fact may rest on their claims and cite nothing.
        """
        self._restates = restates or pool is None
        labels = [sentence.label for sentence in sentences if sentence.label]
        if twice := [label for label in labels if labels.count(label) > 1]:
            raise ValueError(f"label: {twice[0]} is used twice")
        self._labels = set(labels)
        self._pool = pool
        self._questions = questions
        self._evidence = {
            answer.question: {citation for finding in answer.findings for citation in finding.citations}
            for answer in answers
        }
        self._words = {
            answer.question: {word for finding in answer.findings for word in terms(finding.text)}
            for answer in answers
        }

    def of(self, sentence: Sentence, *, code: bool = False, questions: Sequence[str] = ()) -> Claim:
        """`questions` are those that its marks name."""
        if unknown := [question for question in questions if question not in self._questions]:
            raise ValueError(f"{unknown[0]} is not the id of a question")
        pool, kind = self._pool, sentence.kind
        citations = tuple(dict.fromkeys(map(pool.passage_id, sentence.cites))) if pool else ()
        named = sentence.rests_on if pool else [*sentence.rests_on, *sentence.cites]
        basis = tuple(
            dict.fromkeys(f"new:{each}" if each in self._labels else each for each in named if each)
        )
        # A sentence is checked by what it leans on, whatever its writer called it.
        if citations and kind == "prose":
            kind = "fact"
        elif basis and (kind == "prose" or (kind == "fact" and not (self._restates or citations))):
            kind = "analysis"
        if kind not in ("fact", "analysis"):
            citations = ()
        answered = [*self._answered(sentence.text, citations), *questions]
        if sentence.question and (kind == "absence" or sentence.question in self._questions):
            answered.append(sentence.question)
        return Claim(
            id=f"new:{sentence.label}" if sentence.label else "",
            kind=kind,
            text=sentence.text if code else unmarked(sentence.text, sentence.cites),
            citations=citations,
            basis=()
            if kind == "fact" and citations and not (sentence.calculations or self._restates)
            else basis,
            calculations=tuple(sentence.calculations),
            cells=tuple(cell.named(pool) for cell in sentence.cells) if pool and citations else (),
            questions=tuple(dict.fromkeys(answered)),
        )

    def _answered(self, text: str, citations: tuple[str, ...]) -> list[str]:
        """Of questions that share a passage, it answers none whose own findings it plainly passes over."""
        cited = [question for question, passages in self._evidence.items() if passages & set(citations)]
        said = set(terms(text))

        def passed_over(ours: set[str], theirs: set[str]) -> bool:
            return bool(ours - theirs and said & (theirs - ours)) and not said & (ours - theirs)

        return [q for q in cited if not any(passed_over(self._words[q], self._words[each]) for each in cited)]
