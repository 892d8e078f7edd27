"""Looking in other sources for what contradicts a fact."""

from copydesk.bus.library import Library
from copydesk.contracts.draft import Claim
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.verdict import CheckerIssue, Conflict
from copydesk.rules import figure_conflict
from copydesk.rules.names import proper_names
from copydesk.text import mentions, terms
from copydesk_checker.case import Case

_RIVALS = 6


async def rivals_of(case: Case, claim: Claim, library: Library) -> list[Excerpt]:
    """Passages that may speak of the same thing. For an absence, those that may answer its question."""
    work = case.work
    if claim.kind == "absence":
        asked = [each for each in work.part.questions if each.id in claim.questions]
        return (
            [*await library.search(asked[0].text, limit=2, subject=asked[0].subject, kinds=asked[0].kinds)]
            if asked
            else []
        )
    cited = case.cited(claim)
    if not cited or work.inline:
        return []
    said = f"{claim.text} {case.placed[claim.id].label}"
    subject = next((each for each in case.brief.subjects if mentions(said, each)), work.part.subject)
    # Figures are left out of the search, since a rival has other ones.
    query = " ".join(word for word in said.split() if word[0].isalpha()) or said
    origins = {sha for each in cited for sha in (each.source.sha256, each.source.copy_of) if sha}
    recheck = claim.id in work.passed
    only = [each[:16] for each in work.against] if recheck else ()
    hits = await library.search(
        f"{subject} {query}", limit=_RIVALS, subject=subject, without=origins, only=only
    )
    lost = {loser for winner, loser in work.decided if winner in claim.citations}
    rivals = [each for each in hits if each.source.copy_of not in origins and each.id not in lost]
    return [each for each in rivals if _is_news_on(query, each, work.against)] if recheck else rivals


def _is_news_on(claim: str, other: Excerpt, fresh: tuple[str, ...]) -> bool:
    """Among a few new passages something always ranks first, so a passed claim needs a close match."""
    text = f"{other.source.uri} {other.context} {other.passage.text}"
    words = set(terms(claim))
    return (
        bool({other.id, other.source.sha256}.intersection(fresh))
        and len(words.intersection(terms(text))) >= len(words) / 2
        and all(mentions(text, name[0]) for name in proper_names(claim))
    )


def by_figures(case: Case, claim: Claim, rivals: list[Excerpt]) -> CheckerIssue | None:
    cited = case.cited(claim)
    for other in rivals if cited else ():
        if problem := figure_conflict(claim.text, cited, other, subjects=case.brief.subjects):
            return dispute(case, claim, other, problem, rule="conflict")
    return None


def dispute(
    case: Case, claim: Claim, other: Excerpt, problem: str, rule: str | None = None
) -> CheckerIssue | None:
    """A person settles a pair of passages once, and later claims follow that choice."""
    words = set(terms(claim.text))
    cited = max(case.cited(claim), key=lambda each: len(words & set(terms(each.passage.text))))
    if (cited.id, other.id) in case.work.decided:
        return None
    if (other.id, cited.id) in case.work.decided:
        fix = "Say what the chosen passage says, and cite it in place of the other."
        return case.on_claim(
            claim, "major", f"{problem} A person chose the latter.", fix, source=other.id, rule=rule
        )
    fix = "A person chooses a source, or words the claim to attribute both."
    conflict = Conflict(cited=cited, other=other)
    return case.on_claim(claim, "major", problem, fix, source=other.id, rule=rule, conflict=conflict)
