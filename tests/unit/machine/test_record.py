"""What a report says of decisions, and of the sentences that they dropped."""

from decimal import Decimal

import pytest

from copydesk.contracts.draft import Claim, Edit, Patch
from copydesk.report import files
from copydesk.report.build import build_report
from copydesk.report.decisions import in_words
from copydesk.report.page import words
from tests.unit.machine.test_undo import change, decide, doubted
from tests.unit.machine.world import World


def report(world):
    return build_report(world.finish().state, [], [], {}, Decimal(0))


@pytest.mark.parametrize(
    ("action", "said"),
    [
        ("accept", "Accepted. “{old}”"),
        ("drop", "Dropped. “{old}”"),
        ("edit", "Edited. Before: “{old}” Now: “Be exact.”"),
        ("send_back", "Sent back. Before: “{old}” Now: “{old} Again.” Guidance: “Be exact.”"),
    ],
)
def test_a_decision_keeps_its_sentence_and_its_fate_whatever_is_decided_later(action, said):
    world = doubted(parts=1)
    old = world.state.claims["p1.c2"].text
    decide(world, item="r1", action=action, text="Be exact.", by="Ada", reason="I asked.")
    if "p1.c2" in world.finish().state.claims:
        change(world, "p1.c2", "edit", by="Ben")

    assert words(in_words(report(world).decisions[0])) == f"Ada: {said.format(old=old)} Reason: I asked."


def test_a_part_that_has_lost_every_sentence_loses_its_heading_unless_a_person_worded_it():
    world = World(parts=3).finish()
    change(world, "p3.c1", "edit")
    for claim in ("p2.c2", "p2.c3", "p3.c2", "p3.c3"):
        change(world.finish(), claim, "drop")

    made = report(world)

    assert [each.id for each in made.claims if each.part in ("p2", "p3")] == ["p3.c1"]
    assert files.render(made, "md", publish=True).decode().count("Q (removed in review)") == 2


def test_an_editor_cannot_say_that_what_a_person_dropped_was_not_found():
    world = World(parts=2).finish()
    world.verdict = lambda task: "major" if (task.part, task.attempt) == ("p1", 1) else "pass"
    change(world, "p1.c3", "drop")
    change(world.finish(), "p1.c1", "edit")
    while world.out[0].work.kind != "revise":
        world.deliver(world.out[0])
    untrue = Claim(id="new:1", kind="absence", text="Not found.", questions=["p1.q"])

    world.deliver(world.out[0], Patch(edits=[Edit(op="replace", target="p1.c2", claims=[untrue])]))

    assert "Not found." not in [each.text for each in report(world).claims]
