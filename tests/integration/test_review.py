"""A person settles what is left."""

import asyncio
import json
import os
import pty
import select
import subprocess
import sys

import pytest

from copydesk.client import Refused
from copydesk.contracts.commands import AddSources, Decide
from tests import fake_model as model
from tests.in_process import whole_stack
from tests.integration import conftest
from tests.workspace import until

OLD = "The Larkspur Team plan costs $49 per month."
NEW = "The Larkspur Team plan costs $59 per month."
DISPUTED = {"sources": [{"name": "old.md", "text": OLD}, {"name": "new.md", "text": NEW}]}


class Terminal:
    """A command on a real pseudo-terminal."""

    def __init__(self, workspace, *arguments, **env):
        self._screen, side = pty.openpty()
        command = [sys.executable, "-m", "copydesk_cli", *arguments]
        env = {**workspace.env, "TERM": "xterm", "NO_COLOR": "1", **env}
        self.process = subprocess.Popen(
            command, cwd=workspace.folder, env=env, stdin=side, stdout=side, stderr=side
        )
        self.text = ""
        self._answered = 0

    def answer(self, prompt, text):
        until(lambda: prompt in self._read()[self._answered :])
        self._answered = len(self.text)
        os.write(self._screen, f"{text}\n".encode())

    def wait(self):
        until(lambda: self._read() and self.process.poll() is not None)
        return self.process.returncode

    def _read(self):
        while select.select([self._screen], [], [], 0)[0]:
            self.text += os.read(self._screen, 65_536).decode(errors="replace")
        return self.text


@pytest.fixture
async def stuck(research):
    """A run in which the judge has failed the price three times."""

    def judge(call):
        return {
            "result": model.judge(call.prompt, lambda claim: claim["text"].startswith("The Team plan costs"))
        }

    return await research(judge=judge)


def test_a_conflict_is_settled_in_a_terminal_after_a_restart_and_the_table_follows(workspace, api):
    (folder := workspace.folder / "in").mkdir()
    for name, text in {
        "larkspur-a": OLD,
        "larkspur-b": NEW,
        "quillon": "The Quillon plan costs $900 per month.",
    }.items():
        (folder / f"{name}.md").write_text(f"---\ndate: 2026-0{len(name) % 9 + 1}-01\n---\n{text}\n")
    (workspace.folder / "own").mkdir()
    (workspace.folder / "own" / "prices.yaml").write_text(
        "extends: tech-comparison\ndomains: [facts]\nstages: [research, write, stitch]\n"
        "parts: [{name: dive, title: '{subject}', goal: G, for_each: subject,\n"
        "  questions: [{text: '{subject}: {dimension}', for_each: dimension}]}]\n"
    )

    def revise(call):
        form = model.revise(call.prompt)
        for each in [each for each in model.established(call.prompt) if "$59" in each["text"]]:
            advice = {
                "text": "Larkspur, at $59 per month, is cheaper.",
                "kind": "analysis",
                "rests_on": [each["id"]],
            }
            form["edits"].append(
                {"op": "insert", "target": list(model.draft(call.prompt))[-1], "sentences": [advice]}
            )
        return model.result(call, form)

    api.script("Which is cheaper?", revise=revise)
    subjects = ["--subject", "Larkspur", "--subject", "Quillon", "--dimension", "plan cost"]
    workspace.env["COPYDESK_PIPELINES_DIR"] = str(workspace.folder / "own")
    with whole_stack(workspace, api):
        first = workspace.run(
            "run", "Which is cheaper?", "--pipeline", "prices", *subjects, "--source", "in", "--out", "out"
        )
    marked = (workspace.folder / "out" / "report.md").read_text()
    assert first.returncode == 3 and marked.count("[DISPUTED: r1]") == 2, first.stderr

    with whole_stack(workspace, api):
        terminal = Terminal(workspace, "review", "--out", "out", "--by", "reviewer")
        terminal.answer("Your choice", "2")
        terminal.answer("Reason", "The newer page")

        assert terminal.wait() == 0
    assert OLD in terminal.text and NEW in terminal.text and "published 2026-02-01" in terminal.text
    report = json.loads((workspace.folder / "out" / "report.json").read_text())
    texts = {claim["id"]: claim["text"] for claim in report["claims"]}
    [table] = [block for block in report["blocks"] if block["kind"] == "table"]
    assert report["status"] == "verified" and "$49" not in " ".join(texts.values())
    assert texts[table["claims"][4]] == NEW and "$59" in list(texts.values())[-1]
    assert [(each["by"], each["action"], each["reason"]) for each in report["decisions"]] == [
        ("reviewer", "choose", "The newer page")
    ]


async def test_with_no_model_claims_of_one_cause_are_one_decision(research, stack, settle):
    run = await research({**DISPUTED, "question": "Larkspur Team plan cost", "engine": "extractive"})
    [item] = run.report.review
    assert (item.kind, {run.report.claim[each].text for each in item.claims}) == ("conflict", {OLD, NEW})

    result = await asyncio.to_thread(stack.run, "review", run.id, "--item", "r1", "--choose", "new.md")

    after = await settle(run.id)
    assert result.returncode == 0, result.stderr
    assert [claim.text for claim in after.report.claims if claim.kind == "fact"] == [NEW]


async def test_of_two_reviewers_who_decide_one_item_only_one_wins(stuck, client, settle):
    orders = [Decide(by=who, item="r1", action=action) for who, action in (("a", "accept"), ("b", "drop"))]

    outcomes = await asyncio.gather(*(client.send(stuck.id, each) for each in orders), return_exceptions=True)

    [refusal] = [each for each in outcomes if isinstance(each, Refused)]
    after = await settle(stuck.id)
    assert f"already decided by {after.report.decisions[0].by}" in str(refusal)
    assert len(after.report.decisions) == 1 and after.report.status == "verified"


async def test_an_edit_goes_through_the_rules_and_overriding_them_takes_a_reason(stuck, stack, settle):
    edit = ["review", stuck.id, "--item", "r1", "--edit", "It costs $45 per month."]

    refused = await asyncio.to_thread(stack.run, *edit)
    allowed = await asyncio.to_thread(
        stack.run, *edit, "--override", "figure", "--reason", "Quoted to us by phone"
    )

    assert refused.returncode == 2 and "$45" in refused.stderr and "give a reason" in refused.stderr
    after = await settle(stuck.id)
    assert allowed.returncode == 0 and after.claim("$45").status == "accepted"
    assert "$41" in after.of("review.decided")[0].overrode[0]


async def test_sending_a_part_back_opens_one_new_round_with_the_guidance(stuck, client, settle):
    fixed = {
        "op": "replace",
        "target": "p1.c2",
        "sentences": [{"text": "Team is $41 per month.", "cites": ["P1"]}],
    }
    stuck.script.roles["revise"] = {"result": {"edits": [fixed]}}

    await client.send(stuck.id, Decide(item="r1", action="send_back", text="Be brief."))

    after = await settle(stuck.id)
    assert stuck.script.of("revise")[-1].prompt["issues"][0]["suggested_fix"] == "Be brief."
    assert after.report.status == "verified" and after.claim("Team is").status == "supported"


async def test_after_verification_an_edit_has_what_follows_or_rests_on_it_checked_again(
    research, client, settle
):
    sentences = [
        {"text": "Support answers by email.", "cites": ["P1"]},
        {"text": "The Team plan costs $41 per month.", "cites": ["P1"], "label": "price"},
        {"text": "That is a flat fee.", "kind": "analysis", "rests_on": ["price"]},
    ]
    run = await research(write={"heading": "Findings", "paragraphs": [{"sentences": sentences}]})
    edit = Decide(claim="p1.c3", draft=run.report.drafts["p1"], action="edit", text="Team is $41 per month.")

    await client.send(run.id, edit)

    after = await settle(run.id)
    assert conftest.texts(run.script.of("judge")[1]) == [each.text for each in after.report.claims[2:]]
    assert [claim.status for claim in after.report.claims] == [
        "supported",
        "supported",
        "accepted",
        "supported",
    ]
    with pytest.raises(Refused, match="has changed since you saw it"):
        await client.send(run.id, edit)
    with pytest.raises(Refused, match=r"anonymous changed “The Team plan costs .* to “Team is"):
        await client.send(run.id, edit.model_copy(update={"claim": "p1.c4"}))
    await client.send(run.id, edit.model_copy(update={"claim": "p1.c2", "text": "Support is by email."}))
    assert (await settle(run.id)).claim("Support is by email.").status == "accepted"


async def test_a_source_that_is_added_later_can_dispute_a_verified_claim(research, client, settle):
    old, new = DISPUTED["sources"]
    run = await research({"sources": [{**old, "text": f"{OLD} Support answers by email."}]})

    await client.send(run.id, AddSources(sources=[new]))

    after = await settle(run.id)
    assert (run.report.status, after.report.status, after.claim("$49").status) == (
        "verified",
        "needs_review",
        "disputed",
    )
    assert conftest.texts(run.script.of("judge")[1]) == [OLD]


async def test_a_plan_waits_for_approval_and_can_be_edited_in_a_terminal(research, stack, settle):
    run = await research({"approve_plan": True})
    assert (run.report.status, run.script.calls) == ("paused", [])

    def drive():
        terminal = Terminal(stack, "review", run.id, VISUAL="sed -i.old s/Findings/Costs/")
        terminal.answer("Your choice", "e")
        terminal.answer("Your choice", "a")
        return terminal.wait(), terminal.text

    code, shown = await asyncio.to_thread(drive)

    assert code == 0 and "Estimated cost as planned: about $" in shown
    assert (await settle(run.id)).report.claims[0].text == "Costs"


async def test_file_names_do_not_explain_away_two_prices_for_one_plan(research):
    texts = {"monday.md": OLD, "friday.md": NEW}
    sources = [{"name": name, "text": text.replace("Larkspur ", "")} for name, text in texts.items()]

    run = await research({"sources": sources, "engine": "extractive"})

    assert [item.kind for item in run.report.review] == ["conflict"]
