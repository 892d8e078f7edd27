"""The questions that a user typed: finding them, planning them, and answering them with no model."""

from datetime import UTC, date, datetime

import pytest

from copydesk.contracts.plan import Answer, Finding, Groundwork, Question
from copydesk.contracts.sources import Source
from copydesk.contracts.tasks import Brief
from copydesk.pipelines import Definitions
from copydesk.pipelines.questions import typed_questions
from copydesk.readers import read_document
from copydesk.text import terms
from copydesk_editor.claude.sentences import Claims, Sentence
from copydesk_editor.extractive.planning import plan
from copydesk_editor.extractive.ranking import Ranking
from copydesk_editor.extractive.typed import TypedQuestion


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
    "werk.md": "# Moorwerk\n\nDer Jahresgewinn lag 2030 bei 3,5 Mio. Euro. Die Kantine ist am Montag zu.",
}


class Shelf:
    """A library that gives every passage with a word of the query."""

    def __init__(self):
        self.excerpts = {}
        for number, (name, text) in enumerate(FILES.items()):
            document = read_document(name, text.encode())
            source = Source(
                sha256=f"{number}" * 64, uri=name, title=document.title, retrieved_at=datetime.now(UTC)
            )
            self.excerpts |= {each.id: each for each in source.excerpts(document)}

    async def search(self, query, **_):
        wanted = set(terms(query))
        return [e for e in self.excerpts.values() if wanted & set(terms(f"{e.context} {e.passage.text}"))]

    async def read(self, ids):
        return {each: self.excerpts[each] for each in ids if each in self.excerpts}


async def answered(text, report=None):
    return await TypedQuestion(Shelf(), Question(id="q", text=text, typed=True), [], report).answer(5)


@pytest.mark.parametrize(
    ("question", "quoted"),
    [
        ("How soon must a berth request be answered?", ["within ten days"]),
        ("When must a pilot be designated?", ["in any case where:", "(a) the ship", "(b) the ship"]),
        ("What is the maximum fine?", ["4,000 EUR"]),
        ("How high is the maximum fine, roughly?", ["4,000 EUR"]),
        ("From what date does the bylaw apply?", ["2 May 2033"]),
        ("What are Tarn's revenue and debt?", ["Total revenue", "Long-term debt"]),
        ("What was the research and development expense?", ["2031: 12"]),
        ("How much did Tarn put into research and development?", ["2031: 12"]),
        ("How many employees does Tarn have?", ["412"]),
        ("How much did Tarn spend on R&D in 2030?", ["2030: 9"]),
        ("How many were enlisted by Fenn?", ["93 people"]),
        ("How many rowers does Fenn have?", []),
        ("Who is Fenn's COO?", ["Ida Brook"]),
        ("Who is Fenn's chief financial officer?", []),
        ("What was the cause of FX-210?", ["rust"]),
        ("Which port does Ash listen on?", ["7100"]),
        ("Wie hoch war der Gewinn von Moorwerk?", ["3,5 Mio. Euro."]),
        ("Assess Tarn for a buyer: revenue and debt", ["Total revenue", "Long-term debt"]),
        ("How does mooring work?", ["Ships tie up"]),
        ("What are Ash's revenue and debt?", []),
        ("How fast is Ash?", []),
        ("Which port does Elm listen on?", []),
        ("What was the revenue in 2027?", []),
        ("What was the cause of FX-21?", []),
        ("What does a berth cost?", []),
        ("What is the salary of the harbour master?", []),
        ("Who pays for dredging?", []),
    ],
)
async def test_what_answers_the_question_is_quoted_and_nothing_else(question, quoted):
    answer = await answered(question)

    texts = [each.text for each in answer.findings]
    assert len(texts) == len(quoted) and all(
        words in text for words, text in zip(quoted, texts, strict=True)
    ), texts
    assert answer.searches and not answer.unknown


async def test_the_part_of_a_question_that_has_no_answer_is_named():
    answer = await answered("What are Tarn's revenue and dividend?")

    assert ["Total revenue" in each.text for each in answer.findings] == [True]
    assert answer.unknown == ("What are Tarn's revenue and dividend? (dividend)",)


async def test_a_pronoun_keeps_to_the_name_that_came_before():
    question = Question(id="q", text="Which port does it listen on?", typed=True)
    asked = [
        TypedQuestion(Shelf(), question, [], None, f"Is {name} free? {question.text}")
        for name in ("Ash", "Elm")
    ]

    assert [len((await each.answer(3)).findings) for each in asked] == [1, 0]


async def test_a_passage_that_a_person_ruled_against_answers_nothing():
    [finding] = (await answered("What is the maximum fine?")).findings

    again = await answered("What is the maximum fine?", Groundwork(decided=[("other:1", *finding.citations)]))

    assert again.findings == ()


def test_a_search_word_in_another_sense_fills_no_cell():
    [row] = [each for each in Definitions().pipeline("tech-comparison").dimensions if each.name == "Pricing"]
    question = Question(id="", text="Q", subject="Elm", dimension=row.name, terms=row.terms)

    assert Ranking(question, ["Ash", "Elm"]).best([*Shelf().excerpts.values()], 5) == []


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
