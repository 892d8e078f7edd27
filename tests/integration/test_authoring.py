"""One author writes the whole report, a critic reads it, and then it is checked."""

import io
import json
import re

import docx
import pytest

from copydesk.contracts.commands import Decide
from copydesk.report import files
from tests import fake_model as model
from tests.integration.conftest import judging

RATES = "# Tarn pricing\n\nTarn storage costs $0.25 per GB.\n\nTarn has a minimum bill of $40 a month."
REQUEST = {
    "pipeline": "general",
    "question": "We have 40,000,000 records. What would Tarn storage cost, with its minimum bill",
    "sources": [{"name": "tarn.md", "text": RATES}],
    "words": 300,
}
REPORT = """# The cost of Tarn

**Budget $40.00 a month.** [from {minimum}; W{answers}] Tarn storage costs $0.25 per GB [{rate}].

I assume records of 2,500 bytes [assumed].
That is 100 GB in all [= Data: 40,000,000 × 2,500 bytes ÷ 1,000,000,000 = 100 GB].

| Item | A month |
|---|---|
| Storage | {storage} [{rate}; = Storage: 100 GB × $0.25 = {storage}] |
| Bill | $40.00 [{minimum}; = Bill: max({storage}, $40) = $40.00] |

## 2. Next steps [advice]

1. Measure your records.
"""


def report_of(storage="$25.00", more=""):
    def write(call):
        shown = model.passages(call.prompt)
        rate, minimum = (next(key for key in shown if words in shown[key]) for words in ("$0.25", "$40"))
        answers = "".join(f"; answers {key}" for key in call.prompt["must_answer"])
        text = REPORT.format(rate=rate, minimum=minimum, answers=answers, storage=storage)
        return {"result": {"markdown": text + more}}

    return write


def researcher(call):
    return {"result": model.research(call.prompt, hits=2)}


async def test_a_short_report_is_written_whole_and_its_worksheet_is_shown_in_every_format(research):
    run = await research(REQUEST, research=researcher, author=report_of())

    assert run.report.status == "verified" and not run.report.gaps
    roles = [call.role for call in run.script.calls if call.role not in ("plan", "research")]
    assert sorted(roles) == ["author", "critic", "grammar", "judge", "omissions", "style"]
    [table] = [block for block in run.report.blocks if block.kind == "worksheet"]
    [rows] = [each["table"] for each in run.script.of("style")[0].prompt["draft"] if "table" in each]
    assert [*map(len, rows)] == [2, 2, 2]
    assert run.claim("Budget").basis[0] == table.claims[-1]
    page = files.render(run.report, "md", publish=True).decode()
    assert "**Budget $40.00 a month.** [1][calc. 3] Tarn storage costs $0.25 per GB. [1]" in page
    assert "| Storage | $25.00 [calc. 2] |" in page and "\nI assume records of 2,500 bytes. That is" in page
    assert "## 2. Next steps\n\n1. Measure your records.\n" in page and "Our advice" not in page
    storage = "100 GB × $0.25 = $25.00"
    lines = page.split("were calculated\n\n")[-1].splitlines()
    assert lines[0].startswith("1. Data: 40,000,000 ×")
    assert lines[1:3] == [
        f"2. Storage: {storage} [1]",
        "3. Bill: max($25.00, $40) = $40.00 [1]",
    ]
    word = docx.Document(io.BytesIO(files.render(run.report, "docx")))
    assert any(storage in paragraph.text for paragraph in word.paragraphs)
    assert [storage] in json.loads(files.render(run.report, "json", publish=True))["worksheet"].values()
    assert storage.encode() in files.render(run.report, "html")


async def test_the_published_worksheet_gives_away_no_figure_of_a_private_source(research):
    def without_the_rate(call):
        markdown = report_of()(call)["result"]["markdown"]
        return {
            "result": {
                "markdown": markdown.replace("costs $0.25 per GB", "has a price per GB").replace(
                    "; = Bill: max", "; = Secret floor: max"
                )
            }
        }

    run = await research(REQUEST, research=researcher, author=without_the_rate)

    working, published = (files.render(run.report, "md", publish=each).decode() for each in (False, True))
    assert "$0.25" in working and "$0.25" not in published and "max($25.00, $40)" in published
    assert "Secret floor" in working and "Secret" not in published


async def test_the_critic_sees_the_report_and_the_findings_and_gets_one_rewrite(research):
    run = await research(
        REQUEST,
        research=researcher,
        author=report_of(),
        critic={"obstacles": ["Cut the sizes."], "remarks": ["Say who to ask."]},
        rewrite={
            "result": {"markdown": "{{1}}\n{{2}}\n{{3}}\n{{4}}\n\n## Next steps [advice]\n\nAsk for a quote."}
        },
    )

    [critic], [rewrite] = run.script.of("critic"), run.script.of("rewrite")
    assert "sources" not in critic.prompt and "[P" not in critic.prompt["report"]
    assert "Tarn has a minimum bill of $40 a month." in critic.prompt["findings"]
    assert "[assumed]" in rewrite.system and "[assumed]" not in run.script.of("author")[0].system
    assert rewrite.prompt["critique"] == "- Say who to ask.\n- Cut the sizes."
    assert run.report.status == "verified" and run.report.claims[-1].text == "Ask for a quote."
    assert run.claim("per GB").citations and "Measure" not in run.report.model_dump_json()


async def test_a_wrong_line_and_those_that_use_it_are_mended_in_one_revision(research):
    def revise(call):
        [issue], lines = call.prompt["issues"], model.draft(call.prompt)
        edits = []
        for key, claim in [(issue["claim"], issue), next(iter(issue["rests_on_it"].items()))]:
            text, calculation = (said.replace("$35", "$25") for said in (lines[key], *claim["calculations"]))
            mended = {
                "text": text,
                "kind": "analysis",
                "cites": claim["cites"],
                "calculations": [calculation],
            }
            edits.append({"op": "replace", "target": key, "sentences": [mended]})
        return {"result": {"edits": edits}}

    run = await research(REQUEST, research=researcher, author=report_of("$35.00"), revise=revise)

    [wrong] = run.of("verdict.reached")[0].verdict.issues
    assert (wrong.rule, wrong.problem) == ("calculation", "“100 GB × $0.25” comes to 25.")
    assert run.report.status == "verified" and len(run.script.of("revise")) == 1


async def test_a_reviewers_change_to_an_assumption_puts_what_uses_it_in_doubt(research, client, settle):
    run = await research(REQUEST, research=researcher, author=report_of(), revise={"result": {"edits": []}})

    size, draft = run.claim("2,500 bytes").id, run.report.drafts["p1"]
    await client.send(
        run.id,
        Decide(by="ana", claim=size, draft=draft, action="edit", text="I assume records of 9,000 bytes."),
    )

    after = await settle(run.id, run.script)
    assert (after.report.status, after.claim("100 GB").status) == ("needs_review", "unsupported")
    assert after.claim("Budget").status == "unchecked"


async def test_a_report_that_overruns_its_words_is_sent_back_before_the_check(research):
    padding = "\nThese words add nothing at all to it." * 50

    run = await research(REQUEST, research=researcher, author=report_of(more=padding), rewrite=report_of())

    assert run.report.status == "verified" and "add nothing" not in run.report.model_dump_json()


async def test_a_long_report_that_one_answer_holds_is_written_whole_and_its_critic_gets_summaries(research):
    run = await research({**REQUEST, "words": 6_000})

    stages = [*dict.fromkeys(each.stage for each in run.of("task.scheduled"))]
    assert stages == ["ingest", "plan", "research", "summarize", "author", "critic", "check"]
    [author], [critic] = run.script.of("author"), run.script.of("critic")
    assert "draft" not in author.prompt and "Tarn has a minimum" in json.dumps(author.prompt["research"])
    summed_up = [each.partition(":")[0] for each in critic.prompt["findings"]]
    assert summed_up == ["Notes on First", "Notes on Second", "Notes on Third"]
    assert run.report.status == "verified"


async def test_a_longer_report_has_its_parts_drafted_and_the_author_puts_them_together(research):
    run = await research({**REQUEST, "words": 7_000})

    stages = [*dict.fromkeys(each.stage for each in run.of("task.scheduled"))]
    assert stages == [
        "ingest",
        "plan",
        "research",
        "summarize",
        "structure",
        "write",
        "author",
        "critic",
        "check",
    ]
    [author] = run.script.of("author")
    assert "Tarn has a minimum" in json.dumps(author.prompt["draft"])
    assert author.prompt["most_new_words"] == 6_000
    assert run.report.status == "verified" and {claim.part for claim in run.report.claims} == {"p1"}


async def test_a_subject_on_which_nothing_is_found_goes_to_a_person(research):
    def nothing_on_fell(call):
        form = model.research(call.prompt)
        for answer in form["answers"] if call.prompt["part"]["title"] == "Fell" else ():
            answer["findings"] = []
        return {"result": form}

    request = {
        "pipeline": "tech-comparison",
        "question": "Compare Tarn and Fell",
        "subjects": ["Tarn", "Fell"],
    }
    run = await research({**REQUEST, **request, "dimensions": ["storage"]}, research=nothing_on_fell)

    assert [(item.kind, "Fell" in item.problem) for item in run.report.review] == [("gap", True)]


@pytest.mark.parametrize("words", [2_000, 5_000])
async def test_the_author_reads_the_pages_behind_the_findings(research, words):
    aside = "Gardeners should know that tomatoes like a sunny wall."
    page = f"# Larkspur\n\nThe Team plan costs $49 per month.\n\n## Elsewhere\n\n{aside}"
    sources = [{"name": "larkspur.md", "text": page}]

    run = await research({"pipeline": "general", "sources": sources, "words": words})

    prompt = run.script.of("author")[0].prompt
    assert aside in model.passages(prompt).values() and aside not in str(prompt.get("research"))


async def test_the_critic_and_the_rewrite_are_told_the_room_and_what_the_draft_left_unused(research):
    def rate_only(call):
        rate = next(key for key, text in model.passages(call.prompt).items() if "$0.25" in text)
        answers = "".join(f"; answers {key}" for key in call.prompt["must_answer"])
        return {"result": {"markdown": f"# Tarn\n\nTarn storage costs $0.25 per GB [{rate}{answers}]."}}

    run = await research(
        REQUEST, research=researcher, author=rate_only, critic={"remarks": ["Too thin."] * 5}
    )

    [critic], [rewrite] = run.script.of("critic"), run.script.of("rewrite")
    unused = {finding["text"] for answer in rewrite.prompt["research"] for finding in answer["findings"]}
    assert unused == {"Tarn has a minimum bill of $40 a month."}
    assert rewrite.prompt["critique"].count("Too thin.") == 3
    assert run.script.of("author")[0].prompt["words_to_write"] < rewrite.prompt["words_to_write"]
    assert critic.prompt["room_for_sentences"] == rewrite.prompt["room_for_sentences"] == 14


async def test_the_author_is_told_which_pages_it_sees_only_in_part(research):
    filler = "\n\n".join(f"## Note {n}\n\n{'Gardeners like a sunny wall. ' * 30}{n}" for n in range(200))
    page = f"# Larkspur\n\nThe Team plan costs $49 per month.\n\n{filler}"

    run = await research({"pipeline": "general", "sources": [{"name": "larkspur.md", "text": page}]})

    assert "Note 199" in run.script.of("author")[0].prompt["outlines"]["s1"]


async def test_the_pages_that_an_author_is_given_leave_it_room_to_look_things_up(research):
    def page(number):
        notes = (f"{f'Wall {number} has tomato {n} on it. ' * 20}" for n in range(36))
        return {"name": f"{number}.md", "text": "\n\n".join([f"Team plan {number} has a cost.", *notes])}

    answers = iter([{"reads": [f"s{number} from passage 0" for number in range(9, 17)]}])
    request = {"pipeline": "general", "sources": [*map(page, range(16))]}

    run = await research(
        request,
        research=lambda call: {"result": model.research(call.prompt, hits=7)},
        author=lambda call: next(answers, None),
    )

    _, second = run.script.of("author")
    assert len(second.text) > 240_000 and "No lookups are left" not in second.text


async def test_the_published_report_lends_no_cell_anothers_reference_and_states_a_gap_once(research):
    def with_a_table(call):
        rate = next(key for key, text in model.passages(call.prompt).items() if "$0.25" in text)
        table = f"\n| | Tarn | Fell |\n|-|-|-|\n| **Rate** | $0.25 [{rate}] | Not compared |\n"
        return report_of(more=f"{table}\nNo discount was found. [gap p2.q1]")(call)

    def nothing_on_the_second_part(call):
        answers = researcher(call)["result"]["answers"]
        return {
            "result": {
                "answers": [
                    {**each, "findings": []} if each["question"][:2] == "p2" else each for each in answers
                ]
            }
        }

    run = await research(REQUEST, research=nothing_on_the_second_part, author=with_a_table)

    working, published = (files.render(run.report, "md", publish=each).decode() for each in (False, True))
    assert "| **Rate** | $0.25 [1] | Not compared |" in published
    assert "No discount was found." in published and "## Gaps" not in published + working
    assert run.report.gap_details[0].searches
    assert all("text" in claim for call in run.script.of("judge") for claim in call.prompt["claims"])


async def test_reasoning_is_marked_unless_the_facts_of_its_own_paragraph_show_its_source(research):
    def reasoning(call):
        rate = next(key for key, text in model.passages(call.prompt).items() if "$0.25" in text)
        answers = "".join(f"; answers {key}" for key in call.prompt["must_answer"])
        said = [f"Take Tarn [from {rate}{answers}].", "## Price", f"It is cheap [from {rate}]."]
        said.append(f"It costs $0.25 per GB [{rate}]. Few will mind that. So pay [from {rate}].")
        return {"result": {"markdown": "\n\n".join(["# Tarn", *said])}}

    page = files.render(
        (await research(REQUEST, research=researcher, author=reasoning)).report, "md"
    ).decode()

    assert "Take Tarn. [1]\n\n## Price\n\nIt is cheap. [1]\n\nIt costs" in page
    assert page.split("It costs")[1].splitlines()[0].count("[1]") == 1


def ending_with(text):
    """The usual report, and then a text in which `{rate}` is the id of the rate's passage."""

    def write(call):
        rate = next(key for key, said in model.passages(call.prompt).items() if "$0.25" in said)
        return report_of(more=text.format(rate=rate))(call)

    return write


async def test_an_opinion_is_checked_against_its_passages_and_shows_no_citation(research):
    item = "- It costs $0.25 per GB [{rate}]. That is fair."
    more = "\n## Why\n\nFew will mind the rate [given {rate}].\n\n" + item

    run = await research(REQUEST, research=researcher, author=ending_with(more))

    page = files.render(run.report, "md").decode()
    assert "\nFew will mind the rate.\n\n- It costs $0.25 per GB. [1] That is fair.\n" in page
    judged = {claim["text"]: claim for call in run.script.of("judge") for claim in call.prompt["claims"]}
    cited = judged["It costs $0.25 per GB."]["cites"]
    assert judged["Few will mind the rate."]["cites"] == judged["That is fair."]["cites"] == cited


@pytest.mark.parametrize(
    ("mark", "through"),
    [(" [given {rate}]", "cites"), ("", "cites"), (" [advice]", "cites"), ("", "rests_on")],
)
async def test_an_opinion_that_is_reworded_still_shows_no_citation(research, mark, through):
    def revise(call):
        if not (shown := [*model.passages(call.prompt)]):
            return {"searches": ["Tarn storage"]}
        [issue] = call.prompt["issues"]
        grounds = {"cites": shown[:1], "rests_on": ["p1.c3"]}[through]
        sentence = {"text": "Most will bear the rate.", "kind": "analysis", through: grounds}
        return {"result": {"edits": [{"op": "replace", "target": issue["claim"], "sentences": [sentence]}]}}

    run = await research(
        REQUEST,
        research=researcher,
        author=ending_with(f"\n## Why\n\nFew will mind the rate{mark}."),
        judge=judging(lambda claim: "Few will" in claim["text"]),
        revise=revise,
    )

    assert "\nMost will bear the rate.\n" in files.render(run.report, "md").decode()


async def test_a_verdict_has_a_citation_although_its_author_marked_it_as_an_opinion(research):
    def opinion(call):
        rate = next(key for key, text in model.passages(call.prompt).items() if "$0.25" in text)
        answers = "".join(f"; answers {key}" for key in call.prompt["must_answer"])
        return {"result": {"markdown": f"# Tarn\n\nTake Tarn [given {rate}{answers}]."}}

    run = await research(REQUEST, research=researcher, author=opinion)

    assert "Take Tarn. [1]\n" in files.render(run.report, "md").decode()


async def test_a_side_figure_is_recomputed_and_printed_only_if_a_named_line_needs_it(research):
    more = """
## Growth

A half has 20,000,000 records [= 40,000,000 ÷ 2 = 20,000,000].
Threefold, you would hold 300 GB [= 100 GB × 3 = 300 GB].
A year of that is $900 [{rate}; = Year: 300 GB × $0.25 × 12 months = $900].
"""
    wrong = more.replace("20,000,000", "30,000,000")

    run = await research(REQUEST, research=researcher, author=ending_with(more))
    failed = await research(
        REQUEST, research=researcher, author=ending_with(wrong), revise={"result": {"edits": []}}
    )

    printed = files.render(run.report, "md").decode().split("were calculated")[-1]
    assert "100 GB × 3 = 300 GB" in printed and "12 months = $900" in printed and "÷ 2 =" not in printed
    assert "40,000,000 ÷ 2 = 20,000,000" in files.render(run.report, "html").decode()
    assert (run.report.status, failed.claim("A half").status) == ("verified", "unsupported")


async def test_the_tables_lines_are_the_worksheet_if_the_author_names_none(research):
    def unnamed(call):
        markdown = report_of()(call)["result"]["markdown"]
        return {"result": {"markdown": re.sub(r"= [A-Z]\w+: ", "= ", markdown)}}

    run = await research(REQUEST, research=researcher, author=unnamed)

    printed = files.render(run.report, "md").decode().split("were calculated\n\n")[-1].splitlines()
    assert printed[0].startswith("1. 40,000,000 ×")
    assert printed[2] == "3. Bill: max($25.00, $40) = $40.00 [1]"


async def test_an_author_may_give_its_own_example_and_propose_a_target(research):
    more = """2. Try a search such as "oak table" [assumed].

| Test | Goal |
|-|-|
| Speed | 300 ms [assumed] |
| Load | 700 users [assumed] |

That is 1,400 requests [= 700 users × 2 = 1,400 requests].
"""

    run = await research(REQUEST, research=researcher, author=report_of(more=more))

    page = files.render(run.report, "md").decode()
    assert run.report.status == "verified" and run.claim("oak table").kind == "assumption"
    assert "| Speed | 300 ms |\n| Load | 700 users |" in page


async def test_a_gap_may_name_a_version_that_a_fact_has_established(research):
    def author(call):
        key = next(key for key, text in model.passages(call.prompt).items() if "4.2.1" in text)
        [question, *_] = (each["id"] for each in call.prompt["research"])
        answers = "".join(f"; answers {each}" for each in call.prompt["must_answer"])
        text = f"The newest release is 4.2.1 [{key}{answers}]. I found no date for 4.2.1 [gap {question}]."
        return {"result": {"markdown": f"# Tarn\n\n{text}"}}

    sources = [{"name": "tarn.md", "text": "What Tarn costs was last changed in its newest release, 4.2.1."}]
    run = await research({**REQUEST, "sources": sources}, author=author)

    assert run.report.status == "verified" and not run.script.of("revise")
    assert run.claim("no date").kind == "absence"


async def test_every_assumed_price_in_a_table_is_tagged(research):
    more = """
| Item | Cost |
|-|-|
| Advice | $900 [assumed] |
| Travel | $70 [assumed] |
| Twice the advice | $1,800 [= $900 × 2 = $1,800] |
"""

    run = await research(REQUEST, research=researcher, author=report_of(more=more))

    page = files.render(run.report, "md").decode()
    assert "| Advice | $900 (assumed) |\n| Travel | $70 (assumed) |" in page


async def test_a_fact_in_a_rows_or_a_columns_header_has_its_citation(research):
    table = "\n| Trap | At $0.25 [{rate}] |\n|-|-|\n| Storage costs $0.25 per GB [{rate}] | Store less |"

    run = await research(REQUEST, research=researcher, author=ending_with(table))

    page = files.render(run.report, "md").decode()
    assert "| Trap | At $0.25 [1] |" in page and "| Storage costs $0.25 per GB [1] | Store less |" in page


async def test_an_assumption_beneath_an_estimate_is_held_against_the_sources(research):
    rule = "Tarn records are always padded to 9,000 bytes."
    request = {**REQUEST, "sources": [{"name": "tarn.md", "text": f"{RATES}\n\n## Sizes\n\n{rule}"}]}

    run = await research(request, research=researcher, author=report_of())

    prompt = run.script.of("judge")[0].prompt
    [assumed] = [claim for claim in prompt["claims"] if claim["kind"] == "assumption"]
    assert rule in [model.passages(prompt)[key] for key in assumed["compare_with"]]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Stop if step 7 fails.", "supported"),
        ("Stop if step 70 fails.", "unsupported"),
        ("Stop if it costs $7.", "unsupported"),
        ("Stop at 7 GB.", "unsupported"),
        ("Tarn has 7 plans [{rate}].", "unsupported"),
    ],
)
async def test_a_small_plain_number_in_the_authors_own_reasoning_is_left_to_the_judge(research, text, status):
    run = await research(
        REQUEST, research=researcher, author=ending_with(f"2. {text}"), revise={"result": {"edits": []}}
    )

    assert run.report.claims[-1].status == status
    doubted = [claim.get("not_in_cited") for claim in run.script.of("judge")[0].prompt["claims"]]
    assert (["7 fails"] in doubted) == (status == "supported")


async def test_what_uses_a_figure_follows_it_when_its_sentence_is_split(research):
    def revise(call):
        [issue] = call.prompt["issues"]
        size = {"text": "That is 100 GB in all.", "kind": "analysis", "calculations": issue["calculations"]}
        sentences = [{"text": "Now to the total.", "kind": "prose"}, size]
        return {"result": {"edits": [{"op": "replace", "target": issue["claim"], "sentences": sentences}]}}

    def once(call):
        is_first = "Now to the total" not in call.text
        return judging(lambda claim: is_first and "100 GB in all" in claim["text"])(call)

    run = await research(REQUEST, research=researcher, author=report_of(), judge=once, revise=revise)

    assert run.report.status == "verified" and len(run.script.of("revise")) == 1
    assert run.claim("100 GB in all").id in run.claim("$25.00").basis


async def test_a_list_item_that_is_revised_into_two_sentences_stays_one_item(research):
    def revise(call):
        [issue] = call.prompt["issues"]
        sentences = [{"text": text, "kind": "judgement"} for text in ("Take a sample.", "Weigh it well.")]
        return {"result": {"edits": [{"op": "replace", "target": issue["claim"], "sentences": sentences}]}}

    run = await research(
        REQUEST,
        research=researcher,
        author=report_of(more="2. Ask for a quote."),
        judge=judging(lambda claim: "Measure" in claim["text"]),
        revise=revise,
    )

    assert (
        "\n1. Take a sample. Weigh it well.\n2. Ask for a quote.\n" in files.render(run.report, "md").decode()
    )


async def test_a_column_from_one_source_is_marked_once_on_its_header(research):
    def with_a_table(call):
        rate = next(key for key, text in model.passages(call.prompt).items() if "$0.25" in text)
        rows = [f"| {name} | $0.25 [{rate}] |" for name in ("Hot", "Warm", "Cold")]
        return report_of(more="\n".join(["", "## Rates", "", "| Tier | Rate |", "|-|-|", *rows]))(call)

    page = files.render((await research(REQUEST, research=researcher, author=with_a_table)).report, "md")

    assert "| Tier | Rate [1] |\n| --- | --- |\n| Hot | $0.25 |\n| Warm | $0.25 |" in page.decode()


async def test_a_steps_number_is_no_figure_and_advice_may_name_what_a_fact_has_established(research):
    source = RATES + "\n\nRelease 3.8 of Tarn added the `cold_tier` setting."

    def write(call):
        release = next(key for key, text in model.passages(call.prompt).items() if "cold_tier" in text)
        more = (
            f"\n## Releases\n\nRelease 3.8 added `cold_tier` [{release}].\n\n## 7. Try it first [advice]\n\n"
        )
        more += "**17. Build a test.** Start a 3.8 cluster with `cold_tier` on."
        return report_of(more=more)(call)

    request = {**REQUEST, "sources": [{"name": "tarn.md", "text": source}]}
    run = await research(request, research=researcher, author=write, rewrite=write)

    assert run.report.status == "verified" and not run.script.of("revise")
    assert run.claim("Build a test").text == "17. Build a test."
    assert run.claim("Start a 3.8").basis == (run.claim("Release 3.8 added").id,)
