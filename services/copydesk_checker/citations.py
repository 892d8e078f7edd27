"""Audits a document's own citations: where they lead, and whether another source says it instead."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from copydesk.bus.library import Catalogue
from copydesk.contracts.draft import Claim
from copydesk.contracts.request import Statement
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.verdict import CheckerIssue
from copydesk.rules import RuleResult
from copydesk.rules.find_evidence import evidence_for
from copydesk.service.library import Library
from copydesk_checker.context import CheckContext

_UNRELATED_BELOW = 0.5


def dead_ends(
    check: CheckContext, claim: Claim, statement: Statement, catalogue: Catalogue
) -> Iterator[CheckerIssue]:
    causes = {problem.uri: problem.cause for problem in catalogue.problems if not problem.partial}
    unread = [
        f"It cites {link}, which could not be read: {causes.get(link, 'no reason is known').rstrip('.')}."
        for link in statement.links
        if not catalogue.named([link])
    ]
    for problem in (*statement.broken, *unread):
        fix = "Mend the citation, or give the source as a file."
        yield check.on_claim(claim, "major", problem, fix, rule="citation", finding="could_not_check")


def is_unbacked(issues: Collection[CheckerIssue], rules: RuleResult, overlap: float | None) -> bool:
    """Whether the cited source fails the claim. With no judge, it must lack a value or most of the words."""
    findings = {issue.finding for issue in issues if not issue.conflict}
    if "unjudged" in findings:
        return bool(rules.breaches) or (overlap or 0) < _UNRELATED_BELOW
    return not findings.isdisjoint(("not_found", "contradicted"))


async def elsewhere(
    check: CheckContext, claims: list[Claim], catalogue: Catalogue, library: Library
) -> CheckContext:
    """The same draft, in which these claims cite the best passages of the sources that they do not cite."""
    found: dict[str, list[Excerpt]] = {}
    for claim in claims:
        statement = check.work.citing[claim.id]
        cited = catalogue.named(statement.links)
        if len(cited) < len(catalogue.sources):
            found[claim.id] = await evidence_for(library, claim.text, about=statement.about, without=cited)
    return _citing(check, {key: each for key, each in found.items() if each})


def _citing(check: CheckContext, found: Mapping[str, list[Excerpt]]) -> CheckContext:
    def cited_anew(claim: Claim) -> Claim:
        passages = tuple(excerpt.id for excerpt in found.get(claim.id, ()))
        return claim.model_copy(update={"citations": passages or claim.citations})

    draft = check.work.draft
    blocks = tuple(
        block.model_copy(update={"claims": tuple(map(cited_anew, block.claims))}) for block in draft.blocks
    )
    settled = tuple(each for each in draft.claims if each not in found)
    work = check.work.model_copy(
        update={"draft": draft.model_copy(update={"blocks": blocks}), "settled": settled}
    )
    excerpts = check.excerpts | {excerpt.id: excerpt for passages in found.values() for excerpt in passages}
    return replace(check, work=work, excerpts=excerpts)


def miscited(
    check: CheckContext, claim: Claim, own: list[CheckerIssue], backing: list[Excerpt]
) -> CheckerIssue:
    cited = ", ".join(check.work.citing[claim.id].links)
    others = ", ".join(dict.fromkeys(excerpt.source.uri for excerpt in backing))
    differing = [issue.problem for issue in own if issue.finding == "contradicted"]
    problem = " ".join([f"It cites {cited}, which does not support it; {others} does.", *differing])
    return check.on_claim(
        claim, "major", problem, f"Cite {others}.", rule="citation", source=backing[0].id, finding="miscited"
    )
