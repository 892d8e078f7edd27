"""From a sentence and its sources to its finding, through the services."""

from copydesk.contracts.request import ResearchRequest
from copydesk.report import files
from copydesk.report.bundle.verification import verify_bundle
from tests import fake_model as model
from tests.integration.conftest import judging, writing
from tests.site import Site

RESULTS = """# Brindle results

(in millions)

| | 2024 | 2023 |
|---|---|---|
| Net sales | $12,345 | $11,870 |
| Operating income | 1,996 | 1,410 |
"""
SOURCES = [
    {"name": "results.md", "text": RESULTS},
    {"name": "fleet.md", "text": "# Brindle fleet\n\nBrindle runs its own fleet of vans."},
    {"name": "garden.md", "text": "# Gardening\n\nTomatoes like a sunny wall."},
]
FLEET = "Brindle runs its own fleet of vans."
SENTENCES = [
    ({"text": "Brindle's net sales rose 4.0% in 2024."}, "supported"),
    ({"text": "Brindle's net sales were $11.9 billion in 2024."}, "contradicted"),
    ({"text": FLEET, "links": ["fleet.md"]}, "supported"),
    ({"text": FLEET, "links": ["garden.md"]}, "miscited"),
    ({"text": "Penguins adore volcanic weather.", "links": ["garden.md"]}, "not_found"),
    ({"text": FLEET, "broken": ["It cites [7], which is not in the list."]}, "could_not_check"),
    ({"text": "What next?"}, None),
    ({"text": "Brindle's adjusted operating income was $1,996 million in 2024."}, "unjudged"),
]


def audit(question, statements, sources=SOURCES, **more):
    return ResearchRequest(question=question, statements=statements, sources=sources, **more)


async def test_with_no_judge_each_claim_has_a_finding_and_only_an_exact_match_is_supported(client, settle):
    request = audit("Check the memo", [each for each, _ in SENTENCES], engine="extractive")

    report = (await settle(await client.submit(request))).report

    assert [each.finding for each in report.claims] == [finding for _, finding in SENTENCES]
    serious = {item.claims[0]: item for item in report.review}
    assert sorted(serious) == ["p1.c2", "p1.c4", "p1.c5", "p1.c6", "p1.c8"]
    assert (report.claim["p1.c8"].status, serious["p1.c8"].kind) == ("unchecked", "unchecked")
    assert "Operating income" in serious["p1.c8"].evidence[0].quote
    assert "fleet.md does" in serious["p1.c4"].problem and serious["p1.c4"].evidence[0].quote == FLEET
    assert not report.claim["p1.c6"].citations
    assert "(12345 - 11870) / 11870 * 100 = 4.002" in files.render(report, "json").decode()


async def test_the_same_words_under_another_heading_decide_nothing(client, settle):
    limit = "Storage is limited to 5 GB per user."
    sheet = f"# Plans\n\n## Basic\n\n{limit}\n\n## Pro\n\nEach user gets 50 GB of storage.\n"
    statements = [
        {"text": limit, "about": "Memo Basic"},
        {"text": limit, "about": "Memo Pro"},
        {"text": limit.replace("5", "50"), "about": "Memo Pro"},
    ]
    request = audit("Check", statements, [{"name": "plans.md", "text": sheet}], engine="extractive")

    report = (await settle(await client.submit(request))).report

    assert [claim.finding for claim in report.claims] == ["supported", "unjudged", "unjudged"]


async def test_verify_accepts_the_arithmetic_that_code_found(client, settle, stack, tmp_path):
    run = await settle(await client.submit(audit("Check a rise", [SENTENCES[0][0]], engine="extractive")))

    stack.run("report", run.id, "--out", tmp_path, "--bundle", "--format", "json")

    found = verify_bundle(tmp_path)
    assert found.problems == [] and found.report.claims[0].calculations


async def test_a_judge_rules_on_a_figure_that_is_lacking_and_on_the_source_that_was_not_cited(
    api, client, settle
):
    together = "Over both years, Brindle's operating income came to $3,406 million."
    statements = [{"text": together}, {"text": FLEET, "links": ["garden.md"]}, SENTENCES[-1][0]]
    script = api.script("Check the judged memo", judge=judging(lambda claim: "adjusted" in claim["text"]))

    report = (await settle(await client.submit(audit("Check the judged memo", statements)))).report

    assert [claim.finding for claim in report.claims] == ["supported", "miscited", "not_found"]
    first, second = script.of("judge")
    lacking = {claim["text"]: claim.get("not_in_cited") for claim in model.drafted(first.prompt)}
    assert [*lacking.values()] == [["$3,406 million"], None] and together in lacking
    assert [claim["text"] for claim in model.drafted(second.prompt)] == [FLEET]


async def test_code_fails_a_claim_that_the_judge_passes_with_the_wrong_cell(api, client, settle):
    def judge(call):
        [row] = [alias for alias, text in model.passages(call.prompt).items() if text.startswith("Net sales")]
        cell = {"figure": "$11.9 billion", "row": row, "column": "2023", "period": "2024"}
        rulings = [ruling | {"cells": [cell]} for ruling in model.judge(call.prompt)["rulings"]]
        return {"result": {"rulings": rulings}}

    api.script("Check the cell", judge=judge)
    request = audit("Check the cell", [{"text": "Brindle took $11.9 billion in net sales during 2024."}])

    report = (await settle(await client.submit(request))).report

    assert report.claims[0].status == "unsupported" and "that cell is for 2023" in report.review[0].problem


async def test_an_editor_that_names_the_wrong_cell_is_sent_back(research):
    def write(call):
        [row] = [alias for alias, text in model.passages(call.prompt).items() if text.startswith("Net sales")]
        cell = {"figure": "$11.9 billion", "row": row, "column": "2024"}
        return writing({"text": "Sales last came to $11.9 billion.", "cites": [row], "cells": [cell]})

    run = await research({"question": "What were the net sales?", "sources": SOURCES[:1]}, write=write)

    assert "the source gives “$12,345" in str(run.script.of("revise")[0].prompt["issues"])


async def test_a_dead_link_is_a_finding_even_when_no_source_could_be_read(client, settle):
    with Site({}) as site:
        url = site.url("/gone")
        request = audit(
            "Check the link", [{"text": FLEET, "links": [url]}], [{"url": url}], engine="extractive"
        )
        report = (await settle(await client.submit(request))).report

    assert (report.status, report.claims[0].finding) == ("needs_review", "could_not_check")
    assert url in report.review[0].problem and "404" in report.review[0].problem


async def test_code_mends_a_citation_in_a_logged_revision_which_is_judged(research):
    sales = "Net sales were $12,345 million in 2024."
    page = f"# Brindle\n\nThe Team plan costs $41 per month.\n\n## Results\n\n{sales}"
    draft = writing({"text": "Brindle's net sales were $12.3 billion in 2024.", "cites": ["P1"]})

    run = await research({"sources": [{"name": "brindle.md", "text": page}]}, write=draft)

    claim = run.claim("$12.3 billion")
    assert (claim.status, claim.checked_by) == ("supported", ("rules", "judge"))
    assert [each.quote for each in claim.citations] == [sales]
    assert [each.changed for each in run.of("draft.revised")] == [(claim.id,)] and not run.script.of("revise")
