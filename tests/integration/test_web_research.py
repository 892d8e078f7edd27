"""Whole runs on a small web: a vendor with two versions of its manual, its maker's blog, and a forum."""

from dataclasses import dataclass

import pytest

from copydesk.contracts.request import ResearchRequest
from copydesk.report import files
from copydesk.report.labels import Labels
from copydesk.report.references import method_notes
from tests import fake_model as model
from tests.integration.conftest import judging, writing
from tests.site import Site, article, redirect

QUEUE = "Wrenbox queues every upload before it is stored, and checks each block against its hash. " * 4
OLD_LIMIT, NEW_LIMIT = (f"The maximum upload size in Wrenbox is {size}." for size in ("2 GB", "50 GB"))
SKIPS = "Wrenbox backups leave out inactive tenants."
MENDED = "Backups now cover inactive tenants too."
SITES = {"Wrenbox": ["wrenbox.localhost", "finch.localhost"]}
VENDOR, MAKER, FORUM = "docs.wrenbox.localhost", "finch.localhost", "forum.localhost"


@dataclass
class Web:
    site: Site
    searched: list

    def url(self, host, path):
        return f"http://{host}:{self.site.port}{path}"


@pytest.fixture
def web(api):
    pages = {
        "/v1.0/limits": article("Limits", QUEUE, OLD_LIMIT),
        "/limits": article("Limits", QUEUE, NEW_LIMIT),
        "/quotas": redirect("/limits"),
        "/backups": article("Backups", SKIPS, published="2024-02-01"),
        "/changelog": article("Changelog").replace("</h1>", f"</h1><h2>3.1</h2><p>{MENDED}</p>"),
        "/wrenbox/thread": article("Wrenbox: my experience", "Restores took an hour for our team."),
        "/pricing-2019": redirect("/", 301),
        "/": article("Finch", "Finch makes tools for teams."),
    }
    with Site(pages) as site:
        web = Web(site, [])
        results = [
            (VENDOR, "/v1.0/limits"),
            (MAKER, "/backups"),
            (VENDOR, "/changelog"),
            (FORUM, "/wrenbox/thread"),
        ]

        def search(call):
            web.searched.append(call.text)
            return [web.url(*each) for each in results]

        api.default.roles["search"] = search
        yield web
        del api.default.roles["search"]


def reading(*turns):
    """A researcher who makes these lookups, and then reports every sentence that it was shown."""

    def answer(call):
        done = call.text.count('\n"your_note"')
        if done < len(turns):
            return {"note": "Reading.", **turns[done]}
        shown = model.passages(call.prompt).items()
        findings = [{"text": text, "cites": [key]} for key, whole in shown for text in model.sentences(whole)]
        return {
            "result": {
                "answers": [
                    {"question": each["id"], "findings": findings, "confidence": "high"}
                    for each in call.prompt["questions"]
                ]
            }
        }

    return answer


def citing(call, text):
    return {
        "text": text,
        "cites": [key for key, said in model.passages(call.prompt).items() if text in said][:1],
    }


def asking(**fields):
    return {
        "question": "What are the limits of Wrenbox",
        "web": True,
        "sources": [],
        "subjects": ["Wrenbox"],
        "official_sites": SITES,
        **fields,
    }


@pytest.mark.sdk
async def test_a_run_scouts_browses_and_publishes_what_is_true_today(research, web):
    def plan(call):
        if "sources" not in call.prompt:
            return {"reads": [web.url(VENDOR, "/changelog")]}
        sites = [{"subject": "Wrenbox", "domains": SITES["Wrenbox"], "version": "3.1"}]
        return {"result": {"subjects": ["Wrenbox"], "priorities": ["Their files are large."], "sites": sites}}

    def judge(call):
        rulings = {each["id"]: each for each in model.judge(call.prompt)["rulings"]}
        shown = model.passages(call.prompt)
        for claim in (each for each in call.prompt["claims"] if each["text"] == SKIPS):
            [newer] = [key for key in claim["compare_with"] if shown[key] == MENDED]
            rulings[claim["id"]] |= {"verdict": "outdated", "problem": "Fixed since.", "passage": newer}
        return {"result": {"rulings": [*rulings.values()]}}

    first = [web.url(VENDOR, "/v1.0/limits"), web.url(MAKER, "/backups"), web.url(FORUM, "/wrenbox/thread")]
    run = await research(
        asking(pipeline="priced", official_sites={}),
        frame=plan,
        research=reading({"reads": first}, {"reads": [f"{web.url(VENDOR, '/limits')} find upl size"]}),
        write=lambda call: writing(citing(call, OLD_LIMIT), citing(call, SKIPS)),
        judge=judge,
    )

    sources = {each.uri: each for each in run.report.sources}
    old, new = (sources[web.url(VENDOR, path)] for path in ("/v1.0/limits", "/limits"))
    assert run.report.status == "verified"
    assert [claim.text for claim in run.report.claims if claim.kind == "fact"] == [NEW_LIMIT, MENDED]
    assert (old.version, old.superseded_by, new.superseded_by, new.copy_of) == ("1.0", new.id, None, None)
    assert {uri: each.owner for uri, each in sources.items() if each.owner != "Wrenbox"} == {first[2]: None}
    assert sorted(path for path in web.site.paths if path != "/robots.txt") == sorted(
        ["/changelog", "/v1.0/limits", "/limits", "/backups", "/wrenbox/thread"]
    )
    opening, second, last = run.script.of("research")
    assert opening.prompt["request"]["what_matters_to_this_reader"] == ["Their files are large."]
    assert opening.prompt["web_results"][0]["results"][0] | {"title": ""} == {
        "url": first[0],
        "title": "",
        "version": "1.0",
        "site_of": "Wrenbox",
    }
    assert opening.prompt["colleagues_read"][0]["uri"] == web.url(VENDOR, "/changelog")
    assert last.text.startswith(second.text) and last.schema == opening.schema
    for turn in (second, last):
        written = turn.usage["input_tokens"] + turn.usage["cache_creation_input_tokens"]
        assert turn.usage["cache_read_input_tokens"] > written


async def test_the_judge_is_shown_unread_pages_of_the_subjects_site_and_a_gap_is_challenged(research, web):
    gap = {
        "text": "No change to backups of inactive tenants was found.",
        "kind": "absence",
        "question": "p1.q1",
    }

    def judge(call):
        if MENDED not in call.text:
            return {"reads": [each["url"] for each in call.prompt["web_results"][-1]["results"]][:1]}
        return judging(lambda claim: claim["kind"] == "absence")(call)

    run = await research(
        asking(),
        research=reading({"reads": [web.url(MAKER, "/backups")]}),
        write=lambda call: writing(citing(call, SKIPS), gap),
        judge=judge,
    )

    assert (
        "site:wrenbox.localhost OR site:finch.localhost no change backups inactive tenants found"
        in web.searched
    )
    assert [issue.current_text for issue in run.of("verdict.reached")[0].verdict.issues] == [gap["text"]]


async def test_an_old_page_is_held_against_the_release_notes_wherever_a_report_cites_it(research, web):
    def author(call):
        [limit], [skips] = (citing(call, text)["cites"] for text in (NEW_LIMIT, SKIPS))
        answers = "".join(f"; answers {key}" for key in call.prompt["must_answer"])
        said = [f"{NEW_LIMIT} [{limit}{answers}]", "## Uploads", "## Backups", f"{SKIPS} [{skips}]"]
        return {"result": {"markdown": "\n\n".join(["# Wrenbox", *said])}}

    pages = [web.url(VENDOR, "/limits"), web.url(MAKER, "/backups"), web.url(VENDOR, "/changelog")]
    run = await research(asking(pipeline="general"), research=reading({"reads": pages}), author=author)

    prompt = run.script.of("judge")[0].prompt
    [claim] = [each for each in prompt["claims"] if each["text"] == SKIPS]
    assert MENDED in [model.passages(prompt)[key] for key in claim["compare_with"]]


async def test_a_report_says_when_all_its_evidence_is_the_vendors_own(research, web):
    own, other = web.url(VENDOR, "/limits"), web.url(FORUM, "/wrenbox/thread")
    runs = [await research(asking(), research=reading({"reads": reads})) for reads in ([own], [own, other])]

    assert ["No independent source" in " ".join(method_notes(run.report, Labels())) for run in runs] == [
        True,
        False,
    ]


async def test_a_redirected_page_has_its_final_address_and_one_that_ends_at_home_is_dead(research, web):
    moved, gone = web.url(VENDOR, "/quotas"), web.url(MAKER, "/pricing-2019")

    run = await research(asking(), research=reading({"reads": [moved, gone]}))

    assert [each.uri for each in run.report.sources] == [web.url(VENDOR, "/limits")]
    assert [(each.uri, "the page is gone" in each.cause) for each in run.report.unread] == [(gone, True)]


@pytest.mark.parametrize("host", [VENDOR, "cloud.wrenbox.localhost"])
async def test_an_address_that_an_agent_guessed_wrongly_is_recorded_but_not_shown_to_readers(
    research, web, host
):
    guess = web.url(host, "/no-such-guide")

    run = await research(asking(), research=reading({"reads": [web.url(VENDOR, "/limits"), guess]}))

    assert [each.uri for each in run.report.unread] == [guess]
    assert b"no-such-guide" not in files.render(run.report, "md")


async def test_a_search_result_that_cannot_be_read_is_shown_to_readers(research, web):
    web.site.pages["/changelog"] = article("Access denied")
    refused = web.url(VENDOR, "/changelog")

    run = await research(asking(), research=reading({"reads": [web.url(VENDOR, "/limits"), refused]}))

    assert b"/changelog" in files.render(run.report, "md").split(b"could not be read")[1]


@pytest.mark.parametrize(
    ("filters", "read"),
    [
        ({"sites": ["wrenbox.localhost"]}, {"Limits"}),
        ({"exclude_sites": ["https://forum.localhost/"]}, {"Limits", "Backups"}),
        ({"since": "2025-01-01"}, {"Limits", "Wrenbox: my experience"}),
    ],
)
async def test_the_filters_hold_whatever_the_model_opens(research, web, filters, read):
    urls = [web.url(VENDOR, "/limits"), web.url(MAKER, "/backups"), web.url(FORUM, "/wrenbox/thread")]

    run = await research(asking(**filters), research=reading({"reads": urls}))

    assert {each.title for each in run.report.sources} == read
    assert ("/wrenbox/thread" in web.site.paths) == ("since" in filters)
    assert (urls[2] in run.script.of("research")[0].text) == ("since" in filters)


async def test_names_and_figures_of_a_private_source_stay_out_of_queries_and_addresses(research, web):
    memo = {"name": "memo.md", "text": "Wrenbox will pay Ada Okafor a severance of $410,000 in 2027."}
    secret = [
        "okafor severance",
        "Wrenbox severance 410k",
        "Wrenbox 410 000",
        "four hundred and ten thousand",
    ]
    asked = {
        "web_searches": [*secret, "Wrenbox severance 2027"],
        "reads": [web.url(FORUM, "/?q=Ada%20Okafor")],
    }

    def judge(call):
        return {"web_searches": ["Ada Okafor"]} if "Not sent" not in call.text else None

    run = await research(asking(sources=[memo]), research=reading(asked), judge=judge)
    unasked, web.searched = web.searched, []
    await research(
        asking(sources=[memo], question="Who is Okafor"), research=reading({"web_searches": secret})
    )

    assert unasked[1:] == ["Wrenbox severance 2027"] and not web.site.requests
    assert run.script.of("research")[1].text.count("Not sent") == 5 and len(run.script.of("judge")) == 2
    assert set(secret) & set(web.searched) == {"okafor severance"}


def test_official_sites_can_be_typed_as_pairs_and_a_domain_has_no_path():
    request = ResearchRequest(question="Why?", web=True, official_sites=["Acme=www.Acme.com", "Acme=acme.io"])

    assert request.official_sites == {"Acme": ("acme.com", "acme.io")}
    for wrong in ({"sites": ["github.com/acme"]}, {"official_sites": ["acme.com"]}, {"since": "2024"}):
        with pytest.raises(ValueError, match=r"no path|SUBJECT=DOMAIN|YYYY"):
            ResearchRequest(question="Why?", web=True, **wrong)


async def test_the_author_is_shown_the_current_pages_that_searches_found_and_nobody_opened(research, web):
    run = await research(
        asking(pipeline="general"), research=reading({"reads": [web.url(MAKER, "/backups")]})
    )

    assert [*run.script.of("author")[0].prompt["unopened_results"]] == [
        web.url(VENDOR, "/changelog"),
        web.url(FORUM, "/wrenbox/thread"),
    ]


async def test_a_brief_also_scouts_for_the_site_of_its_subjects_maker(research, web):
    sites = [{"subject": "Wrenbox", "domains": SITES["Wrenbox"]}]

    run = await research(
        asking(pipeline="brief", official_sites={}),
        frame={"result": {"subjects": ["Wrenbox"], "sites": sites}},
        research=reading({"reads": [web.url(MAKER, "/backups")]}),
    )

    assert [source.owner for source in run.report.sources] == ["Wrenbox"]
