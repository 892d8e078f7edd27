"""Reusing another run's sources. A snapshot is stored once, and kept while any run names it."""

from collections.abc import Sequence

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk.bus.library import Catalogue
from copydesk.contracts.library import SourcesStored
from copydesk.contracts.request import SourceRef
from copydesk.contracts.sources import MAX_FILES, Source, SourceProblem


async def reuse_sources(bus: Bus, run_id: str, refs: Sequence[SourceRef]) -> SourcesStored:
    """Add the sources of the runs that `refs` name to this run, with the same names and dates."""
    entry = await sources_of_runs(bus, refs)
    if entry.sources or entry.problems:
        await bus.publish(subjects.sources(run_id), entry)
    return entry


async def sources_of_runs(bus: Bus, refs: Sequence[SourceRef]) -> SourcesStored:
    """The sources of the runs that `refs` name, and what those runs could not read."""
    sources: list[Source] = []
    problems: list[SourceProblem] = []
    for run_id in dict.fromkeys(ref.run for ref in refs if ref.run):
        catalogue = Catalogue(run_id)
        await catalogue.catch_up(bus)
        if not catalogue.sources:
            problems.append(SourceProblem(uri=f"run:{run_id}", cause="it has no sources, or was deleted"))
        elif len(sources) + len(catalogue.sources) > MAX_FILES:
            cause = f"with its sources the run would have more than {MAX_FILES:,}, the limit"
            problems.append(SourceProblem(uri=f"run:{run_id}", cause=cause))
        else:
            sources += (
                source.model_copy(update={"from_run": run_id}) for source in catalogue.sources.values()
            )
            problems += catalogue.problems
    return SourcesStored(sources=tuple(sources), problems=tuple(problems))
