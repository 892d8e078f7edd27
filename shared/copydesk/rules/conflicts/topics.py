"""The words by which two statements are told to be about the same thing, or about different ones."""

import re

from copydesk.text import terms

_SYNONYMS = {
    "price": "price priced pricing cost costs charge charges fee pay billing subscription",
    "staff": "staff employees employs headcount workforce workers people personnel staffers",
    "customers": "customers clients",
    "revenue": "revenue sales turnover",
    "profit": "profit earnings income",
    "funding": "funding raised raise round secured financing investment",
    "valuation": "valuation worth",
    "founded": "founded established incorporated founding formed",
    "released": "released launched launch shipped debuted introduced unveiled",
    "acquired": "acquired acquisition bought buy purchased takeover",
    "closed": "closed completed finalised finalized",
    "opened": "opened opening inaugurated",
    "ends": "ends expires retired sunset discontinued",
    "limit": "limit limited maximum max cap capped most ceiling largest exceed",
    "minimum": "minimum min least",
    "requires": "requires needs",
    "average": "average mean avg typical typically",
    "latency": "latency delay responds response",
    "throughput": "throughput handles processes sustains",
    "uptime": "uptime availability sla",
    "retention": "retention retained retains kept keeps",
    "storage": "storage stores disk space",
    "memory": "memory ram",
    "growth": "growth grew grow grown rose rise increased climbed",
    "decline": "decline fell fall dropped decreased shrank cut reduced reduction lowered",
    "discount": "discount saves savings",
    "users": "users seats members",
    "sites": "sites locations offices",
    "weight": "weight weighs heavy",
    "length": "length long",
    "height": "height tall high",
    "population": "population residents inhabitants",
    "messages": "messages msgs msg",
    "requests": "requests req calls",
    "annual": "annual annually yearly",
    "plan": "plan tier edition package",
}
_CONCEPT = {stem: concept for concept, words in _SYNONYMS.items() for stem in terms(words)}
_FILLER = frozenset(
    terms(
        """according actually already amount approximately around based came come comes company count
        currently data delivers dollars each entire every figure firm gets gives got grants guarantees holds
        however includes item just lasts lists made makes measured metric name nearly now number offers only
        over per platform product promises provides put reached really receives recorded reported roughly runs
        said says serves service set shows size sits stands startup states still stood supports takes time
        today took total up us uses value vendor went works yet allows accepts almost under out via within
        back tests benchmark managed achieved base rate period date year day month week hour minute second
        operates join single"""
    )
)
_PERIOD_END = re.compile(r"(?i)\b(?:(?:month|week|quarter|period|year)s?)[ -]end(?:ed|ing)?\b")
"""It dates a figure, and is no event."""


def concepts(text: str) -> list[str]:
    """Stems of the telling words, with one stem for a set of synonyms."""
    text = re.sub(r"(?i)\b(?:up to|at most|no more than)\b", "limit", text.replace("_", " "))
    text = _PERIOD_END.sub("", text)
    # Stems would confuse these with "founded", "availability" and "value".
    text = re.sub(r"\b(?:found|[Ff]orms?|available)\b", "", text).replace("valued", "valuation")
    return [
        _CONCEPT.get(stem, stem)
        for stem in terms(text)
        if stem not in _FILLER and len(stem) > 1 and not stem.isdigit()
    ]


def _set(words: str) -> frozenset[str]:
    return frozenset(concepts(words))


NARROWING = frozenset(
    """minimum median peak net gross adjusted operating recurring additional extra overage add-on introductory
    promotional discounted student students nonprofit legacy previously formerly originally initially old
    former forecast forecasts expects expected projected target targets aims hopes would could recommended
    active remote part-time international domestic overseas cumulative idle cold warm compressed uncompressed
    seed hiring hired added adds lost laid gained new another more""".split()  # noqa: SIM905
)
"""Words that make a figure a different one when only one statement has them."""

CONTRASTS = [
    _set(words)
    for words in (
        "limit default average",
        "read write",
        "input output",
        "upload download",
        "inbound outbound",
        "ingress egress",
        "producer consumer",
        "client server",
        "annual monthly quarterly daily weekly",
        "growth decline",
        "revenue profit funding valuation price loss",
        "storage memory",
        "latency throughput",
        "staff customers users",
        "customers vendors suppliers",
        "founded released acquired closed opened ends announced born died",
    )
]
"""Sets of which two statements must not each have a different member."""

PLANS = _set(
    """free basic starter standard plus pro professional premium team business enterprise ultimate growth
    scale personal individual family developer community hobby essentials advanced lite mini ultra"""
)
ONCE_ONLY = _set("founded released acquired closed opened ends born died merged signed announced appointed")
"""Events that have one date."""

DOCUMENT_WORDS = _set(
    """pricing plans blog docs documentation review press release news report annual faq page home overview
    guide notes source document file sheet table comparison engineering post article limits about help
    official site website list md html pdf txt csv xlsx docx other first specs profile analysis update
    old new current latest previous draft final copy memo sales deck brochure announcement quote offer"""
)
"""Words of a title that do not say whose document it is."""

MEASURES = frozenset(_SYNONYMS) | _set(" ".join(NARROWING)) | _set("default support build")
"""Words that are no names even with a capital."""

VAGUE = _set(
    "plan requires limit default minimum average bytes milliseconds seconds integer positive number setting"
)
"""Words that two statements may share and still measure different things."""

METRICS = frozenset(_SYNONYMS) - VAGUE - {"messages", "requests", "annual", "length", "storage", "memory"}
"""Words that name a measure by themselves."""
