"""Where a full stop ends no German sentence: after an ordinal, as in `3. März`, or an abbreviation."""

import re

FUNCTION_WORDS = frozenset(
    """aber als am an auch auf aus bei beim bis da dabei damit danach dann daher darum das dass davon dazu
    dem den denn der des deshalb die dies diese diesem diesen dieser dieses doch dort durch ein eine
    einem einen einer eines er es für gegen gibt haben hat hier ich ihr ihre im in ist jedoch kein keine
    man mit nach nicht noch nur ob oder ohne seit sich sie sind so über um und unter viel viele vom von
    vor wann war waren warum was weil welche welcher welches wenn wer werden wie wir wird wo wurde
    wurden zu zudem zum zur""".split()  # noqa: SIM905
)
_ALSO_ENGLISH = frozenset(
    {"am", "an", "den", "die", "hat", "in", "man", "so", "war", "was", "mit", "da", "um"}
)
_WORD = re.compile(r"[^\W\d_]+")
_LEADS_ON = re.compile(
    r"\b(?:[Cc]a|bzw|[Vv]gl|[Gg]gf|evtl|[Ii]nkl|exkl|zzgl|abzgl|[Gg]em|[Ll]t|sog|rd|bspw|insb|ggü|mind|max|Nr|Abs"
    r"|Art|Kap|Abb|Tab|Ziff|Rn|Bd|Dr|Prof|Dipl|Fa|St|[zZ]\. ?[BT]|[dD]\. ?h|[uv]\. ?a|i\. ?d\. ?R|[a-z])\.\Z"
)
_MAY_END = re.compile(
    r"\b(?:Mio|Mill|Mrd|Bio|Tsd|MwSt|USt|Std|Min|Sek|Stk|Jh|Str|Co|usw|etc|ff|Jan|Feb|Aug|Sept?|Okt|Nov|Dez)\.\Z"
)
_ORDINAL = re.compile(
    r"(?:\A|\b(?:[aiAI]m|[vV]om|[zZ]u[mr]|[dD](?:e[mnrs]|ie|as)|[aA]b|[sS]eit|bis|beim|ins|und"
    r"|(?:ihr|sein|jed)e?[mnrs]?) )"
    r"(?:\d{1,3}|\d\d?\.\d\d?|[IVX]+)\.\Z"
)
_DAY = re.compile(r"(?<![\d.,])\d\d?\.\Z")
_MONTH = re.compile(r"(?:Januar|Jänner|Februar|März|Mai|Juni|Juli|Oktober|Dezember|Quartal|Halbjahr)\b")
_SHARED_MONTH = re.compile(r"(?:April|August|September|November)\b")
_SURELY_GERMAN = re.compile(r"\b(?:Mio|Mrd|Tsd|MwSt|bzw|zzgl|inkl)\.|[äöüß]|\b(?:[aA]m|[vV]om) \d")


def runs_on(before: str, after: str) -> bool:
    """Whether two pieces that a segmenter has parted are one German sentence. English is left as it is."""
    end = before[-40:]
    if _DAY.search(end) and _MONTH.match(after):
        return True
    leads_on = _LEADS_ON.search(end)
    is_day = _DAY.search(end) and _SHARED_MONTH.match(after)
    if not (leads_on or is_day or _MAY_END.search(end) or _ORDINAL.search(end)):
        return False
    if not is_german(f"{before[-200:]} {after[:200]}"):
        return False
    # Nouns have capitals too, so only a capital on a small word shows that a sentence has begun.
    first = _WORD.match(after)
    return bool(leads_on) or not (first and first[0][0].isupper() and first[0].lower() in FUNCTION_WORDS)


def is_german(text: str) -> bool:
    words = set(_WORD.findall(text.lower()))
    return bool(words & FUNCTION_WORDS - _ALSO_ENGLISH) or _SURELY_GERMAN.search(text) is not None
