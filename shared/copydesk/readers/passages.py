"""Gather a document's blocks into passages of about one paragraph."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Literal

from copydesk.contracts.sources import MAX_PASSAGE_CHARS, Link, Passage, PassageKind
from copydesk.contracts.tables import Table, TableRow
from copydesk.quantities.scales import note_in
from copydesk.readers.typography import is_price, spell_exponents, states_amount
from copydesk.text import clip, sentences

_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]"
)
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_UNSPACED_WRAP = re.compile(f"(?<=[{_UNSPACED}])\n(?=[{_UNSPACED}])")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)\]]{0,3}$")
_FRAGMENT_CHARS = 100
_SHORT_ITEM_CHARS = 240
_HEADING_CHARS = 200
_NOTE_CHARS = 300

MINOR_LEVEL = 20
"""Headings from this level down are known only by their type, and reach no further than their page."""


@dataclass(frozen=True, slots=True)
class Block:
    """A heading, paragraph, list item, card, table row or piece of code, in reading order."""

    kind: Literal["heading", "text", "item", "card", "row", "code"]
    text: str
    level: int = 0
    label: str = ""
    """Ends the locator, after the headings."""
    links: tuple[Link, ...] = ()
    page: str = ""
    """Starts the locator."""
    is_bold: bool = False
    table: Table | None = None
    row: TableRow | None = None
    within: str = ""
    """The tab, question or comment of a web page that it is in. It follows the headings in the locator."""


def visible(text: str) -> str:
    """The text in composed form, without terminal codes, control characters, soft hyphens or ligatures."""
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", text)


def one_line(text: str) -> str:
    """Visible text, unwrapped and with single spaces."""
    return " ".join(spell_exponents(_UNSPACED_WRAP.sub("", visible(text))).split())


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-4:]) is not None


def is_fragment(text: str) -> bool:
    """Whether a text is short and ends no sentence, like a label."""
    return len(text) <= _FRAGMENT_CHARS and not ends_sentence(text)


def locate(*parts: str) -> str:
    """Join the parts of a locator."""
    return " > ".join(filter(None, parts))


def pieces(text: str, limit: int = MAX_PASSAGE_CHARS) -> Iterator[str]:
    """Cut a text into pieces within the limit, at the end of a line, or else of a sentence or a word."""
    start = 0
    while len(text) - start > limit:
        # The window looks past the limit, so that the segmenter sees what follows a full stop.
        window = text[start : start + limit + 40]
        cut = window.rfind("\n", 0, limit + 1)
        if cut < limit // 4:
            cut = max(cut, _last_sentence_end(window, limit))
        if cut <= 0:
            cut = window.rfind(" ", 0, limit + 1)
        if cut <= 0:
            cut = limit
        if piece := window[:cut].strip():
            yield piece
        start += cut
    if piece := text[start:].strip():
        yield piece


def _last_sentence_end(window: str, limit: int) -> int:
    end = 0
    for sentence in sentences(window)[:-1]:
        following = window.find(sentence, end) + len(sentence)
        if following > limit:
            break
        end = following
    return end


def assemble(blocks: Iterable[Block], locator: str = "") -> list[Passage]:
    """Passages for the blocks, each located by the headings above it."""
    passages: list[Passage] = []
    placed = (
        (locate(path, block.within) if block.within else path, block)
        for path, block in _under_headings(blocks)
    )
    for path, block in _gathered(placed):
        kind: PassageKind = "row" if block.kind == "row" else "code" if block.kind == "code" else "prose"
        # A table's title is often the heading above it.
        label = "" if f" > {path}".endswith(f" > {block.label}") else block.label
        where = locate(locator, block.page, path, label)
        if block.table:
            # Each field that is given costs memory, in a table that may have a million rows.
            row = Passage(text=block.text, locator=where, kind=kind, table=block.table)
            rest = {"links": block.links, "stored_row": block.row}
            passages.append(row.model_copy(update=rest) if block.links or block.row else row)
            continue
        texts = list(pieces(block.text))
        links = _links_by_piece(texts, block.links)
        passages += [
            Passage(text=text, locator=where, kind=kind, links=own)
            for text, own in zip(texts, links, strict=True)
        ]
    _heed_scales_below(passages)
    return passages


def _heed_scales_below(passages: list[Passage]) -> None:
    """Where a scale stands only below a table, put it in the table's title and its cells' scale in doubt."""
    for end in range(1, len(passages)):
        table, below = passages[end - 1].table, passages[end]
        if not table or table.scale != 1 or below.table or any(p.table for p in passages[end + 1 : end + 2]):
            continue
        if not (note := next(filter(note_in, sentences(below.text[:_NOTE_CHARS])), "")):
            continue
        noted = table.model_copy(update={"title": f"{table.title} (below it: {note})".lstrip()})
        for at in takewhile(lambda at: passages[at].table is table, reversed(range(end))):  # noqa: B023
            row = passages[at].row or TableRow()
            cells = tuple(
                cell.model_copy(update={"scale": None}) if cell.scale == 1 and cell.unit != "%" else cell
                for cell in row.cells
            )
            stored = row.model_copy(update={"cells": cells})
            passages[at] = passages[at].model_copy(update={"table": noted, "stored_row": stored})


def _links_by_piece(texts: list[str], links: tuple[Link, ...]) -> list[tuple[Link, ...]]:
    shares: list[list[Link]] = [[] for _ in texts]
    at = offset = 0
    for link in links if texts else ():
        for ahead in range(at, min(at + 50, len(texts))):
            found = texts[ahead].find(link.text, offset if ahead == at else 0)
            if found >= 0:
                at, offset = ahead, found + len(link.text)
                break
        shares[at].append(link)
    return [tuple(dict.fromkeys(share)) for share in shares]


def _under_headings(blocks: Iterable[Block]) -> Iterator[tuple[str, Block]]:
    """Pair each block with the headings above it. A heading with nothing under it also becomes text."""
    above: list[Block] = []
    path = ""
    bare: Block | None = None
    page = ""
    for block in blocks:
        if block.page != page and not block.page.startswith("pages"):
            if bare and bare.level >= MINOR_LEVEL:
                yield path, replace(bare, kind="text")
                bare = None
            above = [block for block in above if block.level < MINOR_LEVEL]
            path, page = locate(*(block.text for block in above)), block.page
        if block.kind == "heading" and (is_price(block.text) or len(block.text) > _HEADING_CHARS):
            block = replace(block, kind="text")
        if block.kind != "heading":
            if bare and block.kind in ("text", "item") and is_price(block.text.partition("\n")[0]):
                block = replace(block, text=f"{bare.text}\n{block.text}", links=bare.links + block.links)
            elif bare and _stands_alone(bare):
                yield path, replace(bare, kind="text")
            bare = None
            yield path, block
            continue
        if bare and (block.level <= bare.level or _stands_alone(bare)):
            yield path, replace(bare, kind="text")
        above = [*(each for each in above if each.level < block.level), block]
        path = locate(*(block.text for block in above))
        bare = block
    if bare:
        yield path, replace(bare, kind="text")


def _stands_alone(heading: Block) -> bool:
    return bool(heading.links) or states_amount(heading.text)


def _gathered(blocks: Iterable[tuple[str, Block]]) -> Iterator[tuple[str, Block]]:
    """Join short list items to their introduction, and fragments to what follows them."""
    held: Block | None = None
    held_path = introduction = ""
    for path, block in blocks:
        if held and path == held_path and _belongs(held, block):
            if len(held.text) + len(block.text) < MAX_PASSAGE_CHARS:
                text = f"{held.text}\n{block.text}"
                held = replace(held, kind=block.kind, text=text, links=held.links + block.links)
                if block.kind == "text":
                    introduction = _introduction(block)
                continue
            if block.kind == "item":
                block = replace(block, label=introduction)
        elif block.kind != "item" or path != held_path:
            introduction = _introduction(block)
        if held:
            yield held_path, held
        held_path, held = path, block
    if held:
        yield held_path, held


def _introduction(block: Block) -> str:
    if block.kind != "text" or not block.text.endswith(":"):
        return ""
    return clip(sentences(block.text[-400:])[-1].rstrip(":"), _HEADING_CHARS)


def _belongs(held: Block, block: Block) -> bool:
    if held.kind not in ("text", "item") or held.page != block.page:
        return False
    last = held.text.rpartition("\n")[2]
    if block.kind == "item":
        if held.kind == "text":
            return not ends_sentence(last) or is_fragment(block.text)
        return last.endswith(":") or max(len(last), len(block.text)) <= _SHORT_ITEM_CHARS
    if block.kind != "text" or held.kind != "text" or block.label != held.label:
        return False
    return is_fragment(last) or last.endswith(":")


def first_title(declared: str, blocks: list[Block]) -> str:
    """The declared title, or else the first heading if it is of level one or heads the whole document."""
    headings = [block for block in blocks if block.kind == "heading"]
    if not declared and headings:
        first, *others = headings
        leads = first is blocks[0] and all(other.level > first.level for other in others)
        declared = first.text if leads or first.level == 1 else ""
    return clip(declared, _HEADING_CHARS)
