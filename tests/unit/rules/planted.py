"""Invented sources with faithful claims and planted errors, by kind. Model-written and model-labelled.

In `planted.txt`, a line that starts with `+` is faithful to the source above it, one that starts with a
rule's name breaks that rule, and one that starts with `#` names a kind.
"""

from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    source: str
    claim: str
    rule: str
    """Empty for a faithful claim."""


def _cases():
    source = ""
    for line in Path(__file__).with_name("planted.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):
            rule, claim = line.split(maxsplit=1)
            yield Case(source, claim, rule.strip("+"))
        elif not line.startswith("#"):
            source = line


CASES = list(_cases())
