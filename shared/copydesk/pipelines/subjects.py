"""The subjects that a question names, for a request that lists none and has no model to read it."""

import re

_OPENS_WITH_A_SUBJECT = re.compile(r"\w+(,|'s|\s+(and|or|vs|versus)\b)")


def subjects_of(question: str) -> tuple[str, ...]:
    from copydesk.rules.names import proper_names  # Slow to load, and few requests need it.

    # A capital that opens a sentence marks no name, so the question is moved off that place.
    text = f"about {question}." if _OPENS_WITH_A_SUBJECT.match(question) else f"{question}."
    spans: list[tuple[int, int]] = []
    for word in proper_names(text):
        joins = spans and text[spans[-1][1] : word.start()] == " "
        spans.append((spans.pop()[0] if joins else word.start(), word.end()))
    return tuple(dict.fromkeys(text[start:end] for start, end in spans))[:8]
