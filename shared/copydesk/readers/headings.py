"""Headings that are only styled text, such as Part, Item, Note and Article, and numbered clauses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from copydesk.quantities.periods import is_stem
from copydesk.readers.passages import MINOR_LEVEL, Block, ends_sentence, is_fragment

_LEVELS = {
    **dict.fromkeys(["exhibit", "annex", "appendix", "schedule", "signature", "signatures", "part"], 10),
    "title": 11,
    "chapter": 12,
    "item": 13,
    "section": 14,
    "article": 15,
    **dict.fromkeys(["note", "clause", "rule", "§"], 17),
}
_ALSO = {"artikel": "article", "artículo": "article", "articolo": "article", "kapitel": "chapter"}
_ALSO |= {"chapitre": "chapter", "abschnitt": "section", "teil": "part", "anhang": "annex", "annexe": "annex"}
_WITHIN_ARTICLE = 16
_NUMBERED = 18
_DIVISION = re.compile(
    rf"(?P<kind>(?i:{'|'.join([*_LEVELS, *_ALSO])})) ?"
    r"(?P<number>\d{1,4}(?:\.\d{1,3})*(?:[A-Za-z]|\([a-z]\))?|(?<= )[IVXL]{1,6}|(?<= )[A-H])"
    r"(?:[.:]?$|(?P<mark> ?[.:–—-]+ ?| )(?P<name>[^\W_a-z].*|[“\"\[(].*))"
)
_CLAUSE = re.compile(
    r"(?P<number>\d{1,2}(?:\.\d{1,2}){1,3}|\d{1,2}(?=[.)]))(?:[.)]?\s+|\.(?=[A-Z][A-Za-z]))(?P<name>[^\W\d_a-z].*)",
    re.S,
)
_RECITAL = re.compile(r"\((\d{1,3})\)\s")
_MARKER = re.compile(r"\(\w{1,4}\)|\w{1,2}[.)]|\d+(?:\.\d+)+|[•●▪◦—–-]")
_PREAMBLE = re.compile(
    r"(?:whereas|recitals|in erwägung nachstehender gründe|considérant ce qui suit) ?:?", re.I
)
_NOTES = re.compile(r"notes to .{0,40}statements$", re.I)
_BACK_MATTER = re.compile(
    r"(?:index to )?(?:consolidated )?financial statements|exhibit index|appendix", re.I
)
"""What a filing prints after its last item, and is no part of it."""
_VERB = re.compile(
    r"\b(?:shall|is|are|was|were|has|have|will|may|must|applies|provides|contains|describes)\b"
)
_PAGE_AFTER = re.compile(r"(?:\.{3,} ?|[a-z] )\d{1,3}$")
_NO_HEADING = re.compile(r"\(.*\)$|table of contents$|.*[,;]$", re.I)
_NAME_CHARS = 160


def with_headings(blocks: Sequence[Block]) -> list[Block]:
    """Mark as headings the lines that name a Part, Item or Article, and label numbered clauses."""
    return list(_labelled(list(_headed(list(_with_markers(blocks))))))


def _with_markers(blocks: Sequence[Block]) -> Iterator[Block]:
    """Join an `(a)` that was set in a box of its own to its text."""
    marker = None
    for block in blocks:
        if marker and block.kind in ("text", "item") and not _MARKER.fullmatch(block.text):
            is_bullet = not any(map(str.isalnum, marker.text))
            yield (
                replace(block, kind="item")
                if is_bullet
                else replace(block, text=f"{marker.text} {block.text}")
            )
            marker = None
            continue
        if marker:
            yield marker
        marker = (
            block
            if block.kind == "text" and _MARKER.fullmatch(block.text) and "." not in block.text[:-1]
            else None
        )
        if not marker:
            yield block
    if marker:
        yield marker


def _headed(blocks: list[Block]) -> Iterator[Block]:
    current: dict[int, str] = {}
    has_own = any(block.kind == "heading" and block.level < MINOR_LEVEL for block in blocks)
    has_items = any(block.text[:5].lower() == "item " and _DIVISION.fullmatch(block.text) for block in blocks)
    in_notes = in_numbered_article = False
    named = None
    for at, block in enumerate(blocks):
        if block is named:
            continue
        if block.kind not in ("text", "item", "heading") or (
            block.kind == "heading" and block.level < MINOR_LEVEL
        ):
            current = {} if block.kind == "heading" else current
            yield block
            continue
        following = blocks[at + 1] if at + 1 < len(blocks) else None
        text = " ".join(block.text.split())
        level, key, found = _division(text, block)
        in_notes = bool(_NOTES.match(text)) or (in_notes and not 0 < level < _LEVELS["section"])
        if level and not _lists_contents(text, following):
            if found and found["kind"].lower() == "article":
                in_numbered_article = not found["number"].isdecimal() or _LEVELS["section"] not in current
            elif level == _LEVELS["section"] and found and in_numbered_article and "." in found["number"]:
                level = _WITHIN_ARTICLE
            if current.get(level) == key and (not found or not found["name"] or "continued" in text.lower()):
                continue  # A running header repeats the part that it is in.
            if found and found["name"] and found["mark"] in (".", ":"):
                text = f"{text[: found.start('name')]} {found['name']}"
            # A filing's parts and exhibits have no names, so what follows is the next heading.
            is_nameless = has_items and level == _LEVELS["part"]
            if found and not found["name"] and not is_nameless and following and _is_name(following):
                text, named = f"{text} {following.text}", following
            current = {above: name for above, name in current.items() if above < level} | {level: key}
            yield replace(block, kind="heading", text=text, level=level)
        elif (run_in := _run_in(block)) and not has_own:
            current[_WITHIN_ARTICLE] = run_in
            yield replace(block, kind="heading", text=run_in, level=_WITHIN_ARTICLE, links=())
            yield block
        elif block.kind == "heading" or has_own or not _is_styled_heading(block):
            yield block
        elif _BACK_MATTER.fullmatch(text) and {"item 16", "signature", "back"} & {*current.values()}:
            current = {_LEVELS["part"]: "back"}
            yield replace(block, kind="heading", text=text, level=_LEVELS["part"])
        elif clause := _CLAUSE.fullmatch(text):
            is_top = "." not in clause["number"]
            text = f"Note {clause['number']}. {clause['name']}" if in_notes and is_top and has_items else text
            level = _LEVELS["note"] if is_top and (in_notes or _LEVELS["note"] not in current) else _NUMBERED
            yield replace(block, kind="heading", text=text, level=level)
        else:
            yield replace(block, kind="heading", level=MINOR_LEVEL + 300) if current else block


def _division(text: str, block: Block) -> tuple[int, str, re.Match[str] | None]:
    if text in ("SIGNATURE", "SIGNATURES") or (block.is_bold and text in ("Signature", "Signatures")):
        return _LEVELS["signature"], "signature", None
    found = _DIVISION.fullmatch(text)
    if not found or (not text[0].isupper() and text[0] != "§") or len(text) > _NAME_CHARS + 20:
        return 0, "", None
    kind, name = found["kind"].lower(), found["name"] or ""
    stands_out = block.is_bold or block.kind == "heading" or name.isupper()
    # `Note 1: Prices exclude tax.` is a remark, and `Section 5 Firms must file.` a sentence.
    is_remark = (
        ends_sentence(name)
        or kind in ("note", "rule", "title", "schedule", "exhibit")
        or found["mark"] == " "
    )
    if _VERB.search(name) or (name and not stands_out and is_remark and not _is_title_case(name)):
        return 0, "", None
    if not name and text.endswith(".") and not stands_out:
        return 0, "", None  # The end of a sentence, on a line of its own.
    return _LEVELS[_ALSO.get(kind, kind)], f"{kind} {found['number']}".lower(), found


def _is_title_case(name: str) -> bool:
    return all(not word[0].islower() for word in name.split() if len(word) > 5) and not name.endswith(
        (",", ";")
    )


def _run_in(block: Block) -> str:
    """The `Section 2.01 Loans` with which a contract's paragraph starts."""
    found = re.match(
        r"((?:Section|SECTION|Clause|§) ?\d+(?:\.\d+)*\.? [A-Z][^.]{2,80})\. +[A-Z(]", block.text
    )
    return found[1] if found and _is_title_case(found[1]) and not _VERB.search(found[1]) else ""


def _lists_contents(text: str, following: Block | None) -> bool:
    is_entry = following and following.kind == "row" and re.match(r"(?i).{0,30}\bitem \d", following.text)
    return bool(is_entry or (_PAGE_AFTER.search(text) and len(text.split()) > 2))


def _is_name(block: Block) -> bool:
    if block.kind not in ("text", "heading") or len(block.text) > _NAME_CHARS or "\n" in block.text:
        return False
    is_other = (
        _DIVISION.fullmatch(block.text) or _CLAUSE.match(block.text) or block.text.endswith((":", ",", ";"))
    )
    return block.text[0].isupper() and not is_other and not ends_sentence(block.text)


def _is_styled_heading(block: Block) -> bool:
    text = block.text
    is_short = is_fragment(text.rstrip(".") if _CLAUSE.match(text) else text) and "\n" not in text
    stands_out = block.is_bold or (text.isupper() and _CLAUSE.match(text) is not None)
    return (
        stands_out
        and is_short
        and not text[0].islower()
        and not (_NO_HEADING.match(text) or is_stem(text))
        and any(map(str.isalpha, text))
    )


def _labelled(blocks: list[Block]) -> Iterator[Block]:
    article = clause = label = ""
    recital: int | None = None
    for block in blocks:
        if block.kind == "heading" and block.level <= MINOR_LEVEL:
            found, numbered = _DIVISION.fullmatch(block.text), _CLAUSE.match(block.text)
            is_article = (
                found
                and _LEVELS.get(_ALSO.get(found["kind"].lower(), found["kind"].lower())) == _LEVELS["article"]
            )
            article = f"{found['kind']} {found['number']}" if found and is_article else ""
            clause = found["number"] if found else numbered["number"] if numbered else ""
            label, recital = "", None
        if _PREAMBLE.fullmatch(block.text):
            recital = 0
        elif block.kind in ("text", "item"):
            if recital is not None and (found := _RECITAL.match(block.text)) and int(found[1]) == recital + 1:
                recital += 1
                label = f"recital {recital}"
            elif recital and block.text.isupper():
                label, recital = "", None
            elif found := _CLAUSE.match(block.text):
                if article and "." not in found["number"]:
                    label = f"{article}({found['number']})"
                elif clause and found["number"].startswith(f"{clause}."):
                    label = f"clause {found['number']}"
            elif block.text.startswith("Done at "):
                label = ""
            block = replace(block, label=label) if label and not block.label else block
        yield block
