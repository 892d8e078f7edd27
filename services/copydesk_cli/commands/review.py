"""`review`: settling open items, with prompts or without."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from copydesk.client import BadInput, NoSuchRun, Refused
from copydesk.contracts.ask import ASK
from copydesk.contracts.base import explain, is_name
from copydesk.contracts.commands import (
    AcceptSuggestions,
    AddAnswer,
    AddSources,
    Command,
    Decide,
    Resume,
    Undo,
)
from copydesk.contracts.draft import part_of
from copydesk.contracts.report import Addition, Report, ReportItem
from copydesk.report.decisions import in_words, record
from copydesk.report.labels import Labels
from copydesk.report.page import words
from copydesk.report.references import describe
from copydesk.text import clip, counted
from copydesk_cli.console.prompts import ask, choose, edit_plan, show_plan
from copydesk_cli.console.terminal import EXIT_CODES, command, load_settings, say, tell, user
from copydesk_cli.following import finish, prepare, resume_run, send_and_follow
from copydesk_cli.inputs import requests as r
from copydesk_cli.launcher.stack import Stack, attach


def _text(metavar: str, description: str) -> Any:
    return typer.Option(metavar=metavar, help=description)


@command
async def review(
    run_id: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="By default, the newest that waits.")
    ] = None,
    item: Annotated[str | None, _text("ID", "The open item to settle.")] = None,
    claim: Annotated[str | None, _text("ID", "Any one claim, to edit or drop.")] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Take it as it stands; apply a suggestion.")
    ] = False,
    drop: Annotated[bool, typer.Option("--drop", help="Remove the claim; dismiss a suggestion.")] = False,
    whole: Annotated[
        bool, typer.Option("--whole", help="With --drop: remove the claim's table or chart.")
    ] = False,
    edit: Annotated[str | None, _text("TEXT", "The claim's new wording.")] = None,
    cite: Annotated[
        list[str] | None, _text("PASSAGE", "With --edit: cite this passage, by its id in `copydesk search`.")
    ] = None,
    choice: Annotated[
        str | None, typer.Option("--choose", metavar="SOURCE", help="The side of a conflict.")
    ] = None,
    send_back: Annotated[str | None, _text("TEXT", "Guidance for a new round.")] = None,
    reason: Annotated[str, _text("TEXT", "Goes on record. --override needs one.")] = "",
    override: Annotated[
        list[str] | None, _text("RULE", "Let the edit break this rule, and no other.")
    ] = None,
    draft: Annotated[str | None, _text("VERSION", "Refuse if the claim has changed since.")] = None,
    suggestions: Annotated[bool, typer.Option("--accept-suggestions", help="Apply them all.")] = False,
    add_source: Annotated[list[str] | None, _text("PATH|URL", "Add a source and check against it.")] = None,
    add_answer: Annotated[str | None, _text("RUN", "Add an answer that `copydesk ask` gave.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last decision.")] = False,
    decision: Annotated[str | None, _text("ID", "With --undo: needed if someone else decided.")] = None,
    by: Annotated[str | None, _text("NAME", "Who decides; by default your login name.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="List the open items as JSON.")] = False,
    out: r.Out = None,
) -> int:
    who = by or user()
    actions = {
        "accept": accept or None,
        "drop": drop or None,
        "edit": edit,
        "choose": choice,
        "send_back": send_back,
    }
    chosen = {action: text for action, text in actions.items() if text is not None}
    if len(chosen) + suggestions + bool(add_source) + bool(add_answer) > 1 or bool(chosen) != bool(
        item or claim
    ):
        raise BadInput(
            "Give --item or --claim with one of --accept, --drop, --edit, --choose and --send-back."
        )
    if undo and (chosen or suggestions or add_source or add_answer or not run_id):
        raise BadInput("--undo takes a run, and no other action.")
    if decision and not undo:
        raise BadInput("--decision goes with --undo.")
    if whole and not (drop and claim):
        raise BadInput("--whole goes with --claim and --drop.")
    if cite and edit is None:
        raise BadInput("--cite goes with --edit, whose wording the passage is to support.")
    if add_answer and not is_name(add_answer):
        raise NoSuchRun(add_answer)
    sources = r.find_sources(add_source)
    prepare(out)
    async with attach(load_settings()) as stack:
        run_id = run_id or await _newest_waiting(stack)
        if run_id is None:
            tell("No run is waiting for a person.")
            return 0
        report = await stack.client.report(run_id)
        order: Command
        if chosen:
            [(action, text)] = chosen.items()
            seen = draft or (None if item else report.drafts.get(part_of(str(claim)), "unknown"))
            order = _checked(
                Decide,
                by=who,
                action=action,
                item=item,
                claim=claim,
                draft=seen,
                text=text if isinstance(text, str) else "",
                reason=reason,
                override=override,
                cites=cite or (),
                whole=whole,
            )
        elif undo:
            order = _checked(Undo, by=who, decision=decision or _own_last(report, who), reason=reason)
        elif suggestions:
            order = AcceptSuggestions(by=who)
        elif add_answer:
            order = AddAnswer(by=who, answer=add_answer)
        elif sources:
            order = AddSources(by=who, sources=await r.upload(stack.client, sources))
        elif (await stack.client.status(run_id)).cause == "plan":
            return await _review_plan(stack, run_id, who, out, as_json)
        elif as_json or not sys.stdin.isatty():
            return _list(report, as_json)
        else:
            await _walk(stack, run_id, who)
            return await finish(stack.client, run_id, out)
        await send_and_follow(stack, report.run_id, order, sources)
        for addition in (
            (await stack.client.report(run_id)).additions[len(report.additions) :] if sources else ()
        ):
            _tell_addition(addition)
        return await finish(stack.client, run_id, out)


def _checked(shape: type[Decide | Undo], **fields: Any) -> Command:
    try:
        return shape.model_validate(fields)
    except ValueError as error:
        raise BadInput(explain(error)) from error


def _own_last(report: Report, who: str) -> str:
    if not (report.decisions and (last := report.decisions[-1]).id):
        raise BadInput(f"{report.run_id} has no decision that can be undone.")
    if last.by != who and last.undoable:
        raise BadInput(
            f"The last decision is not yours. {words(in_words(last))} To undo it, add --decision {last.id}"
        )
    return last.id


def _tell_addition(addition: Addition) -> None:
    if addition.why_nothing:
        tell(f"{', '.join(addition.names)} changed nothing. {addition.why_nothing}")
    for change in addition.changes:
        what = "Changed to" if change.old and change.new else "Added" if change.new else "Removed"
        tell(f"{what}: {change.new or change.old}")
    if addition.items:
        tell(f"Opened: {', '.join(addition.items)}")


async def _newest_waiting(stack: Stack) -> str | None:
    reports = (view for view in await stack.client.runs() if view.pipeline != ASK)
    waiting = (view for view in reports if view.status == "needs_review" or view.cause == "plan")
    return next((view.run_id for view in waiting), None)


def _list(report: Report, as_json: bool) -> int:
    if as_json:
        fields = {"run_id", "status", "review", "suggestions", "drafts", "decisions"}
        print(report.model_dump_json(include=fields, indent=2))
    else:
        _show_record(report)
        for item in (*report.review, *report.suggestions):
            _show(report, item)
        items = counted(len(report.review), "open item")
        say(f"{report.run_id}: {items}, {counted(len(report.suggestions), 'suggestion')}.")
    return EXIT_CODES[report.status]


def _show_record(report: Report) -> None:
    if decided := record(report.decisions, report.undone, Labels()):
        say("Decided", "bold")
        for each in decided:
            say(f"  {words(each)}")
        say()


def _show(report: Report, item: ReportItem) -> None:
    say(f"{item.id}: {item.kind} ({item.severity}), in part {item.part}", "bold")
    if item.waiting:
        say("  Its part is being revised. It can be decided when that round ends.", "yellow")
    say(f"  {item.problem}")
    for claim in item.claims:
        say(f"  Claim {claim}: {report.claim[claim].text}", "cyan")
    for number, citation in enumerate(item.evidence, 1):
        if source := report.source.get(citation.source):
            side = f"Side {number}, {source.id}" if item.kind == "conflict" else f"Evidence, {source.id}"
            say(
                f"  {side}: {', '.join(filter(None, [source.uri, citation.locator]))} ({describe(source)})",
                "dim",
            )
        say(f"    {clip(citation.quote, 1_200)}")
    for each_try in item.tries if len(item.tries) > 1 else ():
        of_round = f" of round {each_try.round}" if each_try.round > 1 else ""
        say(f"  Attempt {each_try.attempt}{of_round}: {each_try.text}")
        say(f"    {' '.join(each_try.problems) or 'No issue with this claim.'}", "dim")
    if item.fix and item.kind != "conflict":
        say(f"  Suggested fix: {item.fix}")
    say()


async def _walk(stack: Stack, run_id: str, who: str) -> None:
    skipped: set[str] = set()
    _show_record(await stack.client.report(run_id))
    while True:
        report = await stack.client.report(run_id)
        waiting = [each for each in report.review if each.id not in skipped]
        if not waiting or report.status != "needs_review":
            break
        say(f"\n{run_id}: {counted(len(report.review), 'open item')}\n", "yellow")
        _show(report, waiting[0])
        keys = _keys(report, waiting[0])
        key = await choose({**keys, "s": "skip", "q": "quit"})
        if key == "q":
            return
        if key == "s":
            skipped.add(waiting[0].id)
        else:
            await _decide(stack, report, waiting[0], key, who)
    if report.suggestions and not report.review:
        for item in report.suggestions:
            _show(report, item)
        if await choose({"a": "apply all these suggestions", "q": "leave them"}) == "a":
            await send_and_follow(stack, report.run_id, AcceptSuggestions(by=who))


def _keys(report: Report, item: ReportItem) -> dict[str, str]:
    sides = item.evidence if item.kind == "conflict" else ()
    keys = {
        str(n): f"choose {clip(report.source[citation.source].uri, 40)}"
        for n, citation in enumerate(sides, 1)
    }
    on_claims = {"e": "edit", "d": "drop"} if item.claims else {}
    return {**keys, "a": "accept", **on_claims, "b": "send back"}


async def _decide(stack: Stack, report: Report, item: ReportItem, key: str, who: str) -> None:
    action = {"a": "accept", "d": "drop", "e": "edit", "b": "send_back"}.get(key, "choose")
    fields: dict[str, Any] = {"by": who, "action": action, "item": item.id}
    if action == "choose":
        fields["text"] = item.evidence[int(key) - 1].passage
    elif action == "send_back":
        fields["text"] = await ask("Guidance for the editor")
    elif action == "edit":
        fields["claim"] = item.claims[0] if len(item.claims) == 1 else await ask("Which claim")
        fields["text"], fields["override"] = await ask("New wording"), ()
    if fields.get("text") == "":
        return
    if action in ("accept", "choose"):
        fields["reason"] = await ask("Reason, for the record (optional)")
    while True:
        try:
            await send_and_follow(stack, report.run_id, _checked(Decide, **fields))
            return
        except (Refused, BadInput) as refusal:
            tell(refusal, "red")
            rules = refusal.rules if isinstance(refusal, Refused) else ()
            if not rules or not (reason := await ask("Reason to override it (empty to go back)")):
                return
            fields |= {"reason": reason, "override": rules}


async def _review_plan(stack: Stack, run_id: str, who: str, out: Path | None, as_json: bool) -> int:
    state = await stack.client.state(run_id)
    plan = state.plan
    while plan:
        if as_json:
            print(plan.model_dump_json(indent=2))
            break
        show_plan(plan, state.budget_usd)
        key = await choose({"a": "approve", "e": "edit", "q": "quit"}) if sys.stdin.isatty() else "q"
        if key == "a":
            return await resume_run(stack, run_id, Resume(by=who, plan=plan), out)
        if key == "q":
            break
        plan = edit_plan(plan)
    return EXIT_CODES["paused"]
