"""Gathering a run's bundle from the bus."""

import asyncio
from collections.abc import Sequence

from copydesk.client import Client, Refused
from copydesk.contracts.report import Report
from copydesk.report.bundle import manifest


async def bundle_of(
    client: Client, report: Report, formats: Sequence[str], publish: bool
) -> dict[str, bytes]:
    """A run's bundle, by file name. Raises `Refused`, `CannotRender` or `MissingBlob`."""
    events = [each.event async for each in client.events(report.run_id)]
    # The report and the log must be of one moment.
    if report.status == "running" or await client.report(report.run_id) != report:
        raise Refused(f"{report.run_id} is still changing. Bundle it once it has come to rest.")
    sources = manifest.sources_to_bundle(report, publish=publish)
    snapshots = {source.sha256: await client.bus.get_blob(source.sha256) for source in sources}
    return await asyncio.to_thread(manifest.assemble, report, events, snapshots, formats, publish=publish)
