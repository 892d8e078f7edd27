"""What the checker's agents start from when they read a whole text beside its fact check."""

from copydesk.llm.agent import Agent, prompt_file
from copydesk.llm.evidence import EvidencePool
from copydesk.llm.model import ModelJob


def side_agent(job: ModelJob, prompt: str, journal: str, pool: EvidencePool | None = None) -> Agent:
    """Given a pool, it may search. Its requests are recorded under the name `journal`."""
    return Agent(
        job,
        role="checker",
        model=job.task.options.model or job.settings.checker_model,
        max_tokens=job.settings.checker_max_tokens,
        instructions=prompt_file(__package__, prompt),
        journal=job.journal.within(journal),
        evidence=pool,
        may_search=pool is not None,
        second_chances=1,
        is_side_job=True,
    )
