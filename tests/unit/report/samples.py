"""Reports to render, made without a run."""

from datetime import UTC, date, datetime

from copydesk.contracts.report import Citation, Report, ReportClaim
from copydesk.contracts.sources import Source

NOW = datetime(2026, 11, 5, 9, 30, tzinfo=UTC)
PRICE = "The Team plan costs $41 per month."
PASSAGE = f"Prices exclude tax. {PRICE} Support answers by email."
SECRET = "Renewal talks stall at a discount of 30%."
HOSTILE = [
    '<script>alert(1)</script> </style></title><img src=x onerror=alert(1)> " onclick="x <!-- &lt;',
    "[a](https://evil.example) ![b](https://evil.example/b.png) <https://evil.example> ~~c~~ \\[d]",
    '#import "@preview/evil:1.0.0": * #read("report.typ") #link("https://evil.example") $x^2$ @a <b> // c',
    "\x1b]8;;https://evil.example\x07a\x1b[2J \x00 \u202eb \ufffe\n\n# C:\\users \\usepackage{x} {{ 7*7 }}",
]
SCRIPTS = {
    "ar": ("مقارنة الأسعار", "Larkspur تبلغ تكلفة خطة الفريق 41 دولارًا في الشهر، ولا تشمل الضرائب (15%)."),
    "he": ("השוואת מחירים", "תוכנית הצוות של Larkspur עולה 41 דולר לחודש, לא כולל מס (15%)."),
    "hi": ("कीमतों की तुलना", "Larkspur की टीम योजना की क़ीमत 41 डॉलर प्रति माह है, जिसमें कर शामिल नहीं है।"),
    "ja": ("料金の比較", "Larkspur のチームプランは月額 41 ドルで、税金は含まれていません。"),
    "zh": ("价格比较", "Larkspur 的团队套餐每月 41 美元，不含税费。"),
    "th": ("เปรียบเทียบราคา", "แผนทีมของ Larkspur มีราคา 41 ดอลลาร์ต่อเดือน ไม่รวมภาษี"),
    "de": ("Preise im Vergleich", "Der Team-Tarif von Larkspur kostet 41 € im Monat, zuzüglich Gebühren."),
}


def source(number=1, uri="https://larkspur.example.com/pricing", title="Larkspur pricing", **more):
    fields = {"retrieved_at": NOW, "published": date(2026, 10, 1), **more}
    return Source(id=f"s{number}", sha256=str(number) * 64, uri=uri, title=title, **fields)


def citation(number=1, quote=PASSAGE, locator="Larkspur pricing > Plans"):
    return Citation(source=f"s{number}", quote=quote, locator=locator, passage=f"{str(number) * 16}:0")


def claim(number, text, *citations, **more):
    fields = {
        "kind": "fact" if citations else "prose",
        "status": "supported",
        "checked_by": ("rules", "judge"),
    }
    return ReportClaim(id=f"p1.c{number}", part="p1", text=text, citations=citations, **fields | more)


def block(kind, *numbers, **more):
    return {"kind": kind, "claims": [f"p1.c{each}" for each in numbers], **more}


def report(**changes):
    """A verified report that cites a public page and a private file."""
    private = citation(2, f"{SECRET} The contract ends in March.", "page 4")
    claims = [
        claim(1, "What Larkspur costs"),
        claim(2, "Findings"),
        claim(3, PRICE, citation()),
        claim(4, "The contract ends in March.", private),
        claim(5, "Side by side"),
        claim(6, "Plan"),
        claim(7, "Price"),
        claim(8, "Team"),
        claim(
            9, "$492 a year", citation(), kind="analysis", basis=("p1.c3",), calculations=("41 * 12 = 492",)
        ),
        claim(10, "Support is by email only.", citation(), status="accepted", checked_by=("person",)),
    ]
    blocks = [
        block("heading", 1, level=1),
        block("heading", 2, level=2),
        block("paragraph", 3, 4),
        block("heading", 5, level=3),
        block("table", 6, 7, 8, 9, columns=2),
        block("list", 10),
    ]
    decision = {
        "item": "r7",
        "action": "accept",
        "claims": ["p1.c10"],
        "text": "",
        "reason": "Seen on a call",
        "outcome": "accepted",
    }
    fields = {
        "run_id": "run-7731",
        "status": "verified",
        "reason": "",
        "outcome": "chose",
        "chosen": "pricing.html",
        "rejected": ["blog.md"],
        "cost_usd": "0.8412",
        "title": claims[0].text,
        "question": "Should we renew with Larkspur?",
        "pipeline": "brief",
        "engine": "claude",
        "language": "en",
        "as_of": NOW.date(),
        "blocks": blocks,
        "claims": claims,
        "sources": [
            source(),
            source(2, "board-papers/contract.pdf", "contract"),
            source(3, "layoffs.md", "Cuts"),
        ],
        "unread": [{"uri": "scan.pdf", "cause": "it is a scan"}],
        "gaps": ["Is there an uptime guarantee? (searched for: larkspur sla)"],
        "gap_details": [
            {"question": "Is there an uptime guarantee?", "searches": ["larkspur sla"], "required": False}
        ],
        "review": [],
        "suggestions": [item("r9", "suggestion", "Name the currency.", 3, severity="minor")],
        "decisions": [{**decision, "by": "reviewer", "at": NOW}],
        "drafts": {"p1": "0123456789abcdef"},
    }
    return Report.model_validate(fields | changes)


def item(name, kind, problem, *numbers, **more):
    claims = [f"p1.c{each}" for each in numbers]
    return {
        "id": name,
        "kind": kind,
        "claims": claims,
        "part": "p1",
        "severity": "major",
        "problem": problem,
    } | more


def unsettled():
    """A conflict on the price, which the yearly figure rests on, and an unsupported claim."""
    statuses = {"p1.c3": "disputed", "p1.c9": "disputed", "p1.c4": "unsupported"}
    claims = [
        each.model_copy(update={"status": statuses[each.id], "checked_by": ()})
        if each.id in statuses
        else each
        for each in report().claims
    ]
    sides = [citation(), citation(3, "The Team plan costs $45 per month.", "")]
    review = [
        item("r1", "conflict", "Two sources give different prices.", 3, evidence=sides),
        item("r2", "unsupported", "The passage gives no year.", 4, fix="Say which March."),
    ]
    return report(status="needs_review", claims=claims, review=review)


def refreshed(old="The Team plan costs $39 per month."):
    changes = {
        "since_run": "run-7000",
        "since": date(2026, 8, 1),
        "sources": [{"uri": source().uri, "change": "changed"}, {"uri": "old.md", "change": "vanished"}],
        "claims": [
            {
                "claim": "p1.c3",
                "change": "changed",
                "old": old,
                "new": PRICE,
                "cause": "Its passage changed.",
            },
            {
                "claim": "p1.c11",
                "change": "removed",
                "old": "Trials last a week.",
                "new": "",
                "cause": "Gone.",
            },
        ],
        "unchanged": 9,
    }
    return report(changes=changes)


def saying(text, heading=None, **changes):
    """A report with this text in every field that a user, a source or a model fills."""
    heading, cited = heading or text, citation(1, text, heading or text)
    claims = [
        each.model_copy(update={"text": text, "citations": (cited,)} if each.citations else {"text": heading})
        for each in report().claims
    ]
    decision = {"item": "r7", "action": "edit", "claims": [], "text": text, "reason": text, "by": heading}
    decision |= {"outcome": "edited", "sentences": [{"claim": "p1.c2", "old": heading, "new": text}]}
    fields = {
        "title": heading,
        "question": f"{text}?",
        "claims": claims,
        "sources": [source(1, f"{heading}.md/x", heading, kind=heading)],
        "unread": [{"uri": heading, "cause": text}],
        "gap_details": [{"question": text, "searches": [heading], "required": False}],
        "suggestions": [item("r9", "suggestion", text, 3, fix=text)],
        "decisions": [{**decision, "at": NOW}],
    }
    return report(**fields | changes)


def in_language(language):
    heading, sentence = SCRIPTS[language]
    return saying(sentence, heading, language=language, sources=[source(title=heading)])
