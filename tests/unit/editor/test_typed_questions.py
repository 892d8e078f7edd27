"""The questions that a user typed: finding them, planning them, and answering them with no model."""

from datetime import UTC, date, datetime
from types import SimpleNamespace

import pytest

from copydesk.contracts.plan import Answer, Finding, FollowUpContext, Outline, Part, Question
from copydesk.contracts.sources import Source
from copydesk.contracts.tasks import Brief, WriteWork
from copydesk.pipelines import Definitions
from copydesk.pipelines.questions import typed_questions
from copydesk.readers import read_document
from copydesk.text import terms
from copydesk_editor.claude.sentences import Claims, Sentence
from copydesk_editor.extractive import research, writing
from copydesk_editor.extractive.planning import plan


@pytest.mark.parametrize(
    ("text", "questions"),
    [
        ("Who owns it? when was it built?", ["Who owns it?", "when was it built?"]),
        ("We run 3 sites. What does Elm Inc. charge?", ["What does Elm Inc. charge?"]),
        ("Please cover:\n1. Its debt\n2. Its owners", ["Its debt", "Its owners"]),
        ("- Who owns it?\n- What does the\nferry cost?", ["Who owns it?", "What does the ferry cost?"]),
        ("Is it open? If so, since when? Explain why.", ["Is it open? If so, since when? Explain why."]),
        ("What is its debt? Give the answer in USD millions.", ["What is its debt?"]),
        ("What is its debt? List its lenders.", ["What is its debt?", "List its lenders."]),
        ("料金はいくらですか？誰が運営していますか？", ["料金はいくらですか？", "誰が運営していますか？"]),
        ("Ferry prices in winter", ["Ferry prices in winter"]),
    ],
)
def test_questions_are_told_apart_from_each_other_and_from_their_context(text, questions):
    assert list(typed_questions(text)) == questions


def planned(pipeline, question, subjects=("Ash", "Elm")):
    brief = Brief(
        question=question, engine="extractive", today=date(2026, 1, 1), words=900, subjects=subjects
    )
    return plan(Definitions().pipeline(pipeline), brief)


@pytest.mark.parametrize("pipeline", sorted({*Definitions().pipeline_files} - {"audit"}))
def test_in_every_pipeline_each_typed_question_is_required_and_comes_first(pipeline):
    made = planned(pipeline, "Who founded Elm? Where are the servers?")

    first = [(each.text, each.required, each.subject) for each in made.parts[0].questions[:2]]
    assert first == [("Who founded Elm?", True, "Elm"), ("Where are the servers?", True, "")]
    assert sum(each.typed for part in made.parts for each in part.questions) == 2


@pytest.mark.parametrize(
    ("pipeline", "question", "own"),
    [
        ("tech-comparison", "How do Ash and Elm compare on price and limits?", False),
        ("tech-comparison", "Which of them suits a bakery?", False),
        ("tech-comparison", "Which has the longest uptime guarantee?", True),
        ("due-diligence", "Due diligence on Ash and Elm", False),
        ("due-diligence", "Due diligence on Ash and Elm: revenue and debt", True),
        ("due-diligence", "Which of them suits a bakery?", True),
    ],
)
def test_only_a_question_that_orders_the_whole_report_has_no_part_of_its_own(pipeline, question, own):
    assert (planned(pipeline, question).parts[0].id == "p0") is own


BYLAW = """# Harbour bylaw

## Section 2 Right to a berth

A resident may apply for a berth. The harbour master keeps a register of every berth and every request.

## Section 3 Procedure

The office shall respond to a request under Sections 1 to 2 within ten days.

## Section 4 Pilots

A master shall appoint a pilot in any case where:

(a) the ship is longer than 90 metres; or

(b) the ship carries fuel.

## Section 5 Penalties

Penalties shall be fair. A breach is subject to a fine of up to 4,000 EUR.
If the fine is 50 EUR, it is paid at once.

## Section 6 Commencement

It shall apply from 2 May 2033. Bylaw No 12/2019 does not apply.
"""
ACCOUNTS = """# Tarn Ferries annual report

Revenue and debt are watched closely by the board. Employees bought 900 shares. Tarn has 412 employees.

## Results

| In $ millions | 2031 | 2030 |
|---|---|---|
| Total revenue | 820 | 790 |
| Deferred revenue | 31 | 28 |
| Long-term debt | 240 | 260 |
| Research and development expense | 12 | 9 |
"""
FILES = {
    "bylaw.md": BYLAW,
    "tarn.md": ACCOUNTS,
    "faults.csv": "Fault,Cause\nFX-210,rust\nFX-2100,ice\nGX-210,fog\n",
    "quay.md": "# Quay\n\n## Mooring\n\nShips tie up with two lines at the north wall.",
    "ash/guide.md": "# Guide\n\nThe server listens on port 7100 by default.",
    "elm/guide.md": "# Guide\n\nYou need a compiler if you plan to run tests. Each item is billed apart.",
    "fenn.md": "# Fenn\n\nFenn's rowers may borrow up to 60% of their pay.\n\n"
    "In May 2031 rowers got new oars.\n\nOn May 2, 2031, Fenn enlisted 93 people.\n\n"
    "Fenn's Chief Financial Officer signs each cheque that is paid into the Harbour Fund.\n\n"
    "Ida Brook is Fenn's Chief Operating Officer.",
    "fenn.csv": "Exhibit,Number\nFenn rowers plan,10.1\nFenn oar plan,10.2\n",
    "years.csv": "Year,Buoys\n2029,5\n2030,7\n2031,8\n",
    "fleet.csv": "Craft,2031,2030,2029\nTugs,8,7,5\nBarges,1,2,2\n",
    "werk.md": "# Moorwerk\n\nDer Jahresgewinn lag 2030 bei 3,5 Mio. Euro. Die Kantine ist am Montag zu.",
}


class Library:
    """Gives every passage that has a word of the query."""

    services = ()

    def __init__(self, job):
        self.excerpts = {}
        for number, (name, text) in enumerate(FILES.items()):
            document = read_document(name, text.encode())
            source = Source(
                sha256=f"{number:x}" * 64, uri=name, title=document.title, retrieved_at=datetime.now(UTC)
            )
            self.excerpts |= {hit.id: hit for hit in source.excerpts(document)}

    async def search(self, query, **_):
        wanted = set(terms(query))
        return [e for e in self.excerpts.values() if wanted & set(terms(f"{e.context} {e.passage.text}"))]

    async def read(self, ids, around=0):
        return (
            self.excerpts if around else {each: self.excerpts[each] for each in ids if each in self.excerpts}
        )


@pytest.fixture(autouse=True)
def library(monkeypatch):
    for module in (research, writing):
        monkeypatch.setattr(module, "Library", Library)


def asked(text):
    brief = Brief(question=text, engine="extractive", today=date(2026, 1, 1), words=400)
    return SimpleNamespace(task=SimpleNamespace(brief=brief)), Question(id="q", text=text, typed=True)


async def answered(text, report=None):
    return await research.answer(*asked(text), 5, set(), report)


async def written(text):
    job, question = asked(text)
    part = Part(id="p1", title="Findings", questions=[question])
    work = WriteWork(part=part, answers=[await answered(text)], outline=Outline(abstract="", entries=()))
    return (await writing.write(job, work)).blocks[1:]


@pytest.mark.parametrize(
    ("question", "quoted"),
    [
        ("When must a pilot be appointed?", "in any case where:"),
        ("What is the fine for a breach?", "4,000 EUR"),
        ("What was the research and development expense?", "2031: 12"),
        ("How many were enlisted by Fenn?", "93 people"),
        ("Who is Fenn's chief operating officer?", "Ida Brook"),
        ("What was the cause of FX-210?", "rust"),
        ("Which port does Ash listen on?", "7100"),
        ("Wie hoch war der Jahresgewinn von Moorwerk?", "3,5 Mio. Euro."),
        ("How many people really sail with Ida Brook these days?", "Ida Brook"),
        ("How does mooring work?", "Ships tie up"),
    ],
)
async def test_the_closest_passage_comes_first(question, quoted):
    answer = await answered(question)

    assert quoted in answer.findings[0].text and answer.searches


@pytest.mark.parametrize("question", ["Who pays for winter dredging?", "How do bees register a new queen?"])
async def test_sources_about_something_else_give_nothing(question):
    assert (await answered(question)).findings == ()


async def test_a_sentence_that_opens_a_list_comes_with_its_items():
    opening, items, *_ = await written("When must a pilot be appointed?")

    assert opening.claims[0].text.endswith("where:")
    assert (items.kind, [item.text[:3] for item in items.claims]) == ("list", ["(a)", "(b)"])


async def test_rows_are_a_table_with_their_scale_and_never_text_with_bars():
    blocks = await written("What was the total revenue?")

    [table] = [block for block in blocks if block.kind == "table"]
    assert [[cell.text for cell in row] for row in table.rows[:2]] == [
        ["—", "2031", "2030"],
        ["Total revenue ($ in millions)", "820", "790"],
    ]
    assert blocks[0].claims[0].text == "Results"
    assert not any("|" in claim.text for block in blocks for claim in block.claims)


@pytest.mark.parametrize("question", ["How have buoys changed by year?", "How many tugs were there?"])
async def test_a_series_down_or_across_a_table_is_a_chart_from_the_earliest_period(question):
    [chart] = [block for block in await written(question) if block.kind == "chart"]

    assert [(period.text, figure.text) for period, figure in chart.rows[1:]] == [
        ("2029", "5"),
        ("2030", "7"),
        ("2031", "8"),
    ]


async def test_a_passage_that_a_person_ruled_against_is_not_quoted():
    [finding] = (await answered("Which port does Ash listen on?")).findings

    decided = FollowUpContext(decided=[("other:1", *finding.citations)])

    assert (await answered("Which port does Ash listen on?", decided)).findings == ()


def test_a_sentence_does_not_answer_a_question_just_by_sharing_its_passage():
    class Pool:
        def passage_id(self, alias):
            return "a:0"

    found = {"price": "The plan costs $9.", "seats": "The plan has five seats."}
    answers = [
        Answer(question=q, findings=[Finding(text=text, citations=["a:0"])]) for q, text in found.items()
    ]
    claims = Claims([], Pool(), answers)

    assert claims.of(Sentence(text="It costs $9.", cites=["P1"])).questions == ("price",)
    assert claims.of(Sentence(text="Five seats cost $9.", cites=["P1"])).questions == ("price", "seats")
