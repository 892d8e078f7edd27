"""Files, pages and MCP servers as the sources of real runs."""

import json
import shutil

import pytest

from tests import fake_model as model
from tests import mcp_server
from tests.fake_api import SearchError
from tests.in_process import whole_stack
from tests.integration.conftest import PRICES
from tests.site import Site, article, block_page, pricing_pages
from tests.unit.readers import samples
from tests.unit.readers.test_pdf_unsure import UNSURE

WEB = {"web": True, "sources": []}


@pytest.fixture
def searches(api):
    """Sets the pages that the fake's web search finds."""
    yield lambda *urls: api.default.roles.update(search=list(urls))
    api.default.roles.clear()


def test_a_folder_as_people_keep_it_is_read_and_each_unreadable_file_is_named(stack, tmp_path):
    (tmp_path / "PRICES.TXT").write_bytes(
        "Le forfait Team coûte 41 € par mois à l’équipe.\r\n".encode("cp1252")
    )
    (tmp_path / "plans.csv").write_bytes("Plan;Cost\r\nTeam;1.234,50\r\n".encode("utf-16"))
    shutil.copy(tmp_path / "plans.csv", tmp_path / "plans (copy).csv")
    for skipped in (".hidden.md", "~$lock.docx"):
        (tmp_path / skipped).write_text("The Team plan is secret.")
    (tmp_path / "scan.pdf").write_bytes(samples.pdf(samples.PICTURE))
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    with (tmp_path / "huge.txt").open("wb") as huge:
        huge.truncate(101 * 2**20)

    result = stack.run(
        "run", "Team coute", "--source", tmp_path, "--engine", "extractive", "--out", tmp_path / ".out"
    )

    report = json.loads((tmp_path / ".out" / "report.json").read_text("utf-8"))
    assert result.returncode == 0 and len(report["sources"]) == 2
    assert any("coûte 41 € par mois à l’équipe" in claim["text"] for claim in report["claims"])
    for shown in (result.stderr, (tmp_path / ".out" / "report.md").read_text("utf-8")):
        assert all(
            each in shown for each in ("scan.pdf:", "photo.png:", ".png files cannot", "limit of 100 MB")
        )


async def test_search_works_in_cjk_text(research):
    sources = [{"name": "料金.md", "text": "チームプランの料金は月額4900円です。\n\n本社は東京にあります。"}]

    run = await research({"question": "チームプランの料金", "sources": sources, "engine": "extractive"})

    assert [claim.text for claim in run.report.claims if claim.kind == "fact"] == [
        "チームプランの料金は月額4900円です。"
    ]


async def test_an_unknown_collection_pauses_and_names_the_setting(research):
    run = await research({"sources": [{"collection": "nope"}]})

    assert run.report.status == "paused" and "COPYDESK_COLLECTIONS" in run.report.reason


def test_sources_read_shows_a_file_or_a_page_and_refuses_a_private_address(stack, tmp_path):
    (tmp_path / "a.md").write_text("# Plans\n\n| Plan | Cost |\n|---|---|\n| Team | $41 \x1b[31m|\n")
    with Site({"/": article("Plans", PRICES, published="2026-03-04")}) as site:
        page = stack.run("sources", "read", site.url("/"))
        private = stack.run("sources", "read", site.url("/").replace("127.0.0.1", "localhost"))

    file = stack.run("sources", "read", tmp_path / "a.md")
    assert "Plan: Team | Cost: $41" in file.stdout and "\x1b" not in file.stdout
    assert PRICES in page.stdout and "Published 2026-03-04" in page.stdout
    assert private.returncode == 2 and "COPYDESK_ALLOW_HOSTS" in private.stderr


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
async def test_web_search_alone_leads_to_pages_that_are_fetched_and_cited(research, searches, client):
    pages = {
        "/about": article("About Acme Queue", "The Acme Queue Team plan suits small teams."),
        **pricing_pages(),
    }
    with Site(pages) as site:
        searches(site.url("/about"), site.url("/pricing"))
        run = await research(
            WEB,
            research=lambda call: (
                model.browse(call.prompt) or {"result": model.research(call.prompt, hits=5)}
            ),
        )

    cited = {
        run.report.source[each.source].uri: each.quote for c in run.report.claims for each in c.citations
    }
    assert run.report.status == "verified" and set(cited) == {site.url("/about"), site.url("/pricing")}
    assert any("$" in each.quote for claim in run.report.claims for each in claim.citations)
    assert [line.requests for line in (await client.cost(run.id)).lines if line.role == "librarian"] == [1]


async def test_a_search_that_finds_only_a_block_page_is_no_evidence(research, searches):
    with Site({"/": block_page()}) as site:
        searches(site.url("/"))
        run = await research(WEB)

    assert run.report.status == "no_evidence" and not run.script.of("write")
    assert [each.uri for each in run.report.unread] == [site.url("/")] and "Searched for" in run.report.reason


async def test_an_agent_can_follow_a_pages_link_but_not_make_one_up(research):
    index = article("Plans", "The Team plan has a page of its own.", links={"Team plan": "/team"})
    with Site({"/": index, "/team": article("Team", PRICES), "/secret": article("Secret", PRICES)}) as site:
        turns = iter([{"reads": [site.url("/team"), site.url("/secret")]}])
        run = await research({"sources": [{"url": site.url("/")}]}, research=lambda call: next(turns, None))

    assert "$41" in run.script.of("research")[1].text
    assert "/team" in site.paths and "/secret" not in site.paths


def test_a_run_cites_an_mcp_server_and_the_judge_finds_counter_evidence_through_it(workspace, api):
    documents = [
        {"uri": "kb://sales", "title": "Sales", "text": "The Team plan includes single sign-on."},
        {"uri": "kb://changes", "title": "Changes", "text": "SAML login was withdrawn from small accounts."},
    ]
    (workspace.folder / "kb.json").write_text(json.dumps(documents))
    servers = {
        "kb": mcp_server.stdio_entry(workspace.folder / "kb.json"),
        "dead": {"command": "false", "allowedTools": ["search"]},
    }
    (workspace.folder / "mcp.json").write_text(json.dumps({"mcpServers": servers}))

    def judge(call):
        against = [key for key, text in model.passages(call.prompt).items() if "withdrawn" in text]
        if not against:
            return {"searches": ["SAML withdrawn"]}
        rulings = {each["id"]: each for each in model.judge(call.prompt)["rulings"]}
        conflict = {"verdict": "conflict", "problem": "It was withdrawn.", "passage": against[0]}
        rulings[model.drafted(call.prompt)[1]["id"]] |= conflict
        return {"result": {"rulings": [*rulings.values()]}}

    api.script("Team sign-on", judge=judge)
    workspace.env["COPYDESK_MCP_CONFIG"] = str(workspace.folder / "mcp.json")
    with whole_stack(workspace, api):
        result = workspace.run("run", "Team sign-on", "--pipeline", "brief", "--mcp", "kb", "--out", "out")
        dead = workspace.run("run", "Team sign-on", "--pipeline", "brief", "--mcp", "dead")

    report = json.loads((workspace.folder / "out" / "report.json").read_text())
    assert result.returncode == 3 and report["claims"][1]["status"] == "disputed"
    assert [each["quote"] for each in report["review"][0]["evidence"]] == [each["text"] for each in documents]
    assert dead.returncode == 4 and dead.stderr.count("(tool; ") == 2 and "MCP server dead" in dead.stderr


async def test_a_search_that_cannot_be_made_is_a_note_unless_the_run_has_nothing_else(research, api):
    api.default.roles["search"] = SearchError("too_many_requests")
    try:
        asked = {"question": "What does the Team plan cost? Who audits Zephyrine", "engine": "extractive"}
        furnished, bare = await research({**asked, "web": True}), await research(WEB)
    finally:
        del api.default.roles["search"]

    assert furnished.report.status == "needs_review" and furnished.claim("$41").status == "supported"
    assert "web could not be searched" in furnished.report.gaps[0] and not furnished.of("task.failed")
    assert bare.report.status == "paused" and "too_many_requests" in bare.report.reason
    assert {each.failure.kind for each in bare.of("task.failed")} == {"transient"}


async def test_a_listed_host_and_a_text_named_like_an_address_are_not_the_open_web(research):
    with Site({"/prices": article("Prices", PRICES)}) as site:
        named = {"name": "https://example.com/a.md", "text": "The Team plan has ten seats."}
        run = await research({"sources": [{"url": site.url("/prices")}, named], "engine": "extractive"})

    assert [source.open_web for source in run.report.sources] == [False, False]


async def test_a_preview_offers_a_table_that_was_kept_as_printed_in_its_layout(research, client):
    ports = await client.upload("ports.pdf", samples.pdf(UNSURE["names that repeat"]))

    run = await research(
        {"question": "How many vans has Bergen?", "engine": "extractive", "sources": [ports]}
    )

    [table] = [block for block in run.report.blocks if block.kind == "code"]
    lines = run.report.claim[table.claims[0]].text.splitlines()
    assert run.report.status == "verified" and lines[-1].split() == ["Bergen", "21", "22", "23", "24"]
