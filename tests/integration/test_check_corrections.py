"""A document that disagrees with itself, and the corrections that a check offers."""

import io

import docx

from copydesk.checking.comments import with_comments
from copydesk.contracts.request import SourceRef
from copydesk.usecases import check
from tests import fake_model as model

SOURCE = SourceRef(name="terms.md", text="Refunds take 10 days by post. The Team plan costs $49 per month.")


async def checked(client, name, text, engine="claude"):
    order = check.CheckOrder(document=SourceRef(name=name, text=text), sources=(SOURCE,))
    run_id = await client.start(await check.request_for_order(client, order, engine))
    await client.wait(run_id)
    state = await client.state(run_id)
    return await check.result_of(client, state, await client.report_of(state))


def pair_of(first, second):
    def answer(call):
        shown = call.prompt.get("other_sentences", {}) | call.prompt["sentences"]
        ids = [next((key for key, text in shown.items() if each in text), None) for each in (first, second)]
        return {"pairs": [{"first": ids[0], "second": ids[1], "problem": "They differ."}] * all(ids)}

    return answer


async def test_only_a_correction_that_passes_is_offered_and_word_tracks_it(client, api):
    wordings = {"Refunds": "Refunds take 10 days by post.", "The": "The Team plan costs $69 per month."}

    def corrections(call):
        assert "search again" not in call.system and "task" not in call.prompt
        cites = [*model.passages(call.prompt)]
        found = [(each["id"], wordings[each["text"].split()[0]]) for each in call.prompt["sentences"]]
        return {"corrections": [{"id": key, "text": text, "cites": cites} for key, text in found]}

    def is_wrong(claim):
        return any(each in claim["text"] for each in ("12", "$59", "$69"))

    api.script("Check fix.md", corrections=corrections, judge=lambda call: model.judge(call.prompt, is_wrong))
    text = "Refunds take 12 days [1] by post. The Team plan costs $59 per month.\n\n[1] terms.md"

    result = await checked(client, "fix.md", text)

    assert [claim.correction for claim in result.claims] == [wordings["Refunds"], ""]
    body = docx.Document(io.BytesIO(with_comments(result.document, result.claims, None))).element
    assert (body.xpath("//w:del//w:delText/text()"), body.xpath("//w:ins//w:t/text()")) == (["12"], ["10"])
    assert "".join(body.xpath("//w:t/text()")).startswith("Refunds take 10 days [1] by post. The Team")


async def test_a_total_that_does_not_add_up_is_contradicted_with_no_judge(client):
    table = "| Plan | Seats |\n|-|-|\n| Team | 10 |\n| Pro | 20 |\n| Total | 35 |"

    total = (await checked(client, "sum.md", table, "extractive")).claims[-1]

    assert (total.finding, "add up to 30, not 35" in total.problem) == ("contradicted", True)


async def test_two_sentences_that_cannot_both_be_true_are_found_across_parts(client, api):
    api.script("Check both.md", consistency=pair_of("always by post", "never by post"))
    text = "\n\n".join(
        [
            "Refunds come always by post.",
            *["Refunds take 10 days by post."] * 40,
            "Refunds come never by post.",
        ]
    )

    claims = (await checked(client, "both.md", text)).claims

    [flagged] = [claim for claim in claims if claim.finding == "contradicted"]
    assert flagged.position == 41 and "also says “Refunds come always by post.”" in flagged.problem


async def test_a_report_is_read_whole_only_if_it_is_judged_in_several_batches(research):
    seen = []

    def consistency(call):
        seen.append([*call.prompt["sentences"].values()])
        return {"pairs": []}

    def write(call):
        draft = model.write(call.prompt)
        return {**draft, "paragraphs": [{"sentences": draft["paragraphs"][0]["sentences"][:1] * 9}] * 10}

    await research(consistency=consistency)
    assert not seen
    await research({"words": 2000}, consistency=consistency, write=write)
    assert len(seen[0]) > 85 and seen[0][-1].startswith("Findings: ")
