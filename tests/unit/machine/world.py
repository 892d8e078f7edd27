"""The orchestrator's core with pretend workers around it: no bus, no clock."""

from datetime import UTC, datetime
from decimal import Decimal
from functools import cache

from copydesk.contracts import tasks as t
from copydesk.contracts.draft import Block, Claim, Draft, Edit, Patch
from copydesk.contracts.events import RunAccepted
from copydesk.contracts.pipeline import Pipeline
from copydesk.contracts.plan import Answer, Finding, Notes, Outline, Part, Plan, Question, Research
from copydesk.contracts.request import ResearchRequest
from copydesk.pipelines import Definitions
from copydesk.runs.log import event_header, replay
from copydesk_checker.context import CheckContext
from copydesk_orchestrator.core import machine
from copydesk_orchestrator.core.commands import UNDO_DEPTH

REQUEST = ResearchRequest(question="Why?", sources=[{"text": "Because."}])
NOW = datetime(2026, 1, 1, tzinfo=UTC)


@cache
def _general():
    """The general pipeline with its parts checked apart and a summary, which has the most states."""
    pipeline, domains = Definitions().for_request(REQUEST)
    stages = ["plan", "research", "summarize", "structure", "write", "stitch", "polish"]
    return Pipeline.model_validate(dict(pipeline) | {"stages": stages, "follow_ups": 2}), domains


class World:
    def __init__(self, parts=1, verdict=lambda task: "pass", request=REQUEST, undo_depth=UNDO_DEPTH):
        """`verdict` gives a check's outcome: pass, synthetic, or the severity of an issue on one claim."""
        self.parts = parts
        self.verdict = verdict
        self.state = None
        self.events = []
        self.tasks = {}
        pipeline, domains = _general()
        accepted = RunAccepted(
            **event_header("r", NOW),
            request=request,
            pipeline=pipeline,
            domains=domains,
            budget_usd=Decimal(1),
            undo_depth=undo_depth,
        )
        self.record(accepted)

    def record(self, event):
        events = [event] if event else []
        while events:
            for each in events:
                self.events.append(each)
                self.state = replay([each], self.state)
            events = machine.next_events(self.state, NOW)
        self.tasks |= {task.id: task for task in machine.tasks_out(self.state, but=set(self.tasks))}

    @property
    def out(self):
        open_ids = {step.task_id for step in self.state.steps.values() if step.status == "open"}
        return [task for task in self.tasks.values() if task.id in open_ids]

    def deliver(self, task, output=None):
        result = t.TaskResult(task_id=task.id, run_id="r", result=output or self.perform(task))
        self.record(machine.on_result(self.state, result, NOW, retry_base_s=10))

    def command(self, command):
        self.record(machine.on_command(self.state, command, NOW))

    def finish(self):
        while self.out:
            self.deliver(self.out[0])
        return self

    def of(self, event_type, part=None):
        return [e for e in self.events if e.type == event_type and (part is None or e.part == part)]

    def perform(self, task):
        work = task.work
        match work.kind:
            case "ingest":
                return t.Ingested(sources=("a",))
            case "plan":
                ids = [f"p{n}" for n in range(1, self.parts + 1)]
                return Plan(
                    parts=[Part(id=p, title=p, questions=[Question(id=f"{p}.q", text="Q")]) for p in ids]
                )
            case "research":
                found = [Finding(text=task.part, citations=["a:0"])]
                return Research(
                    answers=[Answer(question=f"{task.part}.q", findings=found, confidence="high")]
                )
            case "summarize":
                return Notes(text=task.part)
            case "structure":
                return Outline(abstract="", entries=())
            case "write" | "stitch":
                heading = Claim(id=f"{task.part}.c1", kind="prose", text="Heading")
                facts = [
                    Claim(id=f"{task.part}.c{n}", kind="fact", text="A fact.", questions=[f"{task.part}.q"])
                    for n in (2, 3)
                ]
                if work.kind == "stitch":
                    facts[1] = facts[1].model_copy(update={"basis": (work.established[0].claim.id,)})
                blocks = [
                    Block(kind="heading", claims=[heading], level=2),
                    Block(kind="paragraph", claims=facts),
                ]
                return Draft(part=task.part, blocks=blocks, issued=3)
            case "revise":
                # A greedy editor, which rewrites everything.
                claims = [
                    c.model_copy(update={"text": f"{c.text} Again."}) for c in work.draft.claims.values()
                ]
                return Patch(edits=[Edit(op="replace", target=each.id, claims=[each]) for each in claims])
            case "polish":
                return Patch(edits=())
        return self.check(task, work)

    def check(self, task, work):
        """Only the outcome is made up. The checker's own code raises the issue and makes the rulings."""
        outcome, case = self.verdict(task), CheckContext(work, task.brief)
        problem = f"attempt {task.attempt}"
        severity = "minor" if outcome == "minor" else "major"
        issues = [case.synthetic(problem)] if outcome == "synthetic" else []
        if outcome in ("minor", "major"):
            issues = [
                case.on_claim(c, severity, problem, "") for c in case.unsettled if c.id == f"{task.part}.c2"
            ]
        failed = {each.claim_id for each in issues if each.serious}
        rulings = [case.ruling(each, not failed & {each.id, None}, ["judge"]) for each in case.unsettled]
        return case.report(99, issues, rulings)
