"""Showing a plan that waits for approval, and letting a person edit it."""

import os
import shlex
import subprocess
import tempfile
from decimal import Decimal
from pathlib import Path

import yaml

from copydesk.contracts.base import explain
from copydesk.contracts.plan import Plan
from copydesk_cli.console.terminal import say, tell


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
    """In the person's own editor. An invalid plan is opened again, until they save it unchanged."""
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
