"""Finds proper names by their capitals."""

import re

from copydesk.quantities.units import vocabulary
from copydesk.text import STOP_WORDS

_WORD = re.compile(r"[^\W\d_\u2e80-\ud7af][^\W_\u2e80-\ud7af]*")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:;|\n•*#>]|\s[-–]|[—\"“„«(\[]|(?<!\w)['‘])[\s\"“”'*_)]*$")
_FISCAL_YEAR = re.compile(r"[FC]Y\d{2,4}")
_CAPITALISES_NOUNS = frozenset(["de", "lb"])
_ORDINARY = frozenset(
    """january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday internet web i ok ai api cpu gpu ram ssd sla slo
    roi tco kpi it ui ux ceo cto cfo hr faq url io os sdk cli vm db qa ci cd saas paas iaas devops iot llm
    ml poc mvp b2b b2c smb sme yoy q1 q2 q3 q4 h1 h2 fy vs not only never always must option section
    table figure part phase step tier""".split()  # noqa: SIM905
)


def proper_names(text: str, language: str = "en") -> list[re.Match[str]]:
    """The words that can only be names, given where and how they are capitalised."""
    words = list(_WORD.finditer(text))
    content = [word[0] for word in words if word[0].lower() not in STOP_WORDS and len(word[0]) > 3]
    # A full stop marks a sentence, unless even a function word has a capital.
    title_case = any(word[0].istitle() and word[0].lower() in STOP_WORDS - {"i", "a"} for word in words[1:])
    titled = all(not word.islower() for word in content) and (title_case or not text.rstrip().endswith("."))
    capitals_mark_names = not titled and language not in _CAPITALISES_NOUNS
    units = vocabulary(language)
    names = []
    for word in words:
        name = word[0]
        singular = name.removesuffix("s")
        if name.islower() or len(name) < 2 or name.lower() == name.upper() or units.unit(name):
            continue
        if {name.lower(), singular.lower()} & _ORDINARY or name.lower() in STOP_WORDS:
            continue
        if text[word.start() - 1 : word.start()].isdigit() or _FISCAL_YEAR.fullmatch(name):
            continue
        if name[1:].islower() and name.isalpha():
            if capitals_mark_names and not _OPENS_SENTENCE.search(
                text, max(0, word.start() - 8), word.start()
            ):
                names.append(word)
        elif not text.isupper():
            names.append(word)
    return names
