"""Holding finished runs against the promises, from the server's own records and the fake API's bill."""

import base64
import contextlib
import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import zip_longest
from math import inf

from nats.js.errors import NotFoundError

from copydesk.bus import subjects
from copydesk.contracts.budget import LedgerEntry
from copydesk.contracts.pipeline import MAX_ATTEMPTS
from tests.chaos.rig import until
from tests.chaos.workload import KINDS

_ONCE_EACH = ("run.accepted", "plan.made", "draft.written", "draft.revised", "verdict.reached", "part.closed")


@dataclass
class Findings:
    broken: list = field(default_factory=list)
    counts: Counter = field(default_factory=Counter)


async def outcome(client, run):
    """All that must be the same with faults as without."""
    report = await client.report(run.id)
    events = Counter([each.event.type async for each in client.events(run.id)])
    return {
        "status": report.status,
        "claims": [
            (each.id, each.text, each.status, each.checked_by, [cited.quote for cited in each.citations])
            for each in report.claims
        ],
        "review": [(item.kind, item.claims) for item in report.review],
        "events": {name: events[name] for name in _ONCE_EACH},
        "different requests": len({_request(call) for call in run.script.calls}),
    }


async def calm_outcomes(workload, runs):
    """By kind, from runs that met no fault."""
    outcomes = {run.kind: await outcome(workload.client, run) for run in runs}
    for run in runs:
        calm = outcomes[run.kind]
        assert calm["status"] == KINDS[run.kind].status and calm["claims"], (run.id, calm)
        assert calm["different requests"] == len(run.script.calls), f"{run.id} asks the same thing twice"
    return outcomes


async def audit(workload, calm):
    client, found = workload.client, Findings()
    await until(lambda: _queues_are_empty(client), "the queues are empty")
    ledger = defaultdict(list)
    async for stored_at, _, data in _timed(client, subjects.LEDGER_STREAM):
        entry = LedgerEntry.model_validate_json(data)
        ledger[entry.hold.spender.run_id].append((stored_at, entry))
    replies = await _stored_replies(client)
    for run in workload.runs:
        problems = [
            *_differences(await outcome(client, run), calm[run.kind]),
            *await _extra_attempts(client, run),
            *await _money(client, run, ledger[run.id], found.counts),
            *_repeats(run, replies, ledger[run.id], found.counts),
        ]
        found.broken += [f"{run.id}: {problem}" for problem in problems]
        found.counts["runs"] += 1
        found.counts.update({f"resumed after {cause}": count for cause, count in run.pauses.items()})
    return found


def _request(call):
    return call.model, call.system, call.text


def _differences(actual, calm):
    for name in calm:
        ours, theirs = actual[name], calm[name]
        if name == "claims":
            ours, theirs = next((pair for pair in zip_longest(ours, theirs) if pair[0] != pair[1]), ((), ()))
        if ours != theirs:
            yield f"{name}: {ours}, and without faults {theirs}"


async def _queues_are_empty(client):
    for stream in (subjects.INBOX_STREAM, subjects.TASKS_STREAM):
        consumers = await client.bus.retry(lambda stream=stream: client.bus.js.consumers_info(stream))
        if any([each.num_pending or await _awaits_an_ack(client, each) for each in consumers]):
            return False
    return True


async def _awaits_an_ack(client, consumer):
    """A server that is killed as it takes an ack can go on counting a message that it has deleted."""
    with contextlib.suppress(NotFoundError):
        last = await client.bus.js.get_last_msg(consumer.stream_name, consumer.config.filter_subject or ">")
        return consumer.num_ack_pending and last.seq > consumer.ack_floor.stream_seq


async def _extra_attempts(client, run):
    events = [each.event async for each in client.events(run.id)]
    drafts = Counter(each.part for each in events if each.type in ("draft.written", "draft.revised"))
    verdicts = Counter(each.part for each in events if each.type == "verdict.reached")
    return [f"part {part} had {n} attempts" for part, n in (drafts | verdicts).items() if n > MAX_ATTEMPTS]


async def _money(client, run, entries, counts):
    statement = await client.cost(run.id)
    bill = run.script.bill
    problems = [f"the bill was {each}" for each in run.overspent]
    if bill > (await client.status(run.id)).budget_usd:
        problems.append(f"the bill of ${bill} is above the cap")
    if bill > statement.spent_usd + statement.held_usd:
        problems.append(f"the bill of ${bill} is above the ledger's ${statement.spent_usd}")
    if bill != statement.spent_usd and not statement.unconfirmed:
        problems.append(f"the bill of ${bill} is not the ledger's ${statement.spent_usd}")
    if statement.open:
        problems.append(f"holds are still open on {[each.spender.step for each in statement.open]}")
    holds = Counter(each.hold.id for _, each in entries if each.type == "reserved")
    if holds.total() > len(holds):
        problems.append("a hold was granted twice")
    if len(run.script.calls) > len(holds):
        problems.append(f"{len(run.script.calls)} requests were made on {len(holds)} holds")
    counts["holds charged in full"] += len(statement.unconfirmed)
    return problems


async def _timed(client, stream):
    """A stream's messages, each with the time at which the server stored it."""
    sequence = 0
    while True:
        query = json.dumps({"seq": sequence + 1, "next_by_subj": ">"}).encode()
        answer = json.loads(
            (await client.bus.client.request(f"$JS.API.STREAM.MSG.GET.{stream}", query, 30)).data
        )
        if "error" in answer:
            assert answer["error"]["code"] == 404, answer
            return
        message = answer["message"]
        sequence, data = message["seq"], base64.b64decode(message.get("data", ""))
        yield datetime.fromisoformat(message["time"]).timestamp(), message["subject"], data


async def _stored_replies(client):
    """By the fake's mark on each answer: when it was stored, and the hold that paid for it."""
    replies = {}
    async for stored_at, subject, data in _timed(client, f"KV_{subjects.WORK_BUCKET}"):
        if subject.rpartition(".")[2].startswith("reply"):
            reply = await client.bus.unpack(data, dict)
            replies[reply["answer"]["call"]] = (stored_at, reply["hold_id"])
    return replies


def _repeats(run, replies, entries, counts):
    """A call is finished once its answer is stored, and from then on the same request must not be begun.

    A request begins with its reservation. So one that reaches the API later is excused only by a hold of the
    same step that was granted before the answer was stored, and that had not been settled by then.
    """
    steps = {each.hold.id: each.hold.spender.step for _, each in entries}
    granted = {each.hold.id: at for at, each in entries if each.type == "reserved"}
    settled = {each.hold.id: at for at, each in entries if each.type in ("settled", "corrected")}
    same = defaultdict(list)
    for call in run.script.calls:
        same[_request(call)].append(call)
    for calls in same.values():
        counts["requests"] += len(calls)
        counts["finished calls"] += 1
        stored = [replies[str(id(call))] for call in calls if str(id(call)) in replies]
        if len(stored) != 1:
            yield f"{len(stored)} answers to one {calls[0].role} request were stored"
            continue
        [(stored_at, paid_by)] = stored
        whole = sum(isinstance(call.answer, dict) and call.finished is not None for call in calls)
        counts["whole answers lost before they were stored"] += max(0, whole - 1)
        late = sum(call.arrived > stored_at for call in calls)
        under_way = [
            hold
            for hold, step in steps.items()
            if hold != paid_by
            and step == steps[paid_by]
            and granted[hold] < stored_at < settled.get(hold, inf)
        ]
        counts["requests that were under way when their answer was stored"] += late
        if late > len(under_way):
            yield f"a finished {calls[0].role} call was repeated"
