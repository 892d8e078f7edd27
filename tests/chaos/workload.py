"""The runs that faults are aimed at, and the operator who sees each one through.

Every answer depends on its prompt alone, so a repeated call gets the same one.
"""

import itertools
import json
import time
from collections import Counter, deque
from dataclasses import dataclass, field
from decimal import Decimal

from copydesk.contracts.commands import Resume
from copydesk.contracts.request import ResearchRequest
from tests import fake_model as model
from tests.chaos.rig import until
from tests.scripted_text import as_markdown

PRICES = (
    "The Team plan costs $41 per month. The Team plan includes 1,200 build minutes. Support answers by email."
)
_BRIEF = {
    "question": "What does the Team plan cost",
    "pipeline": "brief",
    "sources": [{"name": "prices.md", "text": PRICES}],
}
_COMPARISON = {
    "question": "Which job queue suits a small team",
    "pipeline": "tech-comparison",
    "subjects": ["Larkspur", "Ottermill", "Quillon"],
    "sources": [{"collection": "vendors"}],
    "engine": "extractive",
}
_TIGHT_USD = Decimal("0.7")
_numbers = itertools.count(1)


def _searching(call):
    """Two calls in one task, so that a crash can fall between them."""
    return {"searches": ["build minutes"]} if len(call.prompt["lookups"]) == 1 else None


def _misreading(call):
    return json.loads(json.dumps(model.write(call.prompt)).replace("$41", "$47"))


def _objecting(call):
    return model.result(call, model.judge(call.prompt, lambda claim: "$41" in claim["text"]))


def _rewording(call):
    form = model.revise(call.prompt)
    for edit in form["edits"]:
        edit["sentences"][0]["text"] = f"Yes, {model.draft(call.prompt)[edit['target']]}"
    return model.result(call, form)


@dataclass(frozen=True)
class Kind:
    request: dict
    status: str = "verified"
    roles: dict = field(default_factory=dict)
    bills_most: bool = False


KINDS = {
    "searching": Kind(_BRIEF, roles={"research": _searching}),
    "revised": Kind(_BRIEF, roles={"write": _misreading}),
    "disputed": Kind(_BRIEF, "needs_review", {"judge": _objecting, "revise": _rewording}),
    "capped": Kind({**_BRIEF, "budget_usd": _TIGHT_USD}, bills_most=True),
    "comparison": Kind(_COMPARISON),
}


@dataclass
class Run:
    id: str
    kind: str
    script: object
    pauses: Counter = field(default_factory=Counter)
    overspent: list = field(default_factory=list)


class Workload:
    def __init__(self, api, client, patience_s=300):
        self.api = api
        self.client = client
        self.runs = []
        self.calls = []
        self.mishaps = deque()
        """What the API is to do to its next calls, instead of answering them."""
        self.gate = None
        """Called with each call before it is answered, which it can hold up."""
        self._patience_s = patience_s

    async def submit(self, name):
        kind, number = KINDS[name], next(_numbers)
        # The fake knows a run by its question, and punctuation changes no search.
        question = kind.request["question"] + f"{number:012b}".translate({48: "?", 49: "!"})
        script = self.api.script(
            question, delay_s=0.2, bills_most=kind.bills_most, any=lambda call: self._answer(kind, call)
        )
        run = Run(f"{name}-{number}", name, script)
        self.runs.append(run)
        await self.client.submit(ResearchRequest(**{**kind.request, "id": run.id, "question": question}))
        return run

    async def see_through(self, run):
        """Resume a run whenever it pauses, with more money if that is what it lacks."""

        async def at_rest():
            view = await self.client.status(run.id)
            return view if view.status != "running" else None

        while True:
            view = await until(at_rest, f"{run.id} comes to rest", self._patience_s)
            if run.script.bill > view.budget_usd:
                run.overspent.append(f"${run.script.bill} of ${view.budget_usd}")
            if view.status != "paused":
                return run
            assert view.cause != "setup", f"{run.id} paused: {view.reason}"
            run.pauses[view.cause] += 1
            assert run.pauses.total() < 20, f"{run.id} keeps pausing: {view.reason}"
            more = _TIGHT_USD if view.cause == "budget" else 0
            await self.client.send(run.id, Resume(budget_usd=view.budget_usd + more))

    async def complete(self, name):
        return await self.see_through(await self.submit(name))

    def _answer(self, kind, call):
        call.arrived = time.time()
        self.calls.append(call)
        if self.gate:
            self.gate(call)
        try:
            return self.mishaps.popleft()
        except IndexError:
            answer = kind.roles.get(call.role, lambda _: None)(call) or model.answer(call)
        # The product ignores the extra field and stores it, which shows whose answer was stored.
        return {
            **as_markdown(answer, call.prompt.get("part", {}).get("id", "summary")),
            "call": str(id(call)),
        }
