"""Which of a document's words are claims, and which citations stand for each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from copydesk.checking.bibliography import URL, Bibliography, split_references, targets_of
from copydesk.checking.blocks import Block, InlineText
from copydesk.checking.citations import Citation, citations_in
from copydesk.checking.document import DocumentClaim
from copydesk.checking.totals import miscounted
from copydesk.quantities.scales import without_note
from copydesk.text import sentences

_MAX_CHARS = 4_000
_LABEL_WORDS = 6
_SOURCE = re.compile(r"(?:data )?(?:sources?|references?|citations?|quellen?)(?::\s*|$)", re.IGNORECASE)
_LETTERHEAD = re.compile(r"(?i)(?:to|from|cc|re|subject|date|authors?|by|prepared (?:by|for)): [^.]*$")
_CAPTION = re.compile(r"(?:Table|Figure|Fig\.|Chart|Exhibit) \d+[.:] ")
_NAMING_NUMBER = re.compile(
    r"^[\d.]+\s|\b(?:step|part|section|chapter|table|figure|fig\.|chart|exhibit|appendix|phase|item|note"
    r"|option|top) \d+(?:\.\d+)*|(?<![$€£\d,.])\b(?:19|20)\d\d(?:[-–/]\d{2,4})*\b",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[$€£¥]\d|(?<![\w.-])\d+(?:[,.]\d+)*(?:[%x]|(?![\w-]))")


@dataclass
class _Sentence:
    where: str
    text: str
    wording: str
    about: str
    cited: list[Citation]
    miscounted: str = ""


def claims_in(paragraphs: Sequence[Block]) -> Iterator[DocumentClaim]:
    """Find a document's claims, each with its citations."""
    text, lists = split_references(paragraphs)
    found: list[_Sentence] = []
    block, wrong_totals = 0, miscounted(text)
    for at, (before, each, references) in enumerate(zip([None, *text], text, lists, strict=False)):
        if each.kind == "text" and (label := _SOURCE.match(each.words.text)):
            # A line of its own that names the source of the table or paragraph above it.
            rest = InlineText(each.words.text[label.end() :], each.words.links)
            marks = citations_in(each.words, references)
            _lend(marks or [Citation(0, 0, targets_of(rest))], found[block:])
            continue
        if not (before and before.kind == each.kind == "row"):
            block = len(found)
        has_values = any(cell.text for _, cell in each.cells)
        problems = [wrong_totals.get((at, column), "") for column in range(len(each.cells))]
        found += _cells(each, references, problems) if has_values else _sentences(each, references)
    return map(_claim, found)


def _sentences(paragraph: Block, references: Bibliography) -> list[_Sentence]:
    cited = citations_in(paragraph.words, references)
    text, origins = _without_marks(paragraph.words, cited)
    heading = paragraph.kind == "heading"
    found: list[_Sentence] = []
    starts, end = [], 0
    pieces = [text.strip()] if heading and text.strip() else sentences(text)
    for piece in pieces:
        starts.append(start := text.index(piece, end))
        end = start + len(piece)
    for piece, start, stop in zip(pieces, starts, [*starts[1:], len(text)], strict=False):
        low, high = origins[start] if found else 0, origins[stop]
        own = [
            citation
            for citation in cited
            if low <= citation.start < high or (citation.start >= high and stop == len(text))
        ]
        said = re.sub(r"^[\d.]+\s+", "", piece) if heading else piece
        found.append(_Sentence(paragraph.where(origins[start]), said, said, " ".join(paragraph.about), own))
    if found:
        _lend(_closing(paragraph.words.text, cited), found[:-1])
    return [sentence for sentence in found if _asserts(sentence.text, paragraph)]


def _cells(row: Block, references: Bibliography, problems: Sequence[str]) -> Iterator[_Sentence]:
    """Make a claim of each cell, worded with its row and its column."""
    shared = citations_in(row.words, references)
    label = _without_marks(row.words, shared)[0].strip()
    for name, cell in row.cells:
        if _SOURCE.fullmatch(name):
            shared = shared + (citations_in(cell, references) or [Citation(0, 0, targets_of(cell))])
    for (name, cell), problem in zip(row.cells, problems, strict=True):
        cited, above = citations_in(cell, references), citations_in(InlineText(name), references)
        said, column = (
            _without_marks(cell, cited)[0].strip(),
            _without_marks(InlineText(name), above)[0].strip(),
        )
        if any(map(str.isalnum, said)) and not _SOURCE.fullmatch(name) and not _only_points(said, cell):
            text = ": ".join(filter(None, [", ".join(filter(None, [label, column])), said]))
            yield _Sentence(row.where(0), text, said, " ".join(row.about), [*shared, *above, *cited], problem)


def _without_marks(words: InlineText, cited: Sequence[Citation]) -> tuple[str, list[int]]:
    """Remove the citation marks from a text.

    Also returns each remaining character's original position, and one more for the end.
    """
    text, gone = words.text.replace("\n", " "), set[int]()
    for start, end, *_ in (citation for citation in cited if citation.end > citation.start):
        # With what only set it off: the space or comma before it, and its own brackets.
        lead = len(text[max(0, start - 3) : start].rstrip(" ")) + max(0, start - 3)
        gone.update(
            range(lead - 1 if text[lead - 1 : lead] in (",", ";") and lead - 2 in gone else lead, end)
        )
    origins = [at for at in range(len(text)) if at not in gone]
    for empty in reversed(list(re.finditer(r" ?\(\)", "".join(text[at] for at in origins))) if gone else []):
        if origins[empty.end() - 1] - origins[empty.end() - 2] > 1:
            del origins[empty.start() : empty.end()]
    return "".join(text[at] for at in origins), [*origins, len(text)]


def _closing(text: str, cited: Sequence[Citation]) -> list[Citation]:
    """Find the citation marks that end a paragraph."""
    found: list[Citation] = []
    end = len(text)
    for citation in reversed(cited):
        if citation.end == citation.start or any(map(str.isalnum, text[citation.end : end])):
            break
        found.append(citation)
        end = citation.start
    return found[::-1]


def _lend(cited: Sequence[Citation], before: Sequence[_Sentence]) -> None:
    """Apply these citations to the sentences since the last one that has its own."""
    for sentence in reversed(before):
        if any(own.targets or own.broken for own in sentence.cited):
            break
        sentence.cited = [*cited]


def _asserts(sentence: str, paragraph: Block) -> bool:
    """Whether a sentence is a claim. A heading, caption or label is one only if it has a figure."""
    if not any(map(str.isalnum, sentence)) or _LETTERHEAD.match(sentence):
        return False
    introduces = sentence.endswith(":") and len(without_note(sentence).split()) <= _LABEL_WORDS
    is_label = paragraph.kind == "heading" or (paragraph.kind == "row" and not sentence.endswith("."))
    if is_label or introduces or _CAPTION.match(f"{paragraph.words.text} "):
        return bool(_FIGURE.search(_NAMING_NUMBER.sub("", sentence)))
    return not _only_points(sentence, paragraph.words)


def _only_points(text: str, words: InlineText) -> bool:
    """Whether a text is only a URL or a link's name, perhaps with a label."""
    label, _, rest = text.rpartition(": ")
    names = {words.text[start:end] for start, end, _ in words.links}
    named = (
        rest in names and len(rest.split()) <= _LABEL_WORDS and not _FIGURE.search(rest) and rest[-1] != "."
    )
    return len(label.split()) <= _LABEL_WORDS and bool(named or URL.fullmatch(rest.rstrip(".")))


def _claim(sentence: _Sentence) -> DocumentClaim:
    if len(sentence.text) > _MAX_CHARS:
        limit = f"the limit of {_MAX_CHARS:,} characters"
        raise ValueError(f"the sentence at {sentence.where} is longer than {limit}")
    return DocumentClaim(
        where=sentence.where,
        text=sentence.text,
        wording=sentence.wording,
        about=sentence.about,
        miscounted=sentence.miscounted,
        links=tuple(dict.fromkeys(target for citation in sentence.cited for target in citation.targets)),
        broken=tuple(dict.fromkeys(why for citation in sentence.cited for why in citation.broken)),
    )
