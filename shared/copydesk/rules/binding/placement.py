"""A value that the source does state, but where the claim's words lead to another."""

from collections.abc import Sequence

from copydesk.rules.binding.clauses import Clause, clause_words
from copydesk.rules.binding.lexicon import Words
from copydesk.text import terms

_NEARBY = 1_000
_TELLING = 2


def displaced(
    said: Clause, claim: Sequence[Clause], stated: Clause, passage: Sequence[Clause]
) -> Clause | None:
    """The value of the passage that the claim describes, if it is not the `stated` one."""
    words = clause_words(said.sentence) - clause_words(said.value.text)
    rivals = (
        each
        for each in passage
        if each.kind == stated.kind
        and abs(each.value.start - stated.value.start) < _NEARBY
        and not each.states(said.value)
    )
    fitting = [
        each
        for each in rivals
        if _is_paired_instead(said, stated, each)
        or _counts_instead(said, stated, each)
        or (not any(each.states(own.value) for own in claim) and _is_described_instead(words, stated, each))
    ]
    return max(fitting, key=lambda each: len(words & (each.words | each.keys)), default=None)


def _is_paired_instead(said: Clause, stated: Clause, rival: Clause) -> bool:
    if not (stated.keys and (rival.at, rival.head) == (stated.at, stated.head)):
        return False
    words = said.keys or clause_words(said.sentence)
    return bool(words & rival.keys - stated.keys) and not words & stated.keys - rival.keys


def _counts_instead(said: Clause, stated: Clause, rival: Clause) -> bool:
    """In "9 full-time and 4 part-time staff", only the next word tells the two apart."""
    claimed, ours, theirs = (set(terms(" ".join(each.tail.split()[:1]))) for each in (said, stated, rival))
    apart = bool(ours) and not claimed <= set(terms(f"{stated.head} {stated.tail}"))
    return rival.at == stated.at and claimed == theirs and apart


def _is_described_instead(words: Words, stated: Clause, rival: Clause) -> bool:
    ours, theirs = stated.words - rival.words, rival.words - stated.words
    if rival.at != stated.at:
        lead = len(words & rival.words) - len(words & clause_words(stated.sentence))
        return not words & ours and lead >= _TELLING
    described = bool(rival.words) and rival.words <= words
    if ours and not words & (ours | clause_words(stated.rest) - rival.words):
        return described or len(words & theirs) >= _TELLING
    # The exception in "64 ports (8 on Windows)" has few words, and a claim with them all is about it.
    is_exception = rival.value.start > stated.value.start and not clause_words(rival.head)
    qualifiers = clause_words(stated.tail) - clause_words(stated.figure.noun if stated.figure else "")
    return is_exception and described and bool(theirs) and not words & qualifiers
