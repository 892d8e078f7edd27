"""Asking the person at the terminal, without stalling the connection to the bus."""

import asyncio
import os
import shlex
import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

import yaml

from copydesk.contracts.base import explain
from copydesk.contracts.plan import Plan
from copydesk_cli.console.terminal import out, say, tell


async def ask(question: str) -> str:
    """Read a line from the terminal. Raises `EOFError` at the end of input."""
    out.print(f"{question}: ", style="bold", end="")
    loop, typed = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, typed.set)
    try:
        await typed.wait()
    finally:
        loop.remove_reader(sys.stdin)
    # A terminal hands over one line a read, and a buffered one could keep the next where nobody looks.
    if not (line := os.read(sys.stdin.fileno(), 65_536)):
        raise EOFError
    return line.decode(errors="replace").strip()


async def choose(options: dict[str, str]) -> str:
    """Ask until one of the keys is typed. The end of input counts as `q`."""
    while True:
        say("  ".join(f"[{key}] {label}" for key, label in options.items()))
        try:
            if (key := (await ask("Your choice")).lower()) in options:
                return key
        except EOFError:
            return "q"


def show_plan(plan: Plan, budget_usd: Decimal) -> None:
    for part in plan.parts:
        say(f"{part.id} {part.title} ({part.words} words)", "bold")
        for question in part.questions:
            say(f"  - {question.text}{' (required)' if question.required else ''}")
    if plan.scenario:
        say(f"Scenario: {plan.scenario}")
    estimate = "" if plan.estimate_usd is None else f"Estimated cost as planned: about ${plan.estimate_usd}. "
    say(f"{estimate}Cap: ${budget_usd:.2f}.", "yellow")


def edit_plan(plan: Plan) -> Plan:
    """Open a plan in the user's editor. An invalid one is opened again, until it is saved unchanged."""
    editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi")
    text = yaml.safe_dump(
        plan.model_dump(mode="json", exclude_defaults=True), sort_keys=False, allow_unicode=True
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "plan.yaml")
        path.write_text(text, "utf-8")
        while True:
            before = path.read_bytes()
            subprocess.run([*editor, str(path)], check=False)
            if (after := path.read_bytes()) == before:
                return plan
            try:
                return Plan.model_validate(yaml.safe_load(after))
            except (ValueError, yaml.YAMLError) as error:
                problem = explain(error) if isinstance(error, ValueError) else " ".join(str(error).split())
                tell(problem, "red")
                path.write_bytes(f"# {problem}\n".encode() + after)
