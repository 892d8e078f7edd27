"""How often a search returns the evidence for a question.

Usage: python -m tests.benchmarks.search QUESTIONS.jsonl FOLDER [--cache DIR]

A line with `evidence` is searched in its own `document` of FOLDER, by its `queries` and by its bare
question. One with a `subject` is searched in all of FOLDER, for its `answer`. Every third document was set
aside while the search was tuned. COPYDESK_SEMANTIC_MODEL=off measures without the extra.
"""

import argparse
import asyncio
import json
import re
import tempfile
from collections import Counter
from pathlib import Path

from copydesk.contracts.sources import Place
from copydesk.readers.folders import files_in
from tests.workspace import Workspace

CHARS = 12_000


def words(text):
    return set(re.findall(r"[a-z]{3,}|\d[\d,.]*\d|\d", text.lower()))


def has_evidence(question, extracts):
    """Whether what is returned of each excerpt's page holds half of its words and numbers."""
    for excerpt in question["evidence"]:
        shown = words(
            " ".join(each.text for each in extracts if excerpt["page"] in Place.of(each.locator).pages)
        )
        if 2 * len(words(excerpt["text"]) & shown) < len(words(excerpt["text"])):
            return False
    return True


async def outcomes(client, questions, folder):
    async def uploaded(paths):
        return [await client.upload(each.relative_to(folder).as_posix(), each.read_bytes()) for each in paths]

    async def search(queries, sources, subject=""):
        extracts = (await client.search(*queries, sources=sources, subject=subject, chars=CHARS)).extracts
        assert sum(len(each.text) for each in extracts) <= CHARS
        return extracts

    aside = sorted({each["document"] for each in questions if "document" in each})[2::3]
    everything = await uploaded(files_in(folder)) if any("subject" in each for each in questions) else []
    for each in questions:
        if "subject" in each:
            extracts = await search([each["question"]], everything, each["subject"])
            yield "with --subject", any(each["answer"] in " ".join(one.text.split()) for one in extracts)
            continue
        sources = await uploaded([folder / each["document"]])
        for form, queries in [("queries", each["queries"]), ("bare question", [])]:
            found = has_evidence(each, await search(queries or [each["question"]], sources))
            yield form, found
            yield f"{form}, {'set aside' if each['document'] in aside else 'tuned on'}", found


async def main(arguments):
    questions = [json.loads(line) for line in arguments.questions.read_text("utf-8").splitlines()]
    asked, found = Counter(), Counter()
    cache = {"COPYDESK_CACHE_DIR": str(arguments.cache.resolve())} if arguments.cache else {}
    with tempfile.TemporaryDirectory() as scratch, Workspace(scratch, **cache) as workspace:
        workspace.up("--editors", 0, "--checkers", 0)
        async with workspace.connect() as client:
            async for name, is_hit in outcomes(client, questions, arguments.folder):
                asked[name] += 1
                found[name] += is_hit
    for name in sorted(asked):
        print(f"{name}: {found[name]} of {asked[name]} ({found[name] / asked[name]:.0%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("questions", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cache", type=Path, help="Keeps the readings for the next time.")
    asyncio.run(main(parser.parse_args()))
