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
    ({"text": "Brindle's revenue rose 4.0% in 2024."}, "supported"),
    ({"text": "Brindle's revenue was $11.9 billion in 2024."}, "contradicted"),
    ({"text": FLEET, "links": ["fleet.md"]}, "supported"),
    ({"text": FLEET, "links": ["garden.md"]}, "miscited"),
    ({"text": "Penguins adore volcanic weather.", "links": ["garden.md"]}, "not_found"),
    ({"text": FLEET, "broken": ["It cites [7], which is not in the list."]}, "could_not_check"),
    ({"text": "What next?"}, None),
    ({"text": "Brindle's adjusted operating income was $1,996 million in 2024."}, "not_found"),
]


def audit(question, statements, sources=SOURCES, **more):
    return ResearchRequest(question=question, statements=statements, sources=sources, **more)


async def test_with_no_judge_each_claim_has_a_finding_and_a_doubt_is_a_note(client, settle):
    request = audit("Check the memo", [each for each, _ in SENTENCES], engine="extractive")

    report = (await settle(await client.submit(request))).report

    assert [each.finding for each in report.claims] == [finding for _, finding in SENTENCES]
    serious = {item.claims[0]: item for item in report.review}
    assert sorted(serious) == ["p1.c2", "p1.c4", "p1.c5", "p1.c6"]
    assert [item.claims for item in report.suggestions] == [("p1.c8",)]
    assert "fleet.md does" in serious["p1.c4"].problem and serious["p1.c4"].evidence[0].quote == FLEET
    assert not report.claim["p1.c6"].citations
    assert "(12345 - 11870) / 11870 * 100 = 4.002" in files.render(report, "json").decode()


async def test_verify_accepts_the_arithmetic_that_code_found(client, settle, stack, tmp_path):
    run = await settle(await client.submit(audit("Check a rise", [SENTENCES[0][0]], engine="extractive")))

    stack.run("report", run.id, "--out", tmp_path, "--bundle", "--format", "json")

    found = verify_bundle(tmp_path)
    assert found.problems == [] and found.report.claims[0].calculations


async def test_a_judge_rules_on_each_doubt_and_on_the_source_that_was_not_cited(api, client, settle):
    script = api.script("Check the judged memo", judge=judging(lambda claim: "doubt" in claim))

    run_id = await client.submit(audit("Check the judged memo", [each for each, _ in SENTENCES]))
    report = (await settle(run_id)).report

    assert [each.finding for each in report.claims] == [finding for _, finding in SENTENCES]
    assert "p1.c8" in [item.claims[0] for item in report.review]
    first, second = script.of("judge")
    [doubt] = [each for each in first.prompt["claims"] if "doubt" in each]
    assert "Operating income, 2024" in doubt["doubt"]
    assert [each["text"] for each in model.drafted(second.prompt)] == [FLEET]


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
