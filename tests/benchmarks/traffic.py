"""What runs send to the model and what that would cost, against the fake API.

Usage: python -m tests.benchmarks.traffic FOLDER

FOLDER holds documentation of NATS, Kafka and RabbitMQ.
"""

import itertools
import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests import fake_model as model
from tests.fake_api import PRICES, FakeApi, tokens
from tests.workspace import Workspace

WORDS = 6_000
THINKING_TOKENS = 1_500
TOKENS_TO_FAIL_ONE = 100
REVISED = "In short: "


def findings(prompt, count):
    """For each question, the first full sentence of each of its passages, then the second, and so on."""
    shown = model.passages(prompt)
    answers = []
    for question in prompt["questions"]:
        found = [
            each
            for lookup in prompt["lookups"]
            if question["text"] in lookup["asked"]
            for each in lookup["found"]
        ]
        cited = [
            [
                (text, each)
                for text in model.sentences(shown[each])
                if 12 <= len(text.split()) <= 45 and text[-1] == "."
            ]
            for each in dict.fromkeys(found)
            if each in shown
        ]
        spread = [each for row in itertools.zip_longest(*cited) for each in row if each][:count]
        listed = [{"text": text, "cites": [each]} for text, each in spread]
        answers.append({"question": question["id"], "findings": listed, "confidence": "high"})
    return {"result": {"answers": answers}}


def researcher(call):
    prompt = call.prompt
    if len(prompt["lookups"]) == len(prompt["questions"]):
        return {"searches": [f"{each['text']} defaults and trade-offs" for each in prompt["questions"]]}
    return findings(prompt, prompt["part"]["words"] // len(prompt["questions"]) // 14)


def judge(every):
    """Fails one claim in so many, the first time that it sees it."""

    seen = set()

    def rule(call):
        claims = model.drafted(call.prompt)
        new = [each for each in claims if each["text"] not in seen]
        seen.update(each["text"] for each in claims)
        facts = [each["id"] for each in new if each["kind"] == "fact" and REVISED not in each["text"]]
        failed = facts[every // 2 :: every]
        return model.result(call, model.judge(call.prompt, lambda claim: claim["id"] in failed))

    return rule


def revise(call):
    """A claim that is left as it is stays failed, so each gets other words."""
    form = model.revise(call.prompt)
    for sentence in (each for edit in form["edits"] for each in edit["sentences"]):
        sentence["text"] = REVISED + sentence["text"]
    return model.result(call, form)


def planting_share(calls):
    """Of the judge's bill: the false claims' entries, read as input, and their rulings, written as output."""
    usd = 0
    for call in calls:
        real = {claim["id"] for claim in model.drafted(call.prompt)}
        read = [claim for claim in call.prompt["claims"] if claim["id"] not in real]
        price_in, price_out = PRICES[call.model]
        usd += (tokens(len(json.dumps(read))) * price_in + len(read) * TOKENS_TO_FAIL_ONE * price_out) / 1e6
    return usd / float(sum(call.usd for call in calls))


def author(call):
    """Opens with a summary of two dozen findings, and goes on with as many as it has words for."""
    title, *written = model.author(call.prompt)["markdown"].split("\n\n")
    drafted = re.findall(r"([^\n]+?) \[(P\d+)[^]]*\]", "\n".join(written))
    summary = " ".join(f"{text.lstrip('- ')} [{passage}]" for text, passage in drafted[::10][:24])
    blocks, left = [title, "## Summary", summary], WORDS - len(summary.split())
    for block in written:
        if (words := len(re.sub(r"; answers [^]]*", "", block).split())) < left:
            blocks.append(block)
            left -= words
    return model.result(call, {"markdown": "\n\n".join(blocks)})


def size(calls):
    return sum(len(call.raw) + len(json.dumps(call.answer)) for call in calls)


def comparison(workspace, api, folder):
    question = "Which broker suits a small team that needs durable work queues?"
    script = api.script(
        question,
        thinking=THINKING_TOKENS,
        research=researcher,
        judge=judge(12),
        author=author,
        critic={"remarks": ["Say sooner which one to choose."]},
        revise=revise,
    )
    subjects = [each for name in ("NATS", "Kafka", "RabbitMQ") for each in ("--subject", name)]
    workspace.run(
        "run",
        question,
        "--pipeline",
        "tech-comparison",
        *subjects,
        "--words",
        WORDS,
        "--source",
        folder,
        "--id",
        "long",
        "--out",
        "long",
    )
    report = json.loads((workspace.folder / "long" / "report.json").read_text("utf-8"))
    cost = workspace.json("cost", "long")
    pauses = workspace.run("events", "long").stdout.count("paused")
    words = sum(len(claim["text"].split()) for claim in report["claims"])
    print(f"Comparison: {report['status']}, {words:,} words, {len(report['claims'])} claims, {pauses} pauses")
    requests = Counter()
    for line in cost["lines"]:
        requests[line["stage"]] += line["requests"]
    for stage, usd in cost["by_stage"].items():
        print(f"  {stage}: {requests[stage]} requests, ${float(usd):.2f}")
    test = report["judge_test"]
    print(f"  {test['planted']} false claims: {planting_share(script.of('judge')):.1%} of the fact check")
    estimate = workspace.json("status", "long")["estimate_usd"]
    print(f"  total: {len(script.calls)} requests, ${script.bill:.2f} (estimated ${estimate})")


def revision(workspace, api, folder):
    question = "How do they work?"
    topics = ["acknowledgements", "disk storage", "replication", "expiry", "leader election", "ordering"]

    def research(call):
        if len(call.prompt["lookups"]) <= len(topics):
            left = topics[len(call.prompt["lookups"]) - 1 :]
            return {"searches": [f"{question} {each}" for each in left[:3]]}
        return findings(call.prompt, 30)

    def write(call):
        form = model.write(call.prompt)
        sentences = [
            {"text": text, "cites": [key]}
            for key, passage in model.passages(call.prompt).items()
            for text in model.sentences(passage)
            if text[-1] == "."
        ]
        sentences = [*{each["text"]: each for each in sentences}.values()]
        assert len(sentences) >= 40
        return {**form, "paragraphs": [{"sentences": sentences[at : at + 5]} for at in range(0, 40, 5)]}

    script = api.script(question, research=research, write=write, judge=judge(20), revise=revise)
    ran = workspace.run("run", question, "--pipeline", "brief", "--source", folder)
    assert script.of("revise"), ran.stderr
    whole, fix = (
        [*script.of("write"), *script.of("judge")[:1]],
        [*script.of("revise"), *script.of("judge")[1:]],
    )
    issues = len(script.of("revise")[0].prompt["issues"])
    print(
        f"Fixing {issues} of 40 claims: {size(fix):,} of {size(whole):,} bytes, {size(fix) / size(whole):.2f}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, FakeApi() as fake, Workspace(scratch, **fake.env) as own:
        own.up()
        for measure in (revision, comparison):
            measure(own, fake, Path(sys.argv[1]).resolve())
