"""Partial answers, edited plans, added answers and a reviewer's citations."""

from datetime import date

import pytest

from copydesk.contracts.commands import AddAnswer, Cancel, Decide, Resume
from copydesk.contracts.draft import Claim, Edit, Patch
from copydesk.contracts.plan import Answer, Finding, Question, Research
from copydesk.contracts.tasks import Brief
from copydesk.pipelines import Definitions
from copydesk.runs.claim_status import ClaimStatuses
from copydesk.runs.follow_up import follow_up_context
from copydesk.runs.log import replay
from copydesk.runs.review_items import gaps, open_items
from copydesk_editor.extractive.planning import plan
from copydesk_orchestrator.core import machine
from tests.unit.machine.world import NOW, REQUEST, World

REST = "Does it hold on Sundays?"


class Partly(World):
    """Its one question is required, and research settles the rest of it in the given round."""

    settled_in = 9

    def perform(self, task):
        output = super().perform(task)
        if task.work.kind == "plan":
            part = output.parts[0].model_copy(
                update={"questions": (Question(id="p1.q", text="Q", required=True),)}
            )
            return output.model_copy(update={"parts": (part,)})
        if task.work.kind == "research" and int(task.step[-1]) < self.settled_in:
            found = [Finding(text=task.step, citations=["a:0"])]
            answer = Answer(
                question="p1.q", findings=found, confidence="medium", partial=True, unknown=[REST]
            )
            return Research(answers=[answer])
        return output


def test_a_partial_answer_gets_a_follow_up_that_can_settle_it():
    world = Partly()
    world.settled_in = 2

    world.finish()

    assert len(world.of("research.finished")) == 2
    assert world.state.status == "verified" and not gaps(world.state.parts["p1"])


def test_what_stays_unknown_is_a_gap_for_a_person_until_a_send_back_answers_it():
    world = Partly().finish()
    [item] = open_items(world.state)
    assert len(world.of("research.finished")) == 3 and world.state.status == "needs_review"
    assert (item.kind, item.problem) == ("gap", f"The sources do not answer: {REST}")

    world.command(Decide(id="1", item=item.id, action="send_back", text="See the annex."))
    new = Claim(id="", kind="fact", text="It holds on Sundays.", questions=["p1.q"])
    world.deliver(world.out[0], Patch(edits=[Edit(op="insert", target="p1.c3", claims=[new])]))

    assert world.finish().state.status == "verified" and not gaps(world.state.parts["p1"])


def approved(change):
    """The plan that research gets, after a person has edited a comparison of three."""
    world = World(request=REQUEST.model_copy(update={"approve_plan": True}))
    world.deliver(world.out[0])
    subjects = ["Ash", "Elm", "Fir"]
    brief = Brief(
        question="Compare them", engine="extractive", today=date(2026, 1, 1), words=900, subjects=subjects
    )
    proposed = plan(Definitions().pipeline("tech-comparison"), brief)
    world.deliver(world.out[0], proposed)
    fields = proposed.model_dump(mode="json")
    change(fields)
    world.command(Resume(id="1", plan=fields))
    return world, proposed


def test_a_plan_that_is_approved_as_it_is_stays_as_it_is():
    world, proposed = approved(lambda fields: None)

    assert world.state.plan == proposed


@pytest.mark.parametrize(
    ("text", "subject"), [("What does Elm Cloud cost?", "Elm"), ("What does Yew cost?", "")]
)
def test_a_reworded_question_loses_what_was_chosen_for_the_old_words(text, subject):
    world, _ = approved(lambda fields: fields["parts"][1]["questions"][0].update(text=text))

    fresh = Question(id="p2.q1", text=text, topic=text, subject=subject, typed=True)
    assert world.state.parts["p2"].part.questions[0] == fresh


@pytest.mark.parametrize("cleared", [False, True])
def test_a_reworded_question_keeps_its_table_cell_unless_that_is_cleared(cleared):
    edit = {"text": "How does it do on this?", **({"dimension": ""} if cleared else {})}
    world, proposed = approved(lambda fields: fields["parts"][1]["questions"][0].update(edit))

    old, new = proposed.parts[1].questions[0], world.state.parts["p2"].part.questions[0]
    assert old.dimension and (new.subject, new.dimension) == ("Ash", "" if cleared else old.dimension)
    assert new.typed and not new.terms


def test_an_added_question_has_its_own_heading_and_subject():
    world, _ = approved(
        lambda fields: fields["parts"][1]["questions"].append({"id": "x", "text": "Who owns Fir?"})
    )

    added = world.state.parts["p2"].part.questions[-1]
    assert (added.topic, added.subject, added.typed) == ("Who owns Fir?", "Fir", True)


@pytest.mark.parametrize("remove", [lambda f: f["parts"].pop(), lambda f: f["subjects"].remove("Fir")])
def test_a_removed_subject_leaves_the_whole_plan(remove):
    world, _ = approved(remove)

    made = world.state.plan
    assert (made.subjects, made.left_out) == (("Ash", "Elm"), ("Fir",))
    assert "Fir" not in " ".join(made.wording) and world.out[0].brief.subjects == ("Ash", "Elm")


def test_a_new_subject_with_no_question_is_refused():
    world, proposed = approved(lambda fields: fields["subjects"].append("Yew"))

    assert "no question names it" in world.of("command.refused")[0].reason and world.state.plan == proposed


def answer(**fields):
    return World(
        request=REQUEST.model_copy(update={"question": "And then?", "follows": "r", **fields})
    ).finish()


def add(world, asked, command_id="add"):
    world.record(
        machine.on_command(world.state, AddAnswer(id=command_id, answer="r"), NOW, asked and asked.state)
    )


def test_an_added_answer_is_checked_where_it_now_stands_and_only_once_added():
    world, asked = World().finish(), answer()

    add(world, asked)
    assert ClaimStatuses(world.state).unsound() == ["p2.c1", "p2.c2", "p2.c3"]
    world.finish()
    add(world, asked, "again")

    assert world.state.status == "verified" and list(world.state.parts) == ["p1", "p2", "summary"]
    assert world.state.claims["p2.c1"].text == "And then?" and not gaps(world.state.parts["p2"])
    assert "already in the report" in world.of("command.refused")[0].reason
    assert replay(world.events) == world.state


def test_an_added_answer_that_fails_in_the_report_goes_to_a_person():
    world = World(verdict=lambda task: "major" if task.part == "p2" else "pass").finish()

    add(world, answer())

    assert world.finish().state.status == "needs_review" and len(world.of("verdict.reached", "p2")) == 3


def test_a_cancel_takes_an_added_answer_out_and_it_can_be_added_again():
    world, asked = World().finish(), answer()
    before = world.state.plan

    add(world, asked)
    world.command(Cancel(id="cancel"))
    assert (world.state.status, world.state.plan) == ("verified", before)
    add(world, asked, "again")

    assert world.finish().state.status == "verified" and list(world.state.parts) == ["p1", "p3", "summary"]


def edit(world, **fields):
    version = world.state.parts["p1"].draft.version
    world.command(Decide(id="edit", action="edit", claim="p1.c3", draft=version, text="Mine.", **fields))
    return world.finish()


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        (lambda: None, "There is no answer"),
        (lambda: answer(follows="other"), "There is no answer"),
        (lambda: World(request=REQUEST.model_copy(update={"follows": "r"})), "only a verified one"),
        (lambda: edit(answer()), "A person has edited"),
    ],
)
def test_only_a_verified_answer_to_a_question_on_this_run_is_added(asked, reason):
    world = World().finish()

    add(world, asked())

    assert reason in world.events[-1].reason and list(world.state.parts) == ["p1", "summary"]


class Doubting(World):
    def check(self, task, work):
        report = super().check(task, work)
        rulings = [each.model_copy(update={"passed": each.claim_id != "p1.c3"}) for each in report.rulings]
        return (
            report.model_copy(update={"rulings": tuple(rulings)}) if self.state.review.accepted_by else report
        )


@pytest.mark.parametrize(("kind", "shown"), [(World, ["b:7"]), (Doubting, [])])
def test_an_edit_keeps_its_new_citation_only_if_it_passes_against_it(kind, shown):
    world = edit(kind().finish(), cites=["b:7"])

    statuses = ClaimStatuses(world.state)
    assert (world.state.claims["p1.c3"].text, statuses.status("p1.c3")) == ("Mine.", "accepted")
    assert statuses.citations("p1.c3") == shown
    assert [each.text for each in follow_up_context(world.state).claims] == ["Mine."] * len(shown)
