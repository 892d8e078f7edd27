from decimal import Decimal

import pytest

from copydesk.contracts.plan import Part, Plan, Question
from copydesk.llm.prices import Prices
from copydesk.pipelines import Definitions
from copydesk.settings import Settings
from copydesk_editor.claude.estimate import likely_calls


@pytest.mark.parametrize(
    ("name", "questions", "usd"),
    [("tech-comparison", (1, 5, 5, 5), "2.64"), ("company-ai-adoption", (2, 2, 4, 1), "1.97")],
)
def test_the_estimate_is_within_a_quarter_of_what_a_model_played_run_on_the_web_cost(name, questions, usd):
    pipeline = Definitions().pipeline(name).fitted(1_200, writes_prose=True)
    parts = [
        Part(
            id=f"p{number}",
            title="A part",
            words=300,
            questions=[Question(id=f"p{number}.q{at + 1}", text="Why?") for at in range(count)],
        )
        for number, count in enumerate(questions, 1)
    ]
    settings = Settings(searxng_url="http://127.0.0.1:8080")

    calls = likely_calls(settings, pipeline, Plan(parts=parts), words=1_200, web=True, panel=2)

    estimated = sum(Prices({}).cost(*call) for call in calls)
    assert 0.75 <= estimated / Decimal(usd) <= 1.25
