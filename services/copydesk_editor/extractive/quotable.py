"""Which sentences of a passage can be quoted by themselves."""

import re

from copydesk.contracts.sources import Passage
from copydesk.text import count_words, sentences

_MIN_WORDS, _MAX_WORDS = 5, 60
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
    r"\A(?:\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)|#?\d+(?:, #?\d+)*:|[\d.]+(?= (?:The|An?|Each) )) "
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


def _stands_alone(sentence: str) -> bool:
    return (
        _MIN_WORDS <= count_words(sentence) <= _MAX_WORDS
        and not sentence.split()[0].islower()
        and sentence[0].isalnum()
        and _ENDS.search(sentence) is not None
        and sentence.count("(") == sentence.count(")")
        and sentence.count('"') % 2 == 0
        and not (_LEANS_ON_THE_LAST.match(sentence) or _POINTS_ELSEWHERE.search(sentence))
        and not _DEBRIS.search(sentence)
    )
