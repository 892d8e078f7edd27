"""The rules on addresses, citation markers and placeholders."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from urllib.parse import unquote

from copydesk.quantities.spelling import tidy
from copydesk.rules.results import Violation

_PATH = r"[^\s<>\"“”«»`|\u3000-\u9fff]"
_URL = re.compile(rf"(?:https?://|ftp://|www\.){_PATH}+")
_ADDRESS = re.compile(
    rf"{_URL.pattern}|\b10\.[0-9]{{4,9}}/{_PATH}+"
    rf"|(?<![\w.@/+-])(?:[\w.+-]{{1,64}}@)?(?:[A-Za-z0-9-]{{1,63}}\.){{1,6}}"
    rf"(?:com|org|net|io|dev|ai|app|cloud|tech|xyz|gov|edu|co|eu|uk|de|fr|nl|ch|ca|au|jp|cn|example)"
    rf"(?![\w-]|\.\w)(?:/{_PATH}*)?"
)
_MARKER = re.compile(
    r"\[\^?(?:[A-Za-z]{1,8}[ :]?)?[0-9]{1,3}(?: ?[,;:–-] ?[A-Za-z]?[0-9]{1,3})*\]"
    r"|【[^】]{1,40}】|\[[0-9a-f]{16}:[0-9]+\]"
)
_LIST_NUMBER = re.compile(
    r"^ *[0-9]{1,2}[.)](?: (?=[A-Z*][a-z]* ?[a-z])|$)(?<!\A[0-9]\.$)(?<!\A[0-9]{2}\.$)", re.M
)
_PLACEHOLDER = re.compile(
    r"\b(?:TODO|TBD|TBA|TBC|NaN|FIXME|TKTK|TK|PLACEHOLDER|X{3,}|INSERT_\w+)\b|\?{3,}|(?<!\S)\?\?|_{3,}"
    r"|\{\{[^{}]{0,60}\}\}|(?<![\w/])\{[a-z_]{2,30}\}|[$€£](?:X+|N+)(?:[.,]X+)*(?![A-Za-z])"
    r"|\b(?:X+(?:\.X+)?|NN) ?%|\b(?:19|20)(?:XX|xx|[0-9]X)\b|\bXX\b(?= (?!chromo|and|or)[a-z])"
    r"|(?<=[a-z] )[XN] (?:[KMGT]i?B|ms|[mb]illion|percent|dollars|seconds|minutes|hours|days)\b"
    r"|\[[A-Z]{3,}(?:[ _][A-Z]{2,})+\](?!\()"
    r"|(?i:\blorem ipsum\b|\[(?:\w{0,12}\?|x+|todo|tbd)\]|\b(?:todo|fixme):"
    r"|\binsert [\w ]{1,30} here\b|[\[(](?:add|put|\w+ goes) [\w ]{0,30}here[\])]"
    r"|\b(?:dd|mm|yyyy)[/.-](?:dd|mm)[/.-](?:dd|yy|yyyy)\b|[\[(](?:month|author),? year[\])]"
    r"|[\[(]needs? (?:a )?(?:citation|source|checking)[\])]"
    r"|[\[(]to be (?:confirmed|determined|added|checked|verified)[\])]"
    r"|[\[(](?:citation|source|reference|clarification|verification)s? (?:needed|required)[\])]"
    r"|[\[<](?:insert|add|enter|your|placeholder|fill in|check|verify)\b[^\]>]{0,60}[\]>]"
    r"|[\[<](?:(?:company|product|vendor|customer)(?:[ _]name)?|name|date|year|number|figure|amount|price"
    r"|value|link|url|source|citation|cite|ref)[\]>](?!\())"
)


def without_references(claim: str) -> str:
    """The claim less its addresses, citation markers and list numbers, whose digits are no figures."""
    return _LIST_NUMBER.sub("", _MARKER.sub("\0", _ADDRESS.sub("\0", claim)))


def without_addresses(text: str) -> str:
    return _URL.sub("\0", text)


def placeholders(claim: str, sources: Sequence[str]) -> Iterator[Violation]:
    for pattern, kind, fix in (
        (_PLACEHOLDER, "placeholder", "Replace it with what the source says, or drop the claim."),
        (_MARKER, "citation marker", "Remove the marker and cite the passage by its id."),
    ):
        for found in pattern.findall(claim):
            if not any(found in tidy(source) for source in sources):
                yield Violation(
                    "placeholder", f"The claim holds the {kind} “{found}”; the source does not.", fix
                )


def addresses(claim: str, sources: Sequence[str]) -> Iterator[Violation]:
    if not (claimed := _addresses(claim)):
        return
    known = {key: shown for source in sources for key, shown in _addresses(tidy(source)).items()}
    for key, shown in claimed.items():
        if any(other == key or re.split("[#?]", other)[0].rstrip("/") == key for other in known):
            continue
        site = re.compile(rf"(?<![\w-]){re.escape(key)}(?!\.?[\w-])", re.I)
        if "/" not in key and any(site.search(source) for source in sources):
            continue
        brand = shown[0].isupper() and not re.search("[/@]", key)
        if brand and not any(key.rpartition(".")[0] in other for other in known):
            continue  # "Amazon.com" names a firm.
        nearest = get_close_matches(key, known, n=1, cutoff=0)
        beside = (
            f"the source's nearest address is {known[nearest[0]]}" if nearest else "the source has no address"
        )
        fix = "Copy the address from the source or leave it out; references are added by code."
        yield Violation("url", f"The claim gives {shown}; {beside}.", fix)


def _addresses(text: str) -> dict[str, str]:
    found = {}
    for match in _ADDRESS.findall(text):
        shown = match.partition("](")[0].rstrip(".,;:!?')]}*")
        host, slash, path = re.sub(r"^(?:\w+://)?(?:www\.)?", "", shown).partition("/")
        found[(host.lower() + slash + unquote(path)).rstrip("/")] = shown
    return found
