"""What each source that was added to a finished report changed, or why it changed nothing."""

from collections.abc import Iterator

from copydesk.contracts.events import SourcesIngested
from copydesk.contracts.report import Addition, Fate
from copydesk.runs.state import AddedSources, RunState


def additions_of(state: RunState) -> Iterator[Addition]:
    for each in state.additions:
        if each.read is None or (after := each.after) is None:
            continue
        changes = tuple(
            Fate(claim=key, old=each.before.get(key, ""), new=after.get(key, ""))
            for key in after | each.before
            if each.before.get(key) != after.get(key)
        )
        refs = each.added.sources
        yield Addition(
            by=each.added.by,
            at=each.added.at,
            names=tuple(ref.url or ref.name or ref.collection or ref.run or "a text" for ref in refs),
            changes=changes,
            items=tuple(each.items),
            why_nothing="" if changes or each.items else _why_nothing(each, each.read),
        )


def _why_nothing(intake: AddedSources, read: SourcesIngested) -> str:
    if not read.sources:
        causes = "; ".join(dict.fromkeys(each.cause.rstrip(".") for each in read.problems))
        return f"It could not be read: {causes or 'it holds no document'}."
    if intake.known:
        return "It was already among the report's sources."
    if read.guidance:
        return "It bears on the report's questions, but the editor took nothing new from it."
    return "It was among the best evidence for none of the report's questions, and it disputes no claim."
