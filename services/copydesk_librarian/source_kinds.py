"""Telling a source's kind from its address, its title and its opening words."""

import re

from copydesk.contracts.sources import Document

_OPENING_CHARS = 2_000

# For each kind: signs in the address or title, then phrases that give it away in the text.
_SIGNS = {
    "filing": (
        r"sec\.gov|\b10 ?[kq]\b|\b20 ?f\b|\bform (\d+ ?[kf]|[sf] \d)\b|annual report|prospectus|\bfilings?\b",
        r"securities and exchange commission|form (10-[kq]|8-k|20-f|s-1)\b|item 1a\. risk factors",
    ),
    "press release": (
        r"press releases?|\bnewsroom\b|prnewswire|businesswire|globenewswire|\bpress\b",
        r"for immediate release|today (announced|reported)|(announced|reported) today|media contact"
        r"|\b(reports|announces) [\w -]{0,60}\bresults\b",
    ),
    "job post": (
        r"\b(jobs?|careers?|vacanc(y|ies))\b(?! (queue|schedul|runner))|greenhouse\.io|lever\.co",
        r"we are hiring|we're hiring|about the role|what you('ll| will) do|equal opportunity employer",
    ),
    "engineering blog": (
        r"(engineering|tech|dev) ?blog|\b(eng|engineering)\.\w+\.\w+|blog engineering",
        r"engineering blog",
    ),
    "talk": (r"\b(talks?|keynote|webinar|transcript)\b|\.pptx\b", r"thanks? (you )?for coming to my talk"),
    "regulation": (
        r"eur lex|federalregister|legislation\.gov|\b(regulation|directive|statute)\b",
        r"official journal of",
    ),
    "pricing page": (r"\b(pricing|prices|price list)\b", None),
    "benchmark": (r"\bbenchmarks?\b", None),
    "release notes": (r"change ?log|release notes", None),
    "blog": (r"\bblogs?\b", None),
    "news": (r"\bnews\b", None),
    "documentation": (r"\b(docs|documentation|manual|reference|faq)\b", None),
}


def kind_of(uri: str, document: Document) -> str:
    """A label such as `filing`, for readers and judges. The address and title outweigh the text."""
    label = re.sub(r"[-_/]+", " ", f"{uri} {document.title}".lower())
    by_label = [kind for kind, (sign, _) in _SIGNS.items() if re.search(sign, label)]
    specific = next((kind for kind in by_label if kind not in ("blog", "news")), None)
    return specific or _by_text(document) or next(iter(by_label), "document")


def _by_text(document: Document) -> str | None:
    opening = " ".join(passage.text for passage in document.passages[:12])[:_OPENING_CHARS].lower()
    return next((kind for kind, (_, phrase) in _SIGNS.items() if phrase and re.search(phrase, opening)), None)
