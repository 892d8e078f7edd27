"""LangGraph's side of the step benchmark. It runs in an environment of its own, and imports nothing of ours.

python speed_langgraph.py RUNS RESULTS.json DATABASE
"""

import asyncio
import json
import sys
import time
from itertools import pairwise
from pathlib import Path
from typing import TypedDict

from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph


def chain(results):
    """A node for each step, which writes that step's recorded result to a channel of its own."""
    names = [f"step{n}" for n in range(len(results))]
    graph = StateGraph(TypedDict("State", dict.fromkeys(names, dict), total=False))
    for name, result in zip(names, results, strict=True):

        async def node(state, name=name, result=result):
            return {name: result}

        graph.add_node(f"do_{name}", node)
    for before, after in pairwise([START, *(f"do_{name}" for name in names), END]):
        graph.add_edge(before, after)
    return graph


async def steps_a_second(runs, results, database):
    async with AsyncSqliteSaver.from_conn_string(database) as saver:
        graph = chain(results).compile(checkpointer=saver)

        def run(name):
            config = {"configurable": {"thread_id": name}, "recursion_limit": len(results) + 1}
            return graph.ainvoke({}, config, durability="sync")

        await run("warm")
        began = time.monotonic()
        finished = await asyncio.gather(*(run(str(n)) for n in range(runs)))
        return sum(map(len, finished)) / (time.monotonic() - began)


if __name__ == "__main__":
    recorded = json.loads(Path(sys.argv[2]).read_bytes())
    print(asyncio.run(steps_a_second(int(sys.argv[1]), recorded, sys.argv[3])))
