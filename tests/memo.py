"""A comparison in an analyst's own prose, with the invented sources beneath it. Model-written."""
# ruff: noqa: E501

from itertools import pairwise

from tests import fake_model as model

QUESTION = "We take card payments and cannot lose one. Should we choose Norvane or Tessary"
SOURCES = {
    "norvane/guide.md": """# Norvane guide

Norvane is a message broker that keeps each queue as a log on three nodes.

## Durability

A publish is acknowledged when two of the three nodes hold it in memory. Norvane flushes to disk every 90
seconds by default. With `flush.mode = always`, it flushes before each acknowledgement. `min.copies` sets how
many nodes must hold a message, and is 2 by default.

## Throughput

Norvane's throughput in its own benchmark was 41,800 messages per second with the default flush, and 6,250
messages per second with a flush on every write.
""",
    "tessary/manual.md": """# Tessary manual

Tessary is a hosted queue for transactional workloads.

## Durability

Tessary confirms a message only after a majority of replicas have written it to disk. This cannot be turned
off. A message that fails 12 deliveries is dropped unless `dead_letter` names a queue.

## Throughput

In Tessary's own test, one queue had a throughput of 12,500 messages per second.

| Release year | Messages per second |
|---|---|
| 2023 | 7,400 |
| 2024 | 9,900 |
| 2025 | 12,500 |
""",
}
REQUEST = {
    "question": QUESTION,
    "pipeline": "tech-comparison-in-parts",
    "subjects": ["Norvane", "Tessary"],
    "dimensions": ["Durability", "Throughput"],
    "sources": [{"name": name, "text": text} for name, text in SOURCES.items()],
}


class Writer:
    """Names a passage, or an established claim, by a few of its words."""

    def __init__(self, call):
        self._passages, self._claims = model.passages(call.prompt), model.established(call.prompt)

    def fact(self, text, *words, label=""):
        cites = [next(key for key, said in self._passages.items() if each in said) for each in words]
        return {"text": text, "cites": cites, "label": label}

    def on(self, kind, text, *words, **more):
        ids = [next((c["id"] for c in self._claims if each in c["text"]), each) for each in words]
        return {"text": text, "kind": kind, "rests_on": ids, **more}


def paragraph(*sentences, **more):
    return {"sentences": [*sentences], **more}


def line(name, *values):
    return {"name": name, "values": [*values]}


def research(call):
    """Every passage of the subject that shares a question's topic."""
    shown = [(s["uri"], each) for s in call.prompt["sources"] for each in s["passages"]]
    for (_, above), (_, passage) in pairwise(shown):
        passage.setdefault("at", above.get("at", ""))
    answers = []
    for question in call.prompt["questions"]:
        subject = "norvane" if "Norvane" in question["text"] else "tessary"
        topic = question["text"].partition(": ")[2]
        own = [
            p
            for uri, p in shown
            if subject in uri and (topic in p.get("at", "") if topic else " is a " in p["text"])
        ]
        findings = [{"text": each["text"], "cites": [each["id"]]} for each in own]
        answers.append({"question": question["id"], "findings": findings, "confidence": "high"})
    if not all(each["findings"] for each in answers) and call.prompt.get("turns_left_for_lookups", 0) > 8:
        return {"searches": ["Norvane is a message broker", "Tessary is a hosted queue"]}
    return model.result(call, {"answers": answers})


def write(call):
    w, goal = Writer(call), call.prompt["part"]["goal"]
    if "Norvane" in goal:
        paragraphs = [
            paragraph(
                w.fact("Norvane acknowledges a publish once two of its three nodes hold it in memory.", "in memory", label="ack"),
                w.fact("It writes to disk only every 90 seconds unless `flush.mode` is `always`.", "in memory", label="flush"),
                w.on("analysis", "On its defaults, then, a power cut can erase a payment that was already acknowledged.", "ack", "flush"),
                w.fact("Two settings close that gap.", "in memory"),
                subheading="Durability",
                code=w.fact("# flush before each acknowledgement\nflush.mode = always\nmin.copies = 2", "in memory"),
            ),
            paragraph(
                w.fact("The vendor measured about 42,000 messages a second on the default flush.", "41,800"),
                w.fact("Flushing every write cut that to 6,250 messages per second.", "41,800"),
                subheading="Throughput",
            ),
        ]  # fmt: skip
        return {"heading": "Norvane", "paragraphs": paragraphs}
    if "Tessary" in goal:
        years = [
            line(y, w.fact(n, f"second: {n}"))
            for y, n in (("2023", "7,400"), ("2024", "9,900"), ("2025", "12,500"))
        ]
        caption = w.fact(
            "Tessary's throughput has risen with each release", "second: 7,400", "second: 12,500"
        )
        paragraphs = [
            paragraph(
                w.fact("Tessary confirms nothing until a majority of replicas have it on disk.", "majority"),
                w.fact("The catch is that it drops a message after 12 failed deliveries unless `dead_letter` names a queue.", "majority"),
                subheading="Durability",
            ),
            paragraph(
                w.fact("One queue carried 12,500 messages per second in the vendor's own test.", "own test"),
                subheading="Throughput",
                grid={"caption": caption, "header": ["Release", "Messages per second"], "lines": years, "chart": "line"},
            ),
        ]  # fmt: skip
        return {"heading": "Tessary", "paragraphs": paragraphs}
    introduced = paragraph(
        w.fact("Norvane is a broker that keeps each queue as a log on three nodes.", "is a message broker"),
        w.fact("Tessary is a hosted queue meant for transactional work.", "is a hosted queue"),
    )
    return {"heading": "The options", "paragraphs": [introduced]}


def stitch(call):
    w = Writer(call)
    bars = {
        "caption": w.on("analysis", "Throughput with every write on disk, as each vendor measured it", "6,250", "One queue", "majority"),
        "header": ["Product", "Throughput"],
        "lines": [
            line("Norvane", w.on("fact", "6,250 messages per second", "6,250")),
            line("Tessary", w.on("fact", "12,500 messages per second", "One queue")),
        ],
        "chart": "bars",
    }  # fmt: skip
    summary = paragraph(
        w.on("analysis", "Choose Tessary, since only it has a payment on disk before confirming it by default.", "majority", "90 seconds"),
        w.on("fact", "Norvane leaves the disk for up to 90 seconds unless told otherwise.", "90 seconds"),
    )  # fmt: skip
    rows = [
        ("Durability", ("In memory on two nodes; disk every 90 seconds", "in memory", "90 seconds"), ("On disk at a majority", "majority")),
        ("Throughput", ("6,250 messages per second when flushing every write", "6,250"), ("12,500 messages per second", "One queue")),
    ]  # fmt: skip
    weighing = paragraph(
        w.on("analysis", "Made equally safe, Tessary is twice as fast as Norvane.", "6,250", "One queue", calculations=["12500 / 6250"]),
        w.fact("Tessary's disk write cannot be turned off.", "turned off", label="fixed"),
        w.on("analysis", "So no careless change of settings can weaken it.", "fixed"),
        subheading="Speed at equal safety",
        grid=bars,
    )  # fmt: skip
    advice = paragraph(
        w.on("judgement", "Set `dead_letter` on the first day, or a failing consumer will lose payments.", "12 failed"),
        w.on("judgement", "Spread consumers over separate zones, and cut the power under peak load before you commit."),
    )  # fmt: skip
    form = {
        "title": "Norvane or Tessary for card payments",
        "summary": {"heading": "Summary", "paragraphs": [summary]},
        "table": {
            "heading": "Side by side",
            "subjects": ["Norvane", "Tessary"],
            "rows": [
                {"dimension": name, "cells": [w.on("fact", *each) for each in cells]} for name, *cells in rows
            ],
        },
        "weighing": {"heading": "How they compare", "paragraphs": [weighing]},
        "conclusion": {"heading": "What to do", "paragraphs": [advice]},
    }
    return model.result(call, form)


SCRIPT = {"research": research, "write": write, "stitch": stitch}
