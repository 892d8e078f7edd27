"""The names of everything on the bus."""

from datetime import UTC, datetime

REQUESTS = "copydesk.requests"
EDITOR_TASKS = "copydesk.tasks.editor"
LIBRARIAN_TASKS = "copydesk.tasks.librarian"
LEDGER = "copydesk.ledger"
DEAD = "copydesk.dead"

RESERVE = "copydesk.budget.reserve"
SETTLE = "copydesk.budget.settle"
QUOTE = "copydesk.budget.quote"
SEARCH = "copydesk.librarian.search"
READ = "copydesk.librarian.read"
LOCATE = "copydesk.librarian.locate"
LOOK = "copydesk.librarian.look"
FORGET = "copydesk.librarian.forget"
PREVIEW = "copydesk.librarian.preview"
DISCOVER = "copydesk.librarian.discover"

INBOX_STREAM = "COPYDESK_INBOX"
EVENTS_STREAM = "COPYDESK_EVENTS"
TASKS_STREAM = "COPYDESK_TASKS"
LEDGER_STREAM = "COPYDESK_LEDGER"
SOURCES_STREAM = "COPYDESK_SOURCES"
DEAD_STREAM = "COPYDESK_DEAD"

RUNS_BUCKET = "copydesk-runs"
WORK_BUCKET = "copydesk-work"
COSTS_BUCKET = "copydesk-costs"
SESSIONS_BUCKET = "copydesk-sessions"
"""The browsers that are signed in. A backup leaves it out, since some will have signed out since."""
BLOBS_BUCKET = "copydesk-blobs"

HEALTH_PROBE = f"$KV.{WORK_BUCKET}._health"
LAST_DELETION = "_deleted"
"""A key of the work bucket, by which a librarian that was down learns that it has a cache to clear."""

NO_RUN = "_dead"
"""The log of dead messages that belong to no run. No run's id can start with an underscore."""


def events(run_id: str) -> str:
    return f"copydesk.events.{run_id}"


def commands(run_id: str) -> str:
    return f"copydesk.commands.{run_id}"


def results(run_id: str) -> str:
    return f"copydesk.results.{run_id}"


def sources(run_id: str) -> str:
    return f"copydesk.sources.{run_id}"


def checker_tasks(domain: str) -> str:
    return f"copydesk.tasks.checker.{domain}"


def checker_queue(domain: str) -> str:
    """The durable consumer that a domain's checkers share."""
    return f"checker-{domain}"


def urgent(tasks: str) -> str:
    """The subject for those of a queue's tasks that a person is waiting for."""
    return tasks.replace("copydesk.tasks.", "copydesk.tasks.urgent.", 1)


def urgent_queue(queue: str) -> str:
    return f"urgent-{queue}"


def for_group(subject: str, group: str) -> str:
    """The subject on which a worker group's own services take these requests."""
    return f"{subject}.{group}" if group else subject


def implied_id(stored_at: datetime, sequence: int) -> str:
    """Make an id for a request or command that has none. It is the same on every delivery."""
    return f"{stored_at.astimezone(UTC):%Y%m%d-%H%M%S}-{sequence}"


def ping(service: str) -> str:
    return f"copydesk.ping.{service}"


def health(service: str) -> str:
    return f"copydesk.health.{service}"
