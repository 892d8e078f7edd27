"""Whether a text is plainly not in the language that was asked for."""

import pycld2

from copydesk.text import count_words

_LEAST_WORDS = 4
_MOST_OF_IT = 80
# The detector's own codes, where they are not today's.
_CODES = {"he": "iw", "jv": "jw", "nb": "no", "fil": "tl"}
_KNOWN = frozenset(code for _, code in pycld2.LANGUAGES)
_ALIKE = [{"no", "nn", "da"}, {"id", "ms"}, {"bs", "hr", "sr"}, {"cs", "sk"}, {"gl", "pt"}, {"zh", "ja"}]


def other_language(text: str, language: str) -> str | None:
    """The name of the language that the text is in, if it surely is not `language`."""
    code = language.lower().replace("_", "-").partition("-")[0]
    code = _CODES.get(code, code)
    if code not in _KNOWN or count_words(text) < _LEAST_WORDS:
        return None
    readable = "".join(each if each.isprintable() else " " for each in text)
    sure, _, ((name, found, percent, _), *_) = pycld2.detect(readable, isPlainText=True, hintLanguage=code)
    pair = {code, found.partition("-")[0]}
    if not sure or percent < _MOST_OF_IT or len(pair) == 1 or any(pair <= each for each in _ALIKE):
        return None
    return str(name).title().removesuffix("t" if found == "zh-Hant" else "")
