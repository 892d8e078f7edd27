"""`copydesk refresh`."""

import asyncio
import json
from datetime import date, timedelta

import pytest

from copydesk.contracts.commands import Decide
from copydesk.contracts.request import Refresh
from tests import fake_model as model
from tests.integration import conftest
from tests.site import Site, article

NAMES = [
    f"{start}{end}" for start in ("Ash", "Elm", "Fir", "Oak") for end in ("by", "ford", "gate", "mere", "ton")
]
PLAN = "The Team plan costs $41 per month."
SUPPORT = "Support for the Team plan answers by email."


def page(name, price):
    facts = [
        f"The {name} plan costs ${price} per month, and is billed in advance to a card or by bank transfer.",
        f"The {name} service keeps its data in one region, and copies it to a second one each night.",
        f"Support at {name} answers by email on working days, and by telephone for yearly payers.",
    ]
    return f"# {name}\n\n" + "\n\n".join(facts)


def traffic(calls):
    return sum(len(call.raw) + len(json.dumps(call.answer)) for call in calls)


@pytest.fixture
def refresh(client, settle):
    async def again(run, *texts, known_sources=False):
        request = (await client.state(run.id)).request
        sources = [{"name": name, "text": text} for name, text in texts] or request.sources
        fields = {"id": None, "sources": sources, "refresh": Refresh(of=run.id, known_sources=known_sources)}
        run.script.calls.clear()
        return await settle(await client.submit(type(request)(**{**dict(request), **fields})), run.script)

    return again


def files(*texts):
    return {"sources": [{"name": name, "text": text} for name, text in texts]}


def every_passage(call):
    return model.result(call, model.research(call.prompt, hits=12))


def test_one_changed_price_of_twenty_updates_exactly_its_claims_for_a_small_part_of_the_traffic(
    stack, api, tmp_path
):
    (folder := tmp_path / "in").mkdir()
    for number, name in enumerate(NAMES):
        (folder / f"{name}.md").write_text(page(name, 20 + number))

    def plan(call):
        groups = [NAMES[start : start + 4] for start in range(0, 20, 4)]
        return {
            "parts": [
                {"title": "Vendors", "goal": "G", "questions": [{"text": n} for n in g]} for g in groups
            ]
        }

    def stitch(call):
        price = next(each for each in model.established(call.prompt) if "The Ashby plan" in each["text"])
        summary = {"heading": "Summary", "paragraphs": [{"sentences": [model.restated(price)]}]}
        return model.result(call, {**model.stitch(call.prompt), "summary": summary})

    question = "What does Ashford charge?"
    script = api.script(question, plan=plan, research=every_passage, stitch=stitch)
    ran = stack.run(
        "run",
        question,
        "--source",
        folder,
        "--pipeline",
        "general-in-parts",
        "--id",
        "twenty",
        "--out",
        tmp_path / "a",
    )
    assert ran.returncode == 0
    first, old = traffic(script.calls), (tmp_path / "a" / "report.json").read_bytes()
    script.calls.clear()

    assert stack.run("refresh", "twenty", "--known-sources", "--out", tmp_path / "b").returncode == 0
    (folder / "Ashby.md").write_text(page("Ashby", 75))
    dry = stack.run("refresh", "twenty", "--dry-run")
    assert script.calls == []
    result = stack.run("refresh", "twenty", "--out", tmp_path / "c")

    assert result.returncode == 0, result.stderr
    before, after = (
        {c["id"]: c["text"] for c in json.loads(each)["claims"]}
        for each in (old, (tmp_path / "c" / "report.json").read_bytes())
    )
    priced = {key for key, text in before.items() if "$20 " in text}
    assert {key for key in after if after[key] != before[key]} == priced and len(priced) == 2
    assert all("$75" in after[key] and f"{key}: " in dry.stdout for key in priced)
    assert "changed: Ashby.md" in dry.stdout and "Likely cost: about $0." in dry.stdout
    assert len(script.of("style")) == len(script.of("revise")) == 2
    assert "Oakton" not in json.dumps(script.of("revise")[1].prompt["established"])
    print(f"A refresh took {traffic(script.calls) / first:.1%} of the first run's {first:,} bytes.")
    assert traffic(script.calls) <= 0.15 * first
    assert all(price in (tmp_path / "c" / "changes.md").read_text() for price in ("$20", "$75"))
    stack.run("report", "twenty", "--out", tmp_path / "d")
    assert (tmp_path / "d" / "report.json").read_bytes() == old


async def test_a_passage_that_has_only_moved_keeps_its_verdict_and_a_persons_decision(
    research, refresh, client, settle
):
    judge = lambda call: model.result(call, model.judge(call.prompt, lambda claim: "email" in claim["text"]))  # noqa: E731
    run = await research(files(("a.md", f"{PLAN}\n\n{SUPPORT}")), research=every_passage, judge=judge)
    await client.send(run.id, Decide(item="r1", action="accept"))
    await settle(run.id)

    moved = await refresh(run, ("a.md", f"{SUPPORT}\n\n{PLAN}"))

    assert (moved.report.status, moved.script.calls, moved.report.cost_usd) == ("verified", [], 0)
    assert (moved.claim("$41").status, moved.claim("email").status) == ("supported", "accepted")
    assert moved.claim("$41").citations[0].passage != run.claim("$41").citations[0].passage
    changed = await refresh(
        moved, ("a.md", f"{PLAN}\n\nSupport for the Team plan answers by email at night.")
    )
    assert changed.claim("email").status == "unsupported"


async def test_a_price_that_has_moved_under_another_heading_is_checked_again(research, refresh):
    def plans(*names):
        return "a.md", "".join(
            f"## {n}\n\nThe plan costs ${p} per month.\n\n" for n, p in zip(names, (41, 90), strict=True)
        )

    def write(call):
        [cited] = [key for key, text in model.passages(call.prompt).items() if "$41" in text]
        return {"heading": "Findings", "paragraphs": [{"sentences": [{"text": PLAN, "cites": [cited]}]}]}

    run = await research(files(plans("Team", "Pro")), research=every_passage, write=write)

    swapped = await refresh(run, plans("Pro", "Team"))

    assert conftest.texts(swapped.script.of("judge")[0]) == [PLAN]


async def test_a_vanished_source_and_an_old_price_are_flagged_and_not_dropped(
    research, refresh, client, settle
):
    dated = ("old.md", f"---\ndate: {date.today() - timedelta(days=400)}\n---\n{PLAN}")  # noqa: DTZ011
    question = "What does the Team plan cost? How does support answer"
    run = await research({**files(dated, ("gone.md", SUPPORT)), "question": question, "engine": "extractive"})

    again = await refresh(run, dated)

    assert (run.report.status, again.report.status) == ("verified", "needs_review")
    problems = {again.report.claim[item.claims[0]].text: item.problem for item in again.report.review}
    assert "over 365 days ago" in problems[PLAN] and "gone.md, can no longer be read" in problems[SUPPORT]
    assert again.claim("email").citations[0].quote == SUPPORT
    assert [each.change for each in again.report.changes.claims] == ["flagged"] * 2
    for item in again.report.review:
        await client.send(again.id, Decide(item=item.id, action="accept"))
    assert (await settle(again.id)).report.status == "verified"


async def test_a_new_source_is_searched_for_conflicts(research, refresh):
    run = await research({**files(("a.md", PLAN)), "engine": "extractive"})

    again = await refresh(run, ("a.md", PLAN), ("b.md", PLAN.replace("$41", "$55")), known_sources=True)

    assert [item.kind for item in again.report.review] == ["conflict"]


async def test_a_new_page_fills_a_gap_unless_only_known_sources_are_read(research, refresh, api):
    pages = {
        f"/{name}": article(name, f"{name} is a job queue.", f"The {name} plan costs $41 per month.")
        for name in NAMES[:2]
    }
    pages["/Ashford"] = article("Ashford", "Ashford is a job queue.")
    request = {
        "question": "How do they compare on pricing",
        "pipeline": "tech-comparison-in-parts",
        "subjects": NAMES[:2],
        "dimensions": ["Pricing"],
        "engine": "extractive",
    }
    with Site(pages) as site:
        api.default.roles["search"] = lambda call: [site.url(each) for each in site.pages]
        run = await research({**request, "web": True, "sources": []})
        site.pages["/new"] = article("Ashford pricing", "The Ashford plan costs $63 per month.")

        known = await refresh(run, known_sources=True)
        whole = await refresh(run)
    api.default.roles.clear()

    assert len(run.report.gaps) == len(known.report.gaps) == 1 and known.report.cost_usd == 0
    [table] = [block for block in whole.report.blocks if block.kind == "table"]
    assert (whole.report.status, whole.report.gaps) == ("verified", ())
    assert "$63" in whole.report.claim[table.claims[-1]].text
    assert not any(claim.kind == "absence" for claim in whole.report.claims)


async def test_a_run_that_is_not_finished_cannot_be_refreshed(research, stack):
    run = await research({"approve_plan": True})

    result = await asyncio.to_thread(stack.run, "refresh", run.id)

    assert result.returncode == 2 and "Only a finished report" in result.stderr


def test_a_new_copy_replaces_only_the_namesake_that_it_is_said_to(stack, tmp_path):
    for vendor, price in {"ash": 20, "elm": 30, "new": 35}.items():
        (tmp_path / vendor).mkdir()
        name = "Ashby" if vendor == "ash" else "Elmford"
        (tmp_path / vendor / "pricing.md").write_text(
            f"# {name}\n\nThe {name} plan costs ${price} per month."
        )
    sources = [word for vendor in ("ash", "elm") for word in ("--source", tmp_path / vendor / "pricing.md")]
    asked = ("What does each plan cost per month?", "--pipeline", "brief", "--engine", "extractive")
    stack.run("run", *asked, *sources, "--id", "namesakes")

    def prices(run_id, *options):
        stack.run("refresh", run_id, "--id", f"{run_id}x", "--out", tmp_path / "out", *options)
        report = json.loads((tmp_path / "out" / "report.json").read_text())
        return sorted(source["lead"].partition("$")[2][:2] for source in report["sources"])

    unclear = stack.run("refresh", "namesakes", "--source", tmp_path / "new" / "pricing.md")

    assert unclear.returncode == 2 and "pricing.md or pricing.md#2" in unclear.stderr
    assert prices("namesakes") == ["20", "30"]
    assert prices("namesakesx", "--replace", f"pricing.md#2={tmp_path / 'new' / 'pricing.md'}") == [
        "20",
        "35",
    ]
    (tmp_path / "ash" / "pricing.md").write_text("# Ashby\n\nThe Ashby plan costs $21 per month.")
    assert prices("namesakesxx") == ["21", "35"]


async def test_a_refresh_leaves_a_reviewers_own_statement_closed(research, client, settle, refresh):
    run = await research(
        {
            **files(("prices.md", f"{SUPPORT} {PLAN}")),
            "engine": "extractive",
            "question": "How does support answer, and what does the Team plan cost",
        }
    )
    first = next(claim for claim in run.report.claims if claim.citations)
    order = Decide(
        claim=first.id, draft=run.report.drafts["p1"], action="edit", text="We have used it for years."
    )
    await client.send(run.id, order)
    await settle(run.id)

    after = await refresh(run, ("prices.md", f"{SUPPORT} {PLAN.replace('41', '45')}"))

    assert after.report.status == "verified" and after.claim("for years").status == "accepted"
