"""A claim's clauses, each of which must hold for the claim to."""

import re

from copydesk.text import terms

_LEAST_TERMS = 3
_MOST_CLAUSES = 5
_LONGEST_SUBJECT = 8
_VERB = r"(?:is|are|was|were|ha[sd]|have|can|could|may|might|will|would|should|must|also|then|[a-z]{2,}ed)\b"
_BREAK = re.compile(
    r"[;:] |, (?:and|but|or|while|whereas|although|though|because|as well as|including|such as)\b ?"
    rf"|, (?=which|who|where|with|[a-z]+ing\b)| (?:and|but) (?={_VERB})| (?:because|while|whereas) "
)
_PREDICATE = re.compile(rf"(?:(?:which|who) )?({_VERB})")
_FIRST_VERB = re.compile(rf" {_VERB}")


def clauses(claim: str) -> list[str]:
    """Found by English punctuation and conjunctions. One that opens with a verb gets the claim's subject."""
    spans: list[tuple[int, int]] = []
    breaks = list(_BREAK.finditer(claim))
    for start, end in zip(
        [0, *(each.end() for each in breaks)], [*(each.start() for each in breaks), len(claim)], strict=True
    ):
        slight = spans and min(_size(claim[start:end]), _size(claim[slice(*spans[-1])])) < _LEAST_TERMS
        spans.append((spans.pop()[0] if slight or len(spans) == _MOST_CLAUSES else start, end))
    first, *rest = (claim[start:end].strip(" ,.") for start, end in spans)
    if not rest:
        return [claim]
    return [f"{first}.", *(f"{_standing_alone(each, _subject(first))}." for each in rest)]


def _size(text: str) -> int:
    return len(terms(text))


def _subject(clause: str) -> str:
    verb = _FIRST_VERB.search(clause)
    subject = clause[: verb.start()].rpartition(", ")[2] if verb else ""
    return subject if 0 < len(subject.split()) <= _LONGEST_SUBJECT else "It"


def _standing_alone(clause: str, subject: str) -> str:
    if clause.startswith(("which ", "who ")):
        return f"{'It' if clause.startswith('which') else 'Someone'} {clause.partition(' ')[2]}"
    whole = f"{subject} {clause}" if _PREDICATE.match(clause) else clause
    return whole[0].upper() + whole[1:]
