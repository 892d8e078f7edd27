"""The rule that quoted words are the source's own."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from copydesk.quantities.spelling import tidy
from copydesk.rules.results import Violation
from copydesk.text import STOP_WORDS, clip, fold

MAX_OMITTED_CHARACTERS = 600

_QUOTATION = re.compile(
    r'(?<![A-Za-z0-9])"(?=\S)([^"“”]+)["”]|“([^“”"]+)[”"]|„([^„“”]+)[“”"]|«([^«»]+)»|»([^«»]+)«'
    r"|「([^「」]+)」|『([^『』]+)』|(?<![\w'])['‘](?=[^\W\d])((?:[^'‘]|(?<=\w)'(?=\w)){1,600}?)(?<=\S)'(?!\w)"
)
_OMISSION = re.compile(r"\[[^\]]*\]|\(?(?:\. ?){3}\)?")
_WORD = re.compile(r"[\u2e80-\ud7af]|[0-9]+(?:[.,][0-9]+)*|[^\W\d_\u2e80-\ud7af]+|[%$€£]")
_SPEECH = re.compile(
    r"\b(?:sa(?:id|ys)|wr[io]tes?|told|stat(?:ed|es)|(?:called|calls) (?:it|them|the)|describe[ds]|replied"
    r"|answered|rate[ds]|label(?:l?ed|s)|promise[ds])\b[^\"“]{0,30}$"
)
_SPEECH_AFTER = re.compile(r",? (?:\w+ ){0,3}(?:sa(?:id|ys)|wr[io]tes?|told|replied)\b")
_NEGATION = re.compile(r" (?:not|no|never|t|cannot|hardly|nicht|kein\w*|pas)(?: \S+){0,2}$")
_NAMING = re.compile(r"\b(?:known as|so-called|termed|(?:is|are) called|referred to as) $")


def quotations(claim: str, sources: Sequence[str]) -> Iterator[Violation]:
    for match in _QUOTATION.finditer(claim):
        quoted = match[match.lastindex or 0]
        if any(_stands_in(source, quoted) for source in sources):
            continue
        # "[t]he" marks a changed capital, not an omission.
        pieces = [_words(piece) for piece in _OMISSION.split(re.sub(r"\[(\w)\](?=\w)", r"\1", quoted))]
        if any(_holds(_words(source), [piece for piece in pieces if piece.strip()]) for source in sources):
            continue
        nearest = _altered(quoted, sources)
        if not nearest and _is_name(quoted, claim[: match.start()], claim[match.end() :]):
            continue
        nearest = nearest or _nearest_words(quoted, sources)
        beside = (
            f"the source's nearest words are “{nearest}”" if nearest else "the source has nothing like it"
        )
        fix = "Quote the source word for word, or drop the quotation marks and paraphrase."
        yield Violation("quotation", f"The claim quotes “{clip(quoted, 200)}”; {beside}.", fix)


def _stands_in(source: str, quoted: str) -> bool:
    """Whether the very characters stand there as whole words, which spares splitting a long source."""
    before, found, after = source.partition(quoted)
    return bool(found) and before[-1:] in ' "“' and after[:1] in ' "”'


def _holds(source: str, pieces: list[str]) -> bool:
    """Whether the pieces stand in order and close together, with no negation cut from before one."""
    ends: list[int] | None = None
    for piece in pieces:
        # Optional spaces let "e-mail" match "email".
        pattern = f"(?= {' ?'.join(map(re.escape, piece.replace(' ', '')))}() )"
        found = re.finditer(f"(?={re.escape(piece[:-1])}() )" if piece in source else pattern, source)
        if ends is None and len(pieces) == 1:
            return piece in source or any(found)
        ends = [
            match.end(1)
            for match in found
            if ends is None or any(_may_omit(source, end, match.start()) for end in ends)
        ][:200]
    return ends != []


def _may_omit(source: str, start: int, end: int) -> bool:
    return 0 <= end - start <= MAX_OMITTED_CHARACTERS and not _NEGATION.search(source, start, end)


def _is_name(quoted: str, before: str, after: str) -> bool:
    """Whether the marks set off a title or a term, and so put no words in anyone's mouth."""
    if _SPEECH.search(before[-60:]) or _SPEECH_AFTER.match(after):
        return False
    words = [word for word in re.findall(r"[^\W\d_][\w']*", quoted) if word not in STOP_WORDS]
    capitals = sum(word[0].isupper() for word in words)
    # Not every word, because of particles: "Brown v. Board of Education".
    title = capitals > max(1, 0.7 * len(words)) and not quoted.isupper()
    subject = not before.strip() and len(quoted.split()) == 1 and re.match(r" (?:is|can|means|refers)", after)
    return bool(title or subject or (len(words) <= 2 and _NAMING.search(before[-20:])))


def _altered(quoted: str, sources: Sequence[str]) -> str:
    """A quotation of the source that differs from this one in one word."""
    ours = _words(quoted).split()
    for match in (match for source in sources for match in _QUOTATION.finditer(source)):
        other = match[match.lastindex or 0]
        if len(ours) > 1 and len(other) < 2 * len(quoted) and len(theirs := _split(other)) == len(ours):
            changed = sum(one != two for one, two in zip(ours, theirs, strict=True))
            if changed == 1:
                return clip(other, 200)
    return ""


def _split(text: str) -> list[str]:
    return _WORD.findall(fold(tidy(text)).replace("&", " and "))


@lru_cache(maxsize=128)
def _words(text: str) -> str:
    return f" {' '.join(_split(text))} "


def _nearest_words(quoted: str, sources: Sequence[str]) -> str:
    wanted = set(_split(quoted)) - STOP_WORDS
    words = " ".join(sources).split()
    hits = [word.lower().strip(".,;:!?\"“”'") in wanted for word in words]
    width = len(quoted.split()) + 2
    if starts := [at for at, hit in enumerate(hits) if hit]:
        best = max(0, max(starts, key=lambda at: sum(hits[at : at + width])) - 1)
        return clip(" ".join(words[best : best + width + 1]), 200)
    other = _QUOTATION.search(" ".join(words))
    return clip(other[other.lastindex or 0], 200) if other else ""
