"""Finding the questions in what a user typed, and the subjects that they name."""

import re
from collections.abc import Sequence

from copydesk.text import mentions, sentences, terms

_BULLET = re.compile(r"^\s*(?:[-*•]|\(?(?:\d{1,2}|[a-h])[.)])\s+")
_AFTER_A_QUESTION = re.compile(r"(?<=[?؟])\s+(?=[^\s?])|(?<=？)(?![？”」])")
_ENDS_AS_A_QUESTION = re.compile(r"[?？؟][\s!”\"')]*$")
_ASKS = re.compile(
    r"""(please\ |also,?\ |and\ |then\ )*(what|which|who|how|why|tell|give|list|name|state|explain|describe
    |compare|assess|evaluate|summari[sz]e|find|identify|show|estimate|determine|cover
    |(i|we)\ (want|need|would\ like)\ to\ know)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ON_HOW_TO_ANSWER = re.compile(
    r"""\b((your|the|an?)\ (\w+\ )?(answer|response|reasoning|working|calculation)s?|(the|this)\ question
    |decimal\ places?|bullet\ points?|your\ sources|in\ (\w+\ )?(thousands|millions|billions|words))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_GOES_ON = re.compile(r"(if (so|not|yes|no|any)\b|or\b|i\.e\.|that is\b)", re.IGNORECASE)
_NO_TOPIC = frozenset(terms("explain please tell describe many exactly not give state reason detail"))


def typed_questions(text: str) -> tuple[str, ...]:
    """Split a request into its questions, each as it was typed. If it has none, all of it is one."""
    found: list[str] = []
    for line in _lines(text):
        listed = _BULLET.match(line)
        for piece in _AFTER_A_QUESTION.split(_BULLET.sub("", line)):
            for each in sentences(_BULLET.sub("", piece)):
                if not (_ENDS_AS_A_QUESTION.search(each) or _orders(each) or (listed and "?" not in text)):
                    continue
                leans = found and (_GOES_ON.match(each) or set(terms(each)) <= _NO_TOPIC)
                found.append(f"{found.pop()} {each}" if leans else each)
    return tuple(dict.fromkeys(found)) or (text,)


def subject_named(question: str, subjects: Sequence[str]) -> str:
    """The one subject that a question is about, or nothing if it names none or several."""
    named = [subject for subject in subjects if mentions(question, subject)]
    named = [each for each in named if not any(other != each and mentions(other, each) for other in named)]
    return named[0] if len(named) == 1 else ""


def _orders(sentence: str) -> bool:
    return bool(_ASKS.match(sentence)) and not (sentence.endswith(":") or _ON_HOW_TO_ANSWER.search(sentence))


def _lines(text: str) -> list[str]:
    """The text's lines, with those that were only wrapped joined again."""
    lines: list[str] = []
    for line in filter(None, map(str.strip, text.splitlines())):
        if lines and not (_BULLET.match(line) or (line[0].isupper() and _ASKS.match(line))):
            line = f"{lines.pop()} {line}"
        lines.append(line)
    return lines


_OPENS_WITH_A_SUBJECT = re.compile(r"\w+(,|'s|\s+(and|or|vs|versus)\b)")


def subjects_of(question: str) -> tuple[str, ...]:
    """The proper names in a question, for a request that lists no subjects and has no model."""
    from copydesk.rules.names import proper_names  # Slow to load, and few requests need it.

    # A capital that opens a sentence marks no name, so the question is moved off that place.
    text = f"about {question}." if _OPENS_WITH_A_SUBJECT.match(question) else f"{question}."
    spans: list[tuple[int, int]] = []
    for word in proper_names(text):
        joins = spans and text[spans[-1][1] : word.start()] == " "
        spans.append((spans.pop()[0] if joins else word.start(), word.end()))
    return tuple(dict.fromkeys(text[start:end] for start, end in spans))[:8]
