"""Every run's view, kept in memory and brought up to date by reading only what has changed."""

import asyncio
import math
from collections import Counter
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from copydesk.bus import subjects
from copydesk.bus.connection import Bus
from copydesk.contracts.ask import ASK
from copydesk.contracts.events import RunAccepted, TaggedEvent
from copydesk.contracts.view import RunView
from copydesk.text import fold

_STREAM = f"KV_{subjects.RUNS_BUCKET}"
_KEYS = f"$KV.{subjects.RUNS_BUCKET}.>"
_LANES = 16


class Listing(NamedTuple):
    runs: list[RunView]
    statuses: Counter[str]
    """Of the runs that have the words, whatever their status."""


class RunIndex:
    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._turn = asyncio.Lock()
        self._created: datetime | None = None
        self._sequence = 0
        self._views: dict[str, RunView] = {}
        self._texts: dict[str, str] = {}
        self._newest_first: list[str] = []
        self._followed: dict[tuple[str, datetime], str | None] = {}

    async def find(self, words: str = "", statuses: Collection[str] = ()) -> Listing:
        """List the runs, newest first. Each word must be in the question, title, subjects, id or pipeline."""
        await self.catch_up()
        ids = self._newest_first
        for word in fold(words).split():
            ids = [each for each in ids if word in self._texts[each]]
        views = [self._views[each] for each in ids]
        chosen = [view for view in views if view.status in statuses] if statuses else views
        return Listing(chosen, Counter(view.status for view in views))

    async def questions_on(self, run: RunView) -> list[RunView]:
        """List the further questions that were asked of a run, newest first."""
        later = [
            view
            for view in (await self.find()).runs
            if view.pipeline == ASK and view.started_at >= run.started_at
        ]
        return [view for view in later if await self.followed_by(view) == run.run_id]

    async def followed_by(self, view: RunView) -> str | None:
        """The id of the run that a question was asked of. An older view lacks it, so its log is read once."""
        if view.follows or view.pipeline != ASK:
            return view.follows
        key = view.run_id, view.started_at
        if key not in self._followed:
            async for stored in self._bus.read(subjects.EVENTS_STREAM, subjects.events(view.run_id)):
                if isinstance(event := await self._bus.unpack(stored.data, TaggedEvent), RunAccepted):
                    self._followed[key] = event.request.follows
                    break
        return self._followed.get(key)

    async def catch_up(self) -> None:
        async with self._turn:
            while True:
                info = await self._bus.retry(lambda: self._bus.js.stream_info(_STREAM))
                # A restore, or a server that has lost its store, numbers other entries from the start.
                if info.created != self._created:
                    self._forget()
                self._created, state, fresh = info.created, info.state, not self._sequence
                await self._read(max(self._sequence, state.first_seq - 1), state.last_seq)
                stored = (await self._bus.retry(lambda: self._bus.js.stream_info(_STREAM))).state.messages
                # Fewer are stored than are known once a run has been deleted.
                if fresh or (state.last_seq >= self._sequence and stored >= len(self._views)):
                    self._sequence = state.last_seq
                    return
                self._forget()

    def _forget(self) -> None:
        self._sequence, self._views, self._texts, self._newest_first = 0, {}, {}, []
        self._followed = {}

    async def _read(self, after: int, last: int) -> None:
        """Read the views in a range of sequence numbers, several stretches at once: each is a request."""
        if last <= after:
            return
        step = max((last - after) // _LANES, 100)
        edges = [*range(after, last, step), last]
        lanes = await asyncio.gather(*map(self._stretch, edges, edges[1:]))
        # A view that was replaced meanwhile has moved to the end.
        lanes.append(await self._stretch(last, math.inf))
        for view in (view for lane in lanes for view in lane):
            self._views[view.run_id] = view
            self._texts[view.run_id] = fold(
                " ".join([view.question, view.title, *view.subjects, view.run_id, view.pipeline])
            )
        self._newest_first = sorted(self._views, key=lambda each: self._views[each].started_at, reverse=True)

    async def _stretch(self, after: int, last: float) -> list[RunView]:
        found = []
        async for stored in self._bus.read(_STREAM, _KEYS, after=after):
            if stored.sequence > last:
                break
            found += [await self._bus.unpack(stored.data, RunView)] if stored.data else []
        return found
