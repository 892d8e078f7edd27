from datetime import UTC, date, datetime

import pytest

from copydesk.contracts.plan import Question
from copydesk.contracts.sources import Excerpt, Passage, Source
from copydesk.contracts.tasks import Brief
from copydesk.pipelines import Definitions
from copydesk_editor.claude.sentences import unmarked
from copydesk_editor.extractive.planning import plan
from copydesk_editor.extractive.ranking import Ranker, quotable


@pytest.mark.parametrize(
    "text",
    ["Set {{version}} before the queue is made durable.", "A **durable** queue | stays.", "Durable queues"],
)
def test_markup_and_labels_are_not_quoted(text):
    assert quotable(Passage(text=text)) == []


def test_a_full_stop_inside_a_name_ends_no_sentence():
    text = "Java and .NET clients keep the order of deliveries."

    assert quotable(Passage(text=text)) == [text]


@pytest.mark.parametrize(
    ("question", "dimensions"),
    [
        (
            "How do they compare on cost, delivery guarantees and security?",
            ["Cost", "Delivery guarantees", "Security"],
        ),
        ("How do Ash and Elm differ in terms of latency?", ["Latency"]),
        (
            "Which suits a team in Berlin and Paris?",
            ["Pricing", "Architecture", "Benchmarks", "Deployment", "Limits"],
        ),
    ],
)
def test_the_dimensions_come_from_the_question_if_it_lists_any(question, dimensions):
    brief = Brief(
        question=question, engine="extractive", today=date(2026, 1, 1), words=900, subjects=["Ash", "Elm"]
    )

    assert [
        each.name for each in plan(Definitions().pipeline("tech-comparison"), brief).dimensions
    ] == dimensions


def test_a_sentence_is_never_given_to_the_wrong_product():
    def hit(uri, text):
        source = Source(sha256="0" * 64, uri=uri, title="", retrieved_at=datetime.now(UTC))
        return Excerpt(id=text, passage=Passage(text=text), source=source, owner=uri[:3].title())

    own = hit("ash/guide.md", "Messages are persisted to a durable log.")
    rivals = [
        hit("elm/guide.md", "Every durable message is kept twice over."),
        hit("elm/guide.md", "Quorum queues are more durable than anything in Ash."),
        hit("ash/guide.md", "Elm keeps durable messages in memory only."),
    ]
    ranking = Ranker(Question(id="", text="Q", subject="Ash", dimension="Durability"), ["Ash", "Elm"])

    assert [each.excerpt for each in ranking.best([*rivals, own], 5)] == [own]


def test_only_a_sentences_own_passage_ids_are_taken_out_of_it():
    assert unmarked("P1: Tail latency (P99) is 9 ms [P1, P2].", ["P1", "P2"]) == "Tail latency (P99) is 9 ms."
