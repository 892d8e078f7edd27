"""The words that name a measure. Every wording of a common financial one becomes the same `#word`."""

import re
from functools import lru_cache

from copydesk.text import terms

Words = frozenset[str]

_SPEND = r"(?: (?:expenses?|costs?|spend(?:ing)?|expenditures?|outlays?|investments?))?"
_PROFIT = r"(?:income|earnings|profits?|loss(?:es)?)"
_HOLDERS = r"(?:share|stock)(?:holder|owner)s?'?s?"
_CASH_FROM = (
    r"(?:net )?cash(?: flows?| inflows?| outflows?)?"
    r"(?: (?:provided|generated|used|utili[sz]ed|by|from|in|for|and|or))+"
)
_PLANT = r"(?:(?:property(?:,? plant,?)?|land, buildings,?) and equipment|pp&e|fixed assets)"
_STOCK = r"(?:(?:its|our|own|common|treasury|ordinary) )*(?:stock|shares?)"
# The first that fits is taken, so a phrase stands before any that is part of it.
_PHRASES = [
    ("", r"(?:including|before(?: allocation to)?) non-?controlling interests?"),
    ("", rf"(?:attributable|available|applicable) to (?:(?!non)[\w.,&'-]+ ){{0,5}}?{_HOLDERS}"),
    ("", r"(?:net of|less) (?:allowances?|accumulated|reserves?|tax|\$)[^|]*"),
    ("", r"(?:less|excluding|net of) current (?:portion|maturities|installments)"),
    ("", r"(?:form )?(?:10-[KQ]|20-F|8-K)|annual report|financial statements|balance sheet|income statement"),
    ("", r"(?:cash flow statement|statements? of (?:income|operations|earnings|cash flows))"),
    ("#shares", r"(?:weighted[- ]average )?(?:number of )?shares used (?:in|to) [^|]*?per[- ]share\w*"),
    ("#shares dilut", r"diluted share count"),
    ("#shares", r"(?:common )?shares outstanding|outstanding shares|share count"),
    ("#netincome #pershare", r"eps"),
    ("#pershare dilut", r"per (?:fully )?diluted (?:common )?share"),
    ("#pershare basic", r"per basic (?:common )?share"),
    ("#pershare", r"per[- ](?:common |ordinary )?share(?: of common stock)?|(?<=[0-9] )a share"),
    ("#freecash", r"free cash flows?|fcf"),
    (
        "#operatingcash",
        rf"{_CASH_FROM} (?:operating activities|operations)|operating cash ?(?:in|out)?flows?",
    ),
    ("#investingcash", rf"{_CASH_FROM} investing(?: activities)?|investing cash ?(?:in|out)?flows?"),
    ("#financingcash", rf"{_CASH_FROM} financing(?: activities)?|financing cash ?(?:in|out)?flows?"),
    (
        "#capex",
        r"capex|capital (?:expenditures?|spending|outlays?)|(?:purchases?|additions?|payments?|acquisitions?)"
        rf" (?:of|to|for) (?:acquisition of )?{_PLANT}|{_PLANT} additions",
    ),
    (
        "#buybacks",
        rf"(?:re)?purchases? of (?:common|treasury) (?:stock|shares)|repurchases? of {_STOCK}"
        rf"|{_STOCK} (?:repurchase[sd]?|buy-?backs?)|buy-?backs?|repurchas(?:ed|es|ing)|(?:bought"
        rf"|buying) back",
    ),
    (
        "#dividends",
        r"(?:payments? (?:for|of) )?(?:cash )?dividends?(?: and dividend equivalents| payments?)?",
    ),
    ("#cogs", r"costs? of (?:goods sold|products sold|goods|(?:net )?sales|(?:net )?revenues?)|cogs"),
    ("#sga", rf"(?:selling,? (?:general,? |informational,? )?(?:and|&) administrative|sg&a){_SPEND}"),
    ("#marketing", rf"(?:(?:sales|selling) (?:and|&) marketing|marketing (?:and|&) sales|s&m){_SPEND}"),
    ("#administration", rf"(?:general (?:and|&) administrative|g&a){_SPEND}"),
    ("#research", rf"(?:research(?: and| &|,) development(?: and (?:related|engineering))?|r&d){_SPEND}"),
    ("#depreciation", r"depreciation(?:, depletion,?)? (?:and|&) amorti[sz]ation|d&a"),
    ("#stockpay", r"(?:stock|share)[- ]based compensation|sbc"),
    ("#deferredrevenue", r"(?:deferred|unearned) revenues?"),
    (
        "#pretax",
        rf"(?:pre-?tax {_PROFIT}|{_PROFIT} before (?:the )?(?:provision for )?(?:income )?tax(?:es|ation)?)",
    ),
    ("#taxrate", r"effective (?:income )?tax rate|tax rate"),
    (
        "#tax",
        r"provision for (?:income )?taxes(?: on income)?|(?:income )?tax (?:expense|provision|bill|charge)"
        r"|income taxes",
    ),
    ("#grossprofit", rf"gross (?:{_PROFIT}|(?=margin))"),
    ("non #operatingincome", rf"non-?operating {_PROFIT}"),
    ("#operatingincome", rf"operating (?:{_PROFIT}|results?|(?=margin))|{_PROFIT} from operations"),
    ("#opex", r"operating (?:expenses|costs)(?: and expenses)?|opex"),
    ("#ebitda", r"ebitda"),
    ("#ebit", r"ebit|earnings before interest and taxes"),
    ("retain", r"retained earnings"),
    (
        "#netincome",
        rf"net (?:{_PROFIT}|result|(?=margin))|bottom[- ]line|profit (?:for the (?:year|period)|after tax)"
        r"|after-tax profit|earnings|earned|profits?|loss(?= per )|income(?= per )",
    ),
    (
        "#revenue",
        r"(?:net )?(?:operating )?(?:sales and revenues?|sales to customers|sales|revenues?)|turnover"
        r"|top[- ]line|brought in",
    ),
    ("#liabilities #equity", rf"liabilities,? and (?:{_HOLDERS} )?(?:equity|deficit)"),
    ("#equity", rf"(?:{_HOLDERS}|total|book) (?:equity|deficit)"),
    ("#netdebt", r"net debt"),
    ("#netassets", r"net assets"),
    ("#currentassets", r"(?<!non-)current assets"),
    ("#currentliabilities", r"(?<!non-)current liabilities"),
    ("#assets", r"assets|asset base"),
    ("#liabilities", r"liabilities"),
    ("#cash", r"cash (?:and|&) (?:cash )?equivalents|cash (?:balance|position|pile|holdings|on hand)"),
    ("#inventory", r"(?:merchandise )?inventor(?:y|ies)"),
    ("#receivables", r"(?:trade )?(?:accounts? receivables?|receivables)"),
    ("#payables", r"(?:trade )?(?:accounts? payables?|payables)"),
    ("#goodwill", r"goodwill"),
    ("#plant", _PLANT),
    ("#longdebt", r"long[- ]term (?:debt|borrowings)"),
    ("employe", r"headcount|workforce|employees|employed"),
    ("america", r"u\.s\.?|(?-i:US)|united states"),
    ("other", r"other"),
]
_PHRASE = re.compile(
    "(?<![\\w&])(?:" + "|".join(f"({pattern})" for _, pattern in _PHRASES) + ")(?:(?<= )|(?![\\w&]))", re.I
)
_FIRST_MARK = 0xE000
MARK = "[\ue000-\ue0ff]"
PADDING = "\x01"

_FILLER = frozenset(
    """total totals net consolidated overall worldwide companywide wide company group firm segment segments
    division unit category inc corp corporation co plc ltd llc com expense expenses cost costs spending spend
    spends spent amount amounts balance balances figure level value worth number percentage percent margin
    margins fiscal year years full annual period end ended ending ends close closed closing finished during
    reported reports report reporting posted posts posting recorded records booked generated generates
    generating delivered delivers delivering produced achieved logged registered notched showed shows show
    listed lists disclosed carried carries held holds stood stands stand sat came come comes coming reach
    reached reaches reaching hit hits hitting totaled totalled totaling totalling amounted amounting equaled
    equalled equal equals landed clocked ran made make makes making up accounted accounting represented
    represents representing contributed comprised constituted consumed absorbed saw paid pays invested
    incurred devoted approximately roughly around nearly almost just over under above below least less topped
    exceeded surpassed exactly only record books according filing said says meanwhile however still
    respectively compared compares versus vs against attributable common usd dollar dollars million millions
    billion billions thousand thousands unaudited gaap basis sharply slightly modestly strongly significantly
    took brought bringing pulled put puts leaving left giving yielding now swung through budget stated states
    indicates indicated noted weighed valued tallied racked raked garnered enjoyed attained owed maintained
    boasted turned sum aggregate calendar entire whole latest""".split()  # noqa: SIM905
)
"""Words that tell no two measures apart. They are not stems, since `Consumer` and `Land` name rows."""
_WORD = re.compile("[A-Za-z]+")

RESULTS = frozenset(
    [
        *("#netincome", "#operatingincome", "#pretax", "#grossprofit", "#ebitda", "#ebit", "#equity"),
        *("#operatingcash", "#freecash", "#netdebt", *terms("income gain result return surplus capital")),
        *terms("EBITA EBITDAR EBITDAX OIBDA FFO AFFO NOI NOPAT"),
    ]
)
"""Their sign is their meaning, where an expense or an outflow is printed either way."""
FLOWS = frozenset(
    [
        *("#revenue", "#cogs", "#grossprofit", "#operatingincome", "#netincome", "#pretax", "#ebitda"),
        *("#ebit", "#shares", "#pershare", "#capex", "#depreciation", "#research", "#dividends"),
    ]
)
"""Measures that tables break down by segment."""
BALANCES = frozenset(
    ["#inventory", "#receivables", "#payables", "#deferredrevenue", "#longdebt", "#assets", "#liabilities"]
)


def marked(text: str) -> str:
    """The text at its own length, with each known phrase as one mark, so that nothing splits it."""
    return _PHRASE.sub(
        lambda match: chr(_FIRST_MARK + (match.lastindex or 1) - 1).ljust(len(match[0]), PADDING),
        re.sub(MARK, " ", text),
    )


def words_of_marked(text: str) -> Words:
    marks = re.findall(MARK, text)
    known = {word for mark in marks for word in _PHRASES[ord(mark) - _FIRST_MARK][0].split()}
    rest = set(
        terms(_WORD.sub(lambda word: "" if word[0].lower() in _FILLER else word[0], re.sub(MARK, " ", text)))
    )
    if "#buybacks" in known:
        rest -= {"stock", "share", "own"}
    if "#dividends" in known:
        rest -= {"sharehold", "stockhold", "shareown"}
    if known & {"#dividends", "#buybacks"}:
        rest -= {"return"}
    return frozenset(known | rest)


@lru_cache(maxsize=20_000)
def words_of(text: str) -> Words:
    return words_of_marked(marked(text))


def measures(words: Words) -> Words:
    return frozenset(word for word in words if word.startswith("#"))
