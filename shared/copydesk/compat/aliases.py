"""Where the names of earlier releases are now. Code that only they need is in the modules beside this one."""

MODULES: dict[str, str] = {
    "copydesk.agents.request": "copydesk.bus.model",
    "copydesk.bus.claim": "copydesk.bus.lease",
    "copydesk.bus.purse": "copydesk.bus.budget",
    "copydesk.readers.cards": "copydesk.readers.html.cards",
    "copydesk.readers.dates": "copydesk.readers.html.dates",
    "copydesk.readers.decimals": "copydesk.readers.tables.decimals",
    "copydesk.readers.delimited": "copydesk.readers.text.delimited",
    "copydesk.readers.html_tables": "copydesk.readers.html.tables",
    "copydesk.readers.markdown": "copydesk.readers.text.markdown",
    "copydesk.readers.markup": "copydesk.readers.html.markup",
    "copydesk.readers.number_formats": "copydesk.readers.office.number_formats",
    "copydesk.readers.office": "copydesk.readers.office.archive",
    "copydesk.readers.page": "copydesk.readers.html.page",
    "copydesk.readers.pdf": "copydesk.readers.pdf.document",
    "copydesk.readers.pdf_cells": "copydesk.readers.pdf.cells",
    "copydesk.readers.pdf_columns": "copydesk.readers.pdf.columns",
    "copydesk.readers.pdf_prose": "copydesk.readers.pdf.prose",
    "copydesk.readers.pdf_spans": "copydesk.readers.pdf.spans",
    "copydesk.readers.pdf_tables": "copydesk.readers.pdf.tables",
    "copydesk.readers.plain": "copydesk.readers.text.plain",
    "copydesk.readers.records": "copydesk.readers.text.records",
    "copydesk.readers.slides": "copydesk.readers.office.slides",
    "copydesk.readers.tables": "copydesk.readers.tables.rows",
    "copydesk.readers.visibility": "copydesk.readers.html.visibility",
    "copydesk.readers.word": "copydesk.readers.office.word",
    "copydesk.readers.workbook": "copydesk.readers.office.workbook",
    "copydesk.rules.conflicts": "copydesk.rules.conflicts.rivals",
    "copydesk.rules.dates": "copydesk.rules.values.dates",
    "copydesk.rules.figures": "copydesk.rules.values.figures",
    "copydesk.rules.headers": "copydesk.rules.values.headers",
    "copydesk.rules.labels": "copydesk.rules.values.labels",
    "copydesk.rules.neighbours": "copydesk.rules.values.neighbours",
    "copydesk.rules.numbers": "copydesk.rules.values.numbers",
    "copydesk.rules.sameness": "copydesk.rules.conflicts.sameness",
    "copydesk.rules.spelling": "copydesk.rules.values.spelling",
    "copydesk.rules.statements": "copydesk.rules.conflicts.measures",
    "copydesk.rules.topics": "copydesk.rules.conflicts.topics",
    "copydesk.rules.units": "copydesk.rules.values.units",
    "copydesk.rules.values": "copydesk.rules.values.reading",
    "copydesk.tether": "copydesk.die_with_parent",
}
"""An old module, and the one that has its names."""

NAMES: dict[str, dict[str, str]] = {
    "copydesk.bus.claim": {
        "Claim": "copydesk.bus.lease:TaskLease",
        "TaskClaim": "copydesk.bus.lease:LeaseRecord",
    },
    "copydesk.bus.connection": {
        "Conflict": "copydesk.bus.connection:WriteConflict",
    },
    "copydesk.bus.purse": {
        "Purse": "copydesk.bus.budget:BudgetClient",
    },
    "copydesk.bus.service": {
        "Handler": "copydesk.compat.service:Handler",
        "Request": "copydesk.compat.service:Request",
    },
    "copydesk.runs.inherit": {
        "wording_stands": "copydesk.compat.runs:wording_stands",
    },
    "copydesk.runs.standing": {
        "Standings": "copydesk.runs.standing:ClaimStatuses",
    },
    "copydesk.runs.state": {
        "Attempt": "copydesk.runs.part:Attempt",
        "PartState": "copydesk.compat.runs:PartState",
        "Raised": "copydesk.runs.part:Raised",
    },
}
"""By old module: an old name, and `module:name` for what it now means."""

MEMBERS: dict[str, dict[str, str]] = {
    "copydesk.bus.connection": {
        "Bus.insist": "retry",
    },
    "copydesk.bus.service": {
        "Service.answer": "copydesk.compat.service:answer",
        "Service.bury": "dead_letter",
        "Service.chore": "background",
        "Service.consume": "copydesk.compat.service:consume",
    },
    "copydesk.runs.part": {
        "RunPart.against": "current.agenda.sources",
        "RunPart.attempt": "current.attempt",
        "RunPart.due": "copydesk.compat.runs:due",
        "RunPart.fingerprints": "copydesk.compat.runs:fingerprints",
        "RunPart.guidance": "current.agenda.guidance",
        "RunPart.left_open": "current.left_open",
        "RunPart.new_sources": "waiting.sources",
        "RunPart.outcome": "current.outcome",
        "RunPart.reports": "current.reports",
        "RunPart.requested": "waiting.guidance",
        "RunPart.retry_gaps": "waiting.retry_gaps",
        "RunPart.round": "current.number",
        "RunPart.touched": "copydesk.compat.runs:touched",
        "RunPart.verdict": "current.verdict",
    },
}
"""By a class's present module: `Class.old`, and its new name or `module:name` for a method or property."""
