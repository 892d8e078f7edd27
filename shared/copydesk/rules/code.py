"""Code and configuration: each setting and each value must be the source's."""

import re
from collections.abc import Iterator, Sequence

from copydesk.rules.check import breaches
from copydesk.rules.results import Evidence, Violation

INLINE = re.compile(r"`([^`\n]+)`")
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|--\s).*")
_BLANK = re.compile(r"<[\w .-]+>")
_TOKEN = re.compile(r"\w+(?:[.-]\w+)*")
_SETTING = re.compile(r"""(\w+(?:[.-]\w+)*)["']?\s*[=:]\s*["']?(-?\w+(?:[.-]\w+)*)""")
_FIX = "Use only the settings and values that the evidence names, and write <name> for the reader's own."


def inline_breaches(text: str, evidence: Sequence[Evidence]) -> list[Violation]:
    return [violation for code in INLINE.findall(text) for violation in _unstated(code, evidence)]


def block_breaches(code: str, evidence: Sequence[Evidence]) -> list[Violation]:
    """A comment is prose, and is held to the rules of prose."""
    comments = " ".join(each for line in code.splitlines() for each in _COMMENT.findall(line))
    lines = (_COMMENT.sub("", line) for line in code.splitlines())
    found = [violation for line in lines for violation in _unstated(line, evidence)]
    return list(dict.fromkeys([*found, *breaches(comments, evidence)]))


def _unstated(line: str, evidence: Sequence[Evidence]) -> Iterator[Violation]:
    line = _BLANK.sub(" ", line)
    missing = [each for each in _TOKEN.findall(line) if not any(_states(e, each) for e in evidence)]
    for each in missing:
        yield Violation("setting", f"The code has “{each}”, which the evidence does not.", _FIX)
    for name, value in () if missing else _SETTING.findall(line):
        if not any(_states(passage, name) and _states(passage, value) for passage in evidence):
            yield Violation("setting", f"The code sets “{name}” to “{value}”, and no passage has both.", _FIX)


def _states(evidence: Evidence, token: str) -> bool:
    """A method may be called on any object there, a number spelled out, and `2m` may be two minutes."""
    whole = rf"(?<!\w)(?<!\w[.-]){re.escape(token)}(?![.-]?\w)|\.{re.escape(token)}\("
    if re.search(whole, f"{evidence.text}\n{evidence.context}", re.IGNORECASE):
        return True
    return bool(re.fullmatch(r"-?\d+(?:\.\d+)?[a-zA-Z]{0,3}", token)) and not breaches(token, [evidence])
