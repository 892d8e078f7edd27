"""The fake API's default answers: a dull, honest model that copies sentences out of what it is shown."""

import re

_ROLES = {
    "rulings": "judge",
    "pairs": "consistency",
    "misleading": "omissions",
    "corrections": "corrections",
    "issues": "panel",
    "answers": "research",
    "edits": "revise",
    "changes": "polish",
    "markdown": "write",
    "remarks": "critic",
    "abstract": "structure",
    "subjects": "frame",
    "parts": "plan",
    "text": "notes",
    "queries": "queries",
}


def role_of(call):
    """By the form that the call asks for. A panel judge's role is its domain."""
    schema = call.schema
    if "result" in schema["properties"]:
        schema = schema["properties"]["result"]["anyOf"][0]
    role = next(role for name, role in _ROLES.items() if name in schema["properties"])
    if role == "write" and "part" not in call.prompt:
        return (
            "stitch"
            if "established" in call.prompt
            else "rewrite"
            if "## The rewrite" in call.system
            else "author"
        )
    return call.prompt["domain"] if role == "panel" else role


def answer(call):
    if call.role == "search":
        return []
    if (
        call.role == "research"
        and call.prompt.get("turns_left_for_lookups")
        and (asked := browse(call.prompt))
    ):
        return asked
    return result(call, globals().get(call.role, panel)(call.prompt))


def browse(prompt):
    """Opens the first web results, and then searches them for each question."""
    urls = [result["url"] for each in prompt.get("web_results", []) for result in each.get("results", [])[:5]]
    asked = [each["asked"] for each in prompt.get("lookups", [])]
    if urls and not any(each.startswith("read ") for each in asked):
        return {
            "reads": list(dict.fromkeys(urls)),
            "searches": [each["text"] for each in prompt["questions"]],
        }
    return None


def result(call, form):
    """An agent that may look things up gives its form as `result`."""
    return {"result": form} if "result" in call.schema["properties"] else form


def passages(prompt):
    return {each["id"]: each["text"] for source in prompt.get("sources", []) for each in source["passages"]}


def sentences(text):
    return [each for each in re.split(r"(?<=[.!?])\s+(?=[A-Z])|\n", text) if each]


def _points(text):
    """Its sentences, less any title above them."""
    return [each for each in sentences(text) if each[-1] in ".!?"] or sentences(text)


def _words(text):
    return {word[:5] for word in re.findall(r"[^\W\d]{4,}", text.lower())} - {
        "what",
        "does",
        "which",
        "about",
    }


def plan(prompt):
    question = prompt["request"]["question"]
    titles = ["First", "Second", "Third", "Fourth", "Fifth"][: prompt["number_of_parts"]["least"]]
    return {
        "parts": [{"title": each, "goal": question, "questions": [{"text": question}]} for each in titles]
    }


def frame(prompt):
    return {"subjects": prompt["request"].get("subjects", [])}


def queries(prompt):
    return {"queries": [{"question": each["id"], "queries": [each["text"]]} for each in prompt["questions"]]}


def research(prompt, hits=1):
    """Every sentence of each question's best passages."""
    shown, lookups = (
        passages(prompt),
        {each["asked"]: each["found"] for each in prompt.get("lookups", [])},
    )
    answers = []
    for question in prompt["questions"]:
        best = [each for each in lookups.get(question["text"], []) if each in shown][:hits]
        findings = [{"text": text, "cites": [each]} for each in best for text in _points(shown[each])]
        answers.append({"question": question["id"], "findings": findings, "confidence": "high"})
    return {"answers": answers}


def notes(prompt):
    findings = [text for each in prompt["research"] for text in each["findings"]]
    return {"text": f"Notes on {prompt['part']['title']}: {' '.join(findings[:3])}"}


def structure(prompt):
    outline = [
        {"part": each["id"], "heading": each["title"], "covers": each["goal"]} for each in prompt["parts"]
    ]
    return {"abstract": "The sources answer the question.", "outline": outline}


def write(prompt):
    heading = next(each["heading"] for each in prompt["outline"] if each["part"] == prompt["part"]["id"])
    paragraphs = [
        {
            "sentences": each["findings"]
            or [{"text": "Nothing was found.", "kind": "absence", "question": each["id"]}]
        }
        for each in prompt["research"]
    ]
    return {"heading": heading, "paragraphs": paragraphs}


def author(prompt):
    """A long report is its parts' drafts under a title. A short one has a section for each question."""
    if "draft" in prompt:
        kept = [f"{{{{{number}}}}}" for number in prompt["draft"]]
        return {"markdown": "\n\n".join(["# The report", *kept, *_open_questions(prompt)])}
    blocks, said = ["# The report"], set()
    for each in prompt["research"]:
        findings = [
            found
            for found in each["findings"]
            if found["text"] not in said or each["id"] in prompt.get("must_answer", ())
        ]
        said.update(found["text"] for found in findings)
        marked = (
            f"{found['text']} [{', '.join(found['cites'])}; answers {each['id']}]" for found in findings
        )
        blocks += ["## Findings", "\n".join(f"- {item}" for item in marked)] if findings else []
    return {"markdown": "\n\n".join([*blocks, *_open_questions(prompt)])}


def _open_questions(prompt):
    unanswered = (each["id"] for each in prompt.get("research", ()) if not each["findings"])
    return [f"Nothing was found. [gap {key}]" for key in unanswered if key in prompt.get("must_answer", ())]


def critic(prompt):
    return {"remarks": []}


def rewrite(prompt):
    return {"markdown": "\n\n".join(f"{{{{{number}}}}}" for number in prompt["draft"])}


def established(prompt):
    return [
        {**each, "section": name} for name, claims in prompt.get("established", {}).items() for each in claims
    ]


def restated(claim):
    return {"text": claim["text"], "rests_on": [claim["id"]]}


def stitch(prompt):
    facts = [each for each in established(prompt) if each["kind"] == "fact"]
    sound = [each for each in facts if "disputed" not in each]
    closing = {
        "text": "The choice depends on the workload.",
        "kind": "analysis",
        "rests_on": [sound[-1]["id"]],
    }
    form = {
        "title": "The report",
        "summary": {"heading": "Summary", "paragraphs": [{"sentences": [restated(sound[0])]}]},
        "conclusion": {"heading": "Conclusion", "paragraphs": [{"sentences": [closing]}]},
    }
    if "questions" in prompt:
        form["table"] = {
            "heading": "Side by side",
            "subjects": prompt["request"]["subjects"],
            "rows": list(_rows(prompt, facts)),
        }
    return form


def _rows(prompt, facts):
    asked = {text: question for question, text in prompt["questions"].items()}
    for row, dimension in enumerate(prompt["request"]["dimensions"]):
        cells = []
        for subject in prompt["request"]["subjects"]:
            own = [each for each in facts if each["section"].startswith(subject)]
            missing = {
                "text": "Not found",
                "kind": "absence",
                "question": asked.get(f"{subject}: {dimension}", ""),
            }
            cells.append(restated(own[row % len(own)]) if own else missing)
        yield {"dimension": dimension, "cells": cells}


def draft(prompt):
    """A revising editor's claims, by id."""
    return {
        key: text for block in prompt["draft"] for claims in block.values() for key, text in claims.items()
    }


def revise(prompt):
    """Each flagged claim becomes the nearest sentence of its evidence."""
    shown, claims = passages(prompt), draft(prompt)
    known = {each["id"]: each for each in established(prompt)}
    edits = {}
    for issue in prompt["issues"]:
        if "claim" not in issue:
            continue
        target = issue["claim"]
        cited = [each for each in [issue.get("see"), *issue.get("cites", [])] if each in shown][:1]
        options = [{"text": text, "cites": [each]} for each in cited for text in sentences(shown[each])]
        options += [restated(known[each]) for each in issue.get("rests_on", []) if each in known]
        best = max(options, key=lambda each: len(_words(each["text"]) & _words(claims[target])), default=None)
        edits[target] = {
            "op": "replace" if best else "delete",
            "target": target,
            "sentences": [best] if best else [],
        }
    return {"edits": list(edits.values())}


def polish(prompt):
    return {"changes": []}


_DIRECTIONS = (
    "increased|decreased|rose|fell|grew|shrank|higher|lower|faster|slower|larger|smaller|longer|shorter|"
    "enabled|disabled|may|might|will|up to|at least|at most"
)


def _gist(text):
    """What is left of a sentence without its negations, its directions and the order of its figures."""
    bare = re.sub(rf"\b(do|does|not|nicht|{_DIRECTIONS})\b|\bk(?=ein)", "", text.replace(" have ", " has "))
    return sorted(word.rstrip("s") for word in re.findall(r"\d+(?:[.,]\d+)*|[^\W\d]+", bare))


def _misreads(row, text):
    """Whether the text names a row and a column as they are printed, with another column's figure."""
    label, *fields = row.split(" | ")
    cells = {name: re.sub(r"\D", "", value) for name, _, value in (each.rpartition(": ") for each in fields)}
    subject, _, rest = text.partition(" was ")
    figure = re.sub(r"\D", "", rest.partition(" ")[0])
    named = [value for name, value in cells.items() if name and rest.endswith(f" {name}.")]
    is_row = label.replace(" > ", ", ").startswith(subject)
    return is_row and bool(named) and figure not in named and figure in cells.values()


def twisted(prompt, claim):
    """Whether the claim is a passage's sentence with its meaning turned round, or misreads a row."""
    shown = passages(prompt).values()
    if any(claim["text"] in each for each in shown):
        return False
    if any(_misreads(each, claim["text"]) for each in shown):
        return True
    gist = _gist(claim["text"])
    words = [each for each in re.findall(r"[^\W\d]{5,}", claim["text"]) if each in gist][:2]
    pieces = [sentences(each) for each in shown if all(word in each for word in words)]
    return any(
        _gist(" ".join(piece[at : at + n])) == gist
        for piece in pieces
        for at in range(len(piece))
        for n in (1, 2)
    )


def drafted(prompt):
    """The claims before a judge that it has no such quarrel with."""
    return [claim for claim in prompt["claims"] if not twisted(prompt, claim)]


def before(prompt, claim):
    """The sentences that a judge is told come before a claim."""
    known = {**prompt.get("other_claims", {}), **{each["id"]: each for each in prompt["claims"]}}
    return [known[key] if isinstance(known[key], str) else known[key]["text"] for key in ids_before(claim)]


def ids_before(claim):
    ends = ([*map(int, re.findall(r"\d+", each))] for each in claim.get("after", []))
    return [f"claim-{number}" for each in ends for number in range(each[0], each[-1] + 1)]


def judge(prompt, fails=lambda claim: False):
    failed = {"verdict": "major", "problem": "The passage does not say this.", "fix": "Say what it says."}
    return {
        "rulings": [
            {"id": c["id"], **(failed if twisted(prompt, c) or fails(c) else {"verdict": "pass"})}
            for c in prompt["claims"]
        ]
    }


def consistency(prompt):
    return {"pairs": []}


def omissions(prompt):
    return {"misleading": []}


def corrections(prompt):
    return {"corrections": []}


def panel(prompt):
    return {"issues": [], "status": "pass"}


def open_to_panel(prompt):
    """The claims that a panel judge or the polisher may speak on, by id."""
    blocks = prompt.get("draft") or prompt["report"]
    entries = [each for block in blocks for claims in block.values() for each in claims]
    return {key: text for each in entries if isinstance(each, dict) for key, text in each.items()}
