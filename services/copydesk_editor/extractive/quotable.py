"""Which sentences of a passage can be quoted by themselves."""

import re
from collections.abc import Sequence

from copydesk.contracts.plan import Finding
from copydesk.contracts.sources import Excerpt, Passage
from copydesk.text import count_words, sentences

_MIN_WORDS, _MAX_WORDS = 5, 60
_MIN_IN_AN_ANSWER, _MAX_IN_AN_ANSWER = 3, 110
_THE_DOCUMENT_ITSELF = re.compile(r"\AThis(?= (?:Regulation|Directive|Act|Law|Agreement|Contract|Policy)\b)")
_REFERS_BACK = re.compile(
    r"(this|these|that|those|it|its|they|their|he|she|such|however|but|otherwise|instead|therefore|thus)\b",
    re.IGNORECASE,
)
_ENDS = re.compile(r"(?<!\.\.)(?<!e\.g)(?<!i\.e)[.。।][\"”’)]?$")
_LEANS_ON_THE_LAST = re.compile(
    r"""(this|these|that|those|it|its|they|their|them|he|she|such|here|however|but|and|or|so|also|thus|hence
    |therefore|then|instead|otherwise|again|finally|first,|next|second|secondly|third|similarly|likewise
    |furthermore|moreover|additionally|conversely|alternatively|consequently|nevertheless|still|yet|both
    |either|neither|another|other|additional|now|yes|no|which|note|see|please|let|consider|suppose|imagine
    |say|learn|read|refer|click|previously|besides|regardless|different|more\ \w+ly|each\ one|for\ example
    |for\ (instance|more)|in\ (addition|such|other|contrast|either|both|fact)|on\ the\ other|with\ that
    |as\ (a\ result|such|mentioned|noted|described|discussed|with)|supports|provides|allows|uses
    |the\ (same|former|latter|other|rest|first|second|methods?))(?!\w)
    |[^,]{0,40}\b(this|these|those)\b
    |.*\bon\ the\ other\ hand|(\S+\ ){1,3}(?<!that\ )(it|them)\ (?!is|easy|possible)""",
    re.IGNORECASE | re.VERBOSE,
)
_POINTS_ELSEWHERE = re.compile(
    r"""\b(the\ following|as\ follows|(above|below)\ (explain|show|describe)|(above|below|here)[.,)]
    |(see|shown|described|listed|discussed|mentioned|table|example|the)\ (above|below)
    |this\ (guide|section|page|document|article|tutorial|chapter|example|table|post|comparison)
    |(for|find)\ more\ (information|details)|learn\ more|(see|refer\ to|consult)\ (also|(the\ )?(?-i:[A-Z]))
    |(is|are)\ (covered|described|discussed|documented|explained)\ in|all\ rights\ reserved|we\ use\ cookies
    |(dedicated|separate|own|next|previous)\ (guide|section|page)|skip\ to|subscribe\ to\ our)""",
    re.IGNORECASE | re.VERBOSE,
)
# A clause's number, or a ticket's in a change log. `3. März` and `1.5 GB` are neither.
_NUMBERING = re.compile(
    r"\A(?:\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)|#?\d+(?:, #?\d+)*:"
    r"|[\d.]+(?= (?:The|An?|Each|It|This|Where|When|If|In|No|Any) )) "
)
_DEBRIS = re.compile(
    r"[{}<>`|=©\[\]]|\*\*|\s--?[a-z]|://|\w\(\)|&\w+;|^\W*[#*-]|:::|\s[,.](\s|$)|\w\.sh\b|\\|\ufffd"
)


def quotable(passage: Passage) -> list[str]:
    """Verbatim slices of its text. A table row is quoted whole."""
    if passage.kind == "code":
        return []
    if passage.kind == "row":
        fits = count_words(passage.text) <= _MAX_WORDS and "\n" not in passage.text
        return [passage.text] if fits and not _DEBRIS.search(passage.text.replace(" | ", "; ")) else []
    lines = (_NUMBERING.sub("", line) for line in passage.text.splitlines())
    return [each for line in lines for each in sentences(line) if _stands_alone(each)]


def answering(passage: Passage) -> list[str]:
    """What could answer a question that stands over it, which makes up for some of what it lacks alone.

    A sentence that leans on the one before comes with it, and one that opens a list may end in a colon.
    """
    if passage.kind != "prose":
        return quotable(passage)
    found = []
    for line in (_NUMBERING.sub("", line) for line in passage.text.splitlines()):
        start = end = 0
        for each in sentences(line):
            at = line.index(each, end)
            end = at + len(each)
            start = start if _REFERS_BACK.match(each) else at
            text = line[start:end]
            ends = text.endswith(":") or (_ENDS.search(text) and not _POINTS_ELSEWHERE.search(text))
            if ends and _is_whole(text, _MIN_IN_AN_ANSWER, _MAX_IN_AN_ANSWER):
                found.append(text)
    return found


def list_items(lead_in: str, passages: Sequence[Excerpt]) -> list[Finding]:
    """The items after a sentence that ends in a colon. `passages` are its own and those that follow."""
    found: list[Finding] = []
    for number, each in enumerate(passages):
        text = each.passage.text if number else each.passage.text.partition(lead_in)[2]
        for line in filter(None, map(str.strip, text.splitlines())):
            if each.passage.locator != passages[0].passage.locator or (number and not _NUMBERING.match(line)):
                return found
            if _DEBRIS.search(line) or count_words(line) > _MAX_IN_AN_ANSWER:
                return []
            found.append(Finding(text=line, citations=(each.id,), listed=True))
    return found


def _is_whole(sentence: str, fewest: int, most: int) -> bool:
    return (
        fewest <= count_words(sentence) <= most
        and not sentence.split()[0].islower()
        and sentence[0].isalnum()
        and sentence.count("(") == sentence.count(")")
        and sentence.count('"') % 2 == 0
        and not _DEBRIS.search(sentence)
    )


def _stands_alone(sentence: str) -> bool:
    return (
        _is_whole(sentence, _MIN_WORDS, _MAX_WORDS)
        and _ENDS.search(sentence) is not None
        and not (
            _LEANS_ON_THE_LAST.match(_THE_DOCUMENT_ITSELF.sub("The", sentence))
            or _POINTS_ELSEWHERE.search(sentence)
        )
    )
