"""Messages in the desk's own words, where the services speak to a command line or a program."""

import re
from collections.abc import Iterator

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from copydesk.contracts.base import plainly
from copydesk.providers import NO_CREDENTIALS

NO_KEY = "Claude has no key here. Choose Extractive, or ask whoever runs Copydesk to set ANTHROPIC_API_KEY."

_PHRASES = {
    re.escape(NO_CREDENTIALS): (
        "Claude has no key. Ask whoever runs Copydesk to set ANTHROPIC_API_KEY and then resume, "
        "or start again with Extractive."
    ),
    r"You can override (the [^.:]*): name (?:it|them) and give a reason": r"Give a reason to override \1",
    r" Resume with a larger --budget\.": "",
    r"Raise (COPYDESK_DAILY_BUDGET_USD)": r"Ask whoever runs Copydesk to raise \1",
    r"Name them as the subjects \(--subject\)": "Name them under Subjects",
    r"subjects: name at least (\d+) \(a user can, with --subject\)": r"start again with \1 or more Subjects",
    r" `copydesk runs` lists them\.": "",
    r" Start one with `copydesk up`\.": " Ask whoever runs Copydesk to start it.",
    r" Settle them with: copydesk review \S+": " Settle them under Review.",
    r" Ask one: copydesk ask": "",
    r"set ANTHROPIC_API_KEY and use the claude engine(, or add --nli[^.]*)?": "check it with Claude",
    r"or raise (COPYDESK_MAX_RUN_BUDGET_USD)": r"or ask whoever runs Copydesk to raise \1",
    r"is needs_review": "is waiting for review",
    r"is no_evidence": "found no evidence",
    r"has already ended as needs_review": "has already finished, and needs review",
    r"has already ended as no_evidence": "has already ended, with no evidence",
    r"The ([\w-]+) pipeline needs": r"A \1 report needs",
}
_LABELS = {
    "budget_usd": "Budget",
    "dimensions": "Compare on",
    "exclude_sites": "Never these sites",
    "official_sites": "Official sites",
    "since": "Nothing older than",
    "sites": "Only these sites",
    "id": "Run id",
    "mcp": "MCP servers",
    "pipeline": "Kind of report",
    "text": "The text",
}
_LIMITS = {
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than_equal": "must be at most {le}",
    "too_long": "give at most {max_length}",
    "string_too_long": "keep it to {max_length} characters",
    "decimal_parsing": "must be a number",
    "finite_number": "must be a number",
    "int_parsing": "must be a whole number",
}
_WHOLE_FORM = {
    "there is nothing to read; give a source, or allow web search": (
        "there is nothing to read. Choose a file, give a link, or tick “Search the web too”"
    ),
    "url must start with http:// or https://": "Links: each must start with http:// or https://",
    "text: edit needs one": "write the new wording",
    "text: send_back needs one": "write some guidance for the editor",
}


def for_the_desk(message: str) -> str:
    """Reword a service's message so that it names the desk's controls, and no command-line option."""
    for phrase, plain in _PHRASES.items():
        message = re.sub(phrase, plain, message)
    return message


def form_errors(error: ValidationError) -> str:
    """Describe validation errors by the labels of the form's fields."""
    return " ".join(dict.fromkeys(f"{each[0].upper()}{each[1:]}." for each in _mistakes(error)))


def _mistakes(error: ValidationError) -> Iterator[str]:
    for each in error.errors():
        field = str(each["loc"][0]) if each["loc"] else ""
        yield ": ".join(filter(None, [_LABELS.get(field, field), _fault(each)]))


def _fault(error: ErrorDetails) -> str:
    if limit := _LIMITS.get(error["type"]):
        return limit.format(**error.get("ctx", {}))
    said = plainly(error["msg"])
    return _WHOLE_FORM.get(said, said)
