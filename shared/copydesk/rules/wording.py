"""The rules on words that must be copied, not composed: quotations, addresses and placeholders."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache
from urllib.parse import unquote

from copydesk.rules.breach import Breach
from copydesk.rules.spelling import tidy
from copydesk.text import clip, fold

_QUOTATION = re.compile(
    r'(?<![A-Za-z0-9])"(?=\S)([^"“”]+)["”]|“([^“”"]+)[”"]|„([^„“”]+)[“”"]|«([^«»]+)»|»([^«»]+)«|「([^「」]+)」|『([^『』]+)』'
    r"|(?<![\w'])['‘](?=[^\W\d])((?:[^'‘]|(?<=\w)'(?=\w)){1,600}?)(?<=\S)'(?!\w)"
)
_OMISSION = re.compile(r"\[[^\]]*\]|\(?(?:\. ?){3}\)?|…")
_WORD = re.compile(r"[\u2e80-\ud7af]|[0-9]+(?:[.,][0-9]+)*|[^\W\d_\u2e80-\ud7af]+|[%$€£]")
MAX_OMITTED_CHARACTERS = 600

_ADDRESS = re.compile(
    r"(?:\b(?i:https?|ftp)://|\bwww\.)[^\s<>\"“”«»`|\u3000-\u9fff]+"
    r"|(?<![\w.@/+-])(?:[\w.+-]{1,64}@)?(?:[a-z0-9-]{1,63}\.){1,6}(?:com|org|net|io|dev|ai|gov|edu|co|eu|uk|de|fr|example)"
    r"(?![\w-]|\.\w)(?:/[^\s<>\"“”«»`|]*)?"
)
_MARKER = re.compile(
    r"\[\^?(?:[A-Za-z]{1,8}[ :]?)?[0-9]{1,3}(?: ?[,;:–-] ?[A-Za-z]?[0-9]{1,3})*\]|【[^】]{1,40}】|\[[0-9a-f]{16}:[0-9]+\]"
)
_PLACEHOLDER = re.compile(
    r"\b(?:TODO|TBD|TBC|FIXME|TKTK|TK|PLACEHOLDER|X{3,}|INSERT_\w+)\b|\?{3,}|_{3,}|\{\{[^{}]{0,60}\}\}|(?<![\w$/])\{[a-z_]{2,30}\}"
    r"|[$€£](?:X+|N+)(?:[.,]X+)*(?![A-Za-z])|\b(?:X+(?:\.X+)?|NN) ?%|\b(?:19|20)(?:XX|xx|[0-9]X)\b|\bXX\b(?= [a-z])"
    r"|(?i:\blorem ipsum\b|\[(?:\?|x+|todo|tbd)\]|[\[(](?:citation|source|reference|clarification|verification)s? (?:needed|required)[\])]"
    r"|[\[<](?:insert|add|enter|your|placeholder|fill in|check|verify)\b[^\]>]{0,60}[\]>]|\binsert [\w ]{1,30} here\b"
    r"|[\[<](?:(?:company|product|vendor|customer)(?:[ _]name)?|name|date|year|number|figure|amount|price|value|link|url"
    r"|source|citation|cite|ref)[\]>](?!\())"
)


def without_references(claim: str) -> str:
    """The claim less its addresses, citation markers and list number, whose digits are no figures."""
    return re.sub(
        r"^\s*[0-9]{1,2}[.)] (?=[A-Z][a-z]* [a-z])", "", _MARKER.sub("\0", without_addresses(claim))
    )


def without_addresses(text: str) -> str:
    return _ADDRESS.sub("\0", text) if "://" in text or "www." in text else text


def placeholders(claim: str, sources: Sequence[str]) -> Iterator[Breach]:
    for pattern, kind, fix in (
        (_PLACEHOLDER, "placeholder", "Replace it with what the source says, or drop the claim."),
        (_MARKER, "citation marker", "Remove the marker and cite the passage by its id."),
    ):
        for found in pattern.findall(claim):
            if not any(found in tidy(source) for source in sources):
                yield Breach(
                    "placeholder", f"The claim holds the {kind} “{found}”; the source does not.", fix
                )


def addresses(claim: str, sources: Sequence[str]) -> Iterator[Breach]:
    if not (claimed := _addresses(claim)):
        return
    known = {key: shown for source in sources for key, shown in _addresses(tidy(source)).items()}
    for key, shown in claimed.items():
        if any(other == key or re.split("[#?]", other)[0].rstrip("/") == key for other in known):
            continue
        site = re.compile(rf"(?<![\w-]){re.escape(key)}(?!\.?[\w-])", re.I)
        if "/" not in key and any(site.search(source) for source in sources):
            continue
        nearest = get_close_matches(key, known, n=1, cutoff=0)
        beside = (
            f"the source's nearest address is {known[nearest[0]]}" if nearest else "the source has no address"
        )
        fix = "Copy the address from the source or leave it out; references are added by code."
        yield Breach("url", f"The claim gives {shown}; {beside}.", fix)


def _addresses(text: str) -> dict[str, str]:
    found = {}
    for match in _ADDRESS.findall(text):
        shown = match.partition("](")[0].rstrip(".,;:!?')]}*")
        host, slash, path = re.sub(r"^(?:\w+://)?(?:www\.)?", "", shown).partition("/")
        found[(host.lower() + slash + unquote(path)).rstrip("/")] = shown
    return found


def quotations(claim: str, sources: Sequence[str]) -> Iterator[Breach]:
    for match in _QUOTATION.finditer(claim):
        quoted = match[match.lastindex or 0]
        # "[t]he" marks a changed capital, not an omission.
        pieces = _OMISSION.split(re.sub(r"\[(\w)\](?=\w)", r"\1", quoted))
        pattern = rf"(?:.{{0,{MAX_OMITTED_CHARACTERS}}}?)".join(filter(None, map(_piece, pieces[:4])))
        rest = [piece for piece in map(_piece, pieces[4:]) if piece]
        if any(all(re.search(each, _words(source)) for each in [pattern, *rest]) for source in sources):
            continue
        nearest = _nearest_words(quoted, sources)
        beside = (
            f"the source's nearest words are “{nearest}”" if nearest else "the source has nothing like it"
        )
        fix = "Quote the source word for word, or drop the quotation marks and paraphrase."
        yield Breach("quotation", f"The claim quotes “{clip(quoted, 200)}”; {beside}.", fix)


def _piece(words: str) -> str:
    """A pattern for the words that lets `e-mail` match `email`."""
    letters = _words(words).replace(" ", "")
    return "(?<= )" + " ?".join(map(re.escape, letters)) + "(?= )" if letters else ""


@lru_cache(maxsize=128)
def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(fold(tidy(text)).replace('&', ' and ')))} "


def _nearest_words(quoted: str, sources: Sequence[str]) -> str:
    wanted = set(_words(quoted).split())
    words = " ".join(sources).split()
    hits = [len(bare) * (bare in wanted) for word in words for bare in [word.lower().strip(".,;:!?\"“”'")]]
    width = len(quoted.split()) + 2
    best = max(
        (at for at, hit in enumerate(hits) if hit), key=lambda at: sum(hits[at : at + width]), default=None
    )
    if best is not None and sum(hits[best : best + width]) > 3:
        return clip(" ".join(words[best : best + width]), 200)
    other = _QUOTATION.search(" ".join(words))
    return clip(other[other.lastindex or 0], 200) if other else ""
