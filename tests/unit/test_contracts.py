import json
import re
from pathlib import Path

import pytest
from pydantic import ValidationError

from copydesk import contracts
from copydesk.contracts.commands import AddSources, Decide, Resume
from copydesk.contracts.request import ResearchRequest
from copydesk.contracts.verdict import CheckerIssue, CheckerVerdict
from copydesk.pipelines import Definitions
from copydesk.pipelines.questions import subjects_of
from copydesk.usecases.check import CheckOrder
from tests.unit.machine.world import World


def issue(severity):
    return CheckerIssue(severity=severity, section="", current_text="", problem="", suggested_fix="")


@pytest.mark.parametrize(("status", "issues"), [("pass", [issue("major")]), ("fail", [])])
def test_a_verdict_cannot_disagree_with_its_issues(status, issues):
    with pytest.raises(ValueError, match="issue"):
        CheckerVerdict(status=status, attempt=1, summary="", issues=issues)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("extends: general\nattempts: 4", "attempts: Input should be less than or equal to 3"),
        ("extends: general\nstages: [write, research]", "stages: the kinds must come in the order"),
        ("extends: general\ndomains: [style]", "domains: facts cannot be left out"),
        ("extends: general\ndomains: [facts, tone]", "domains: tone has no file"),
        ("extends: general\nwrods: 100", "wrods: Extra inputs"),
        ("extends: mine", "extends: mine is no other pipeline"),
        ("stages: [", "cannot be read"),
    ],
)
def test_a_wrong_pipeline_names_its_field_and_spoils_no_other(tmp_path, text, error):
    (tmp_path / "mine.yaml").write_text(text)

    with pytest.raises(ValueError, match=f"mine.yaml.* {error}"):
        Definitions(tmp_path).pipeline("mine")
    assert Definitions(tmp_path).pipeline("general").attempts == 3


def test_a_pipeline_saved_by_notepad_reads_the_same(tmp_path):
    (tmp_path / "mine.YAML").write_bytes("extends: brief\r\nprompt: Sei präzise.\r\n".encode("utf-16"))

    assert Definitions(tmp_path).pipeline("mine").prompt == "Sei präzise."


@pytest.mark.parametrize(
    ("question", "subjects"),
    [
        ("Is Halvermoor Freight running AI in production?", ("Halvermoor Freight",)),
        ("Kafka vs NATS: which is simpler?", ("Kafka", "NATS")),
        ("Compare Kafka and RabbitMQ", ("Kafka", "RabbitMQ")),
        ("Which is best?", ()),
    ],
)
def test_a_question_can_name_its_own_subjects(question, subjects):
    assert subjects_of(question) == subjects


def test_what_services_pass_on_takes_a_newer_releases_fields_and_what_people_type_does_not():
    def with_more(value):
        if isinstance(value, list):
            return [with_more(each) for each in value]
        if not isinstance(value, dict):
            return value
        # A mapping's keys are data. These five are the only ones that are not empty here.
        keyed = {"domains", "notes", "summaries", "searches", "sentences"}
        inner = {
            k: {n: with_more(e) for n, e in v.items()} if k in keyed and isinstance(v, dict) else with_more(v)
            for k, v in value.items()
        }
        return {**inner, "from_the_future": 1} if value else {}

    world = World().finish()
    world.command(
        Decide(id="1", claim="p1.c2", draft=world.state.parts["p1"].draft.version, action="edit", text="New.")
    )
    world.finish().command(AddSources(id="2", sources=[{"text": "More."}]))

    for message in [*world.finish().events, *world.tasks.values()]:
        newer = json.dumps(with_more(message.model_dump(mode="json")))
        assert type(message).model_validate_json(newer) == message
    with pytest.raises(ValueError, match="from_the_future"):
        AddSources(sources=[{"text": "More.", "from_the_future": 1}])


def test_the_package_has_every_name_that_the_manual_says_it_has():
    manual = (Path(__file__).parents[2] / "docs" / "reference").glob("*.md")
    tables = re.findall(
        r"\| In `copydesk.contracts`.*\n((?:\|.*\n)+)", "".join(page.read_text("utf-8") for page in manual)
    )
    named = {"Document", "Passage", "Cell", "Period", *re.findall(r"(?m)^\| `(\w+)", "".join(tables))}

    assert named <= set(contracts.__all__) and all(getattr(contracts, name) for name in contracts.__all__)


@pytest.mark.parametrize(
    ("shape", "fields"),
    [
        (ResearchRequest, {"question": "Why?", "keywords": [1] * 1_000}),
        (ResearchRequest, {"question": "Why?", "statements": [{"text": "A", "links": [1] * 1_000}] * 10}),
        (Resume, {"plan": {"parts": [{"id": "p1", "title": "A", "questions": [1] * 1_000}]}}),
    ],
)
def test_validation_stops_at_a_lists_first_wrong_item(shape, fields):
    with pytest.raises(ValidationError) as failure:
        shape.model_validate(fields)

    assert failure.value.error_count() < 5


def test_a_schema_describes_own_and_inherited_fields_by_their_docstrings():
    fields = CheckOrder.model_json_schema()["properties"]

    assert fields["document"]["description"] == "An upload, or a text with a name."
    assert fields["id"]["description"] == "A repeated id checks nothing again."
    assert "description" not in fields["language"]
