"""Recognising a page that is a block page, is empty, or needs its scripts to run."""

import re
from dataclasses import dataclass

from lxml import etree, html  # type: ignore[import-untyped]

from copydesk.contracts.sources import Document
from copydesk.text import count_words

WALL_CHARS = 1_500
"""A page with more text than this is an article, whatever it mentions."""
THIN_CHARS = 1_000
INSPECTED_BYTES = 5 * 1024 * 1024

_WALL_TITLE = re.compile(
    r"(just a moment|one moment,? please|attention required|access denied|access to this page has been denied"
    r"|(403\W*)?forbidden|request (blocked|rejected)|security check(point)?|(human|bot) verification|captcha"
    r"|are you a (robot|human)|robot (check|or human)|pardon our interruption|ddos-guard|client challenge"
    r"|making sure you.re not a bot|too many requests|(sign|log) ?in( required)?)\W*",
    re.IGNORECASE,
)
_MISSING_TITLE = re.compile(r"((error )?404\W*)?(page )?not found\W*|(error )?404", re.IGNORECASE)
# A wall speaks to its reader at the start of a sentence; an article quotes the same words inside one.
_WALL_SENTENCE = re.compile(
    r"(?:^|[.!?]\s+)(?:please |sorry,? )?(?:"
    r"(?:verify(?:ing)?|confirm|prove) (?:that )?you(?: are|.re) (?:a |not a )?(?:human|robot|bot)"
    r"|checking (?:your browser|if the site connection is secure)|you(?: have|.ve) been blocked"
    r"|(?:complete|solve) the (?:security check|captcha)(?: below| to (?:continue|access|proceed)|\W*$)"
    r"|enable (?:javascript and cookies to continue|js and disable any ad ?blocker)"
    r"|our systems have detected unusual traffic|press (?:&|and) hold to confirm|request unsuccessful\. incap"
    r"|you don.t have permission to access|your request (?:has been|was) blocked"
    r"|(?:sign in|log ?in|subscribe) to (?:continue|view this|read this))",
    re.IGNORECASE | re.MULTILINE,
)
_LOADING = r"(?:loading|please wait|fetching|redirecting)(?:(?: [^\W\d]+){0,3} ?(?:…|\.{3})|\W*$)"
_STILL_LOADING = re.compile(_LOADING, re.IGNORECASE)
_FILLER = re.compile(
    rf"{_LOADING}|(?:©|copyright\b).{{0,80}}$|skip to (?:main )?content"
    r"|[^.\n]{0,80}(?:enable|turn on|requires?|without|needs?) javascript[^.\n]{0,80}\.?"
    r"(?: please enable it[^.\n]{0,40}\.?)?|javascript is (?:required|disabled)[^.\n]{0,80}",
    re.IGNORECASE | re.MULTILINE,
)
_PLACEHOLDER = re.compile(rf"{_LOADING}|[$€£¥]\s*(?:[-–—…]+|\.{{3}})|.{{0,20}}\{{\{{.+\}}\}}", re.IGNORECASE)
_SLOT = re.compile(r"pric(?:e|ing)|amount|\bcost|\bplans?\b|\bjobs?\b|openings|skeleton", re.IGNORECASE)
_MOUNTS = ("root", "app", "__next", "__nuxt")
_LIVE_TOPIC = re.compile(
    r"\b(?:pricing|prices?|plans|jobs|careers|openings|preise|tarifs?|precios|prezzi)\b|料金|价格|定价",
    re.IGNORECASE,
)
_WRITES_TEXT = re.compile(r"\.(?:inner(?:HTML|Text)|textContent)\s*\+?=[^=]|insertAdjacent|document\.write")
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
_REFRESH = re.compile(r"\s*[0-5](?:\.\d*)?\s*[;,]\s*url\s*=\s*['\"]?([^'\"]+)", re.IGNORECASE)


@dataclass(frozen=True)
class Markup:
    """What a page's HTML says about how to read it."""

    title: str = ""
    needs_script: bool = False
    unfilled: bool = False
    """It shows a placeholder, or has an empty place for prices, jobs or a whole application."""
    refresh: str | None = None
    """Where a `meta` refresh sends the reader."""
    buttons: int = 0


def inspect(data: bytes, path: str) -> Markup:
    try:
        root = html.document_fromstring(data[:INSPECTED_BYTES].decode("utf-8", "replace").encode(), _parser())
    except etree.ParserError:
        return Markup()
    title = " ".join((root.findtext(".//title") or "").split())
    scripts = [each for each in root.iter("script") if each.get("type", "").lower() in _SCRIPT_TYPES]
    writes_text = any(_WRITES_TEXT.search(each.text or "") for each in scripts)
    etree.strip_elements(root, "script", "style", "noscript", "template", "svg", with_tail=False)
    refreshes = (
        _REFRESH.match(each.get("content", ""))
        for each in root.iter("meta")
        if each.get("http-equiv", "").lower() == "refresh"
    )
    refresh = next((each[1] for each in refreshes if each), None)
    etree.strip_elements(root, "head", "nav", "footer", with_tail=False)
    thin = len(" ".join(root.text_content().split())) < THIN_CHARS
    etree.strip_elements(root, "pre", "code", with_tail=False)
    unfilled = any(map(_is_unfilled, root.iter(etree.Element)))
    buttons = len(root.xpath("//button | //input[@type='submit'] | //*[@role='button']"))
    live = _LIVE_TOPIC.search(f"{path} {title}") is not None
    return Markup(
        title, bool(scripts) and (thin or unfilled or writes_text or live), unfilled, refresh, buttons
    )


def _parser() -> html.HTMLParser:
    return html.HTMLParser(encoding="utf-8", remove_comments=True)


def _is_unfilled(element: html.HtmlElement) -> bool:
    if element.get("aria-busy") == "true":
        return True
    if len(element) or "hidden" in element.attrib:
        return False
    if text := (element.text or "").strip():
        return len(text) < 60 and _PLACEHOLDER.match(text) is not None
    if element.tag not in ("div", "span", "p", "td", "tbody", "ul", "section", "main", "strong", "b"):
        return False
    names = " ".join([element.get("id", ""), element.get("class", ""), *element.attrib])
    return element.tag == "tbody" or element.get("id") in _MOUNTS or _SLOT.search(names) is not None


def shows_placeholder(visible_text: str) -> bool:
    return any(
        len(line) < 60 and _STILL_LOADING.fullmatch(line.strip()) for line in visible_text.splitlines()
    )


def wall(document: Document) -> str | None:
    """Why a page is no evidence, if it is a block page or an error page that was sent as a success."""
    if len(document.text) > WALL_CHARS:
        return None
    # "Access denied | Example" is a wall, and "Access denied errors explained" is not.
    parts = re.split(r"\s+[|·–—-]\s+", document.title.strip())
    if _MISSING_TITLE.fullmatch(parts[0]) or _MISSING_TITLE.fullmatch(parts[-1]):
        return "the site says that the page was not found"
    headings = [heading for passage in document.passages for heading in passage.place.headings]
    text = "\n".join([document.title, *headings, document.text])
    if _WALL_TITLE.fullmatch(parts[0]) or _WALL_TITLE.fullmatch(parts[-1]) or _WALL_SENTENCE.search(text):
        return "the site showed a block page (a bot check or a sign-in) instead of its content"
    return None


def asks_consent(document: Document, markup: Markup) -> bool:
    """Whether a short page with buttons is mostly about cookies, which have that name in most languages."""
    on_cookies = sum(len(passage.text) for passage in document.passages if "cookie" in passage.text.lower())
    return markup.buttons > 0 and 2 * on_cookies > len(document.text) and len(document.text) <= WALL_CHARS


def is_empty(document: Document) -> bool:
    """Whether nothing is left but the title, loading notices and requests to turn on JavaScript."""
    if len(document.text) > WALL_CHARS:
        return False
    text = "\n".join(passage.text for passage in document.passages if passage.text != document.title)
    left = _FILLER.sub(" ", text)
    return count_words(left) < 3 and not any(map(str.isdigit, left))
