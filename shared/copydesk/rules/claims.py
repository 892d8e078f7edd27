"""Which rules hold for which kind of claim. The checker and `copydesk verify` share this."""

from collections.abc import Sequence

from copydesk.contracts.draft import Claim
from copydesk.contracts.plan import Part
from copydesk.contracts.tasks import Brief
from copydesk.rules.breach import Breach, Evidence
from copydesk.rules.check import breaches
from copydesk.rules.names import new_names


def claim_breaches(
    claim: Claim, *, cited: Sequence[Evidence], basis: Sequence[Evidence], brief: Brief, part: Part
) -> list[Breach]:
    """A fact that cites passages has only them to go on. Other claims may also repeat the assignment."""
    grounds = [*cited, *basis]
    if claim.quoted:
        verbatim = any(claim.text in each.text for each in grounds)
        fix = "Copy the source's words exactly."
        return [] if verbatim else [Breach("quotation", "It is not the wording of the cited passage.", fix)]
    given = [*brief.subjects]
    if not claim.citations or claim.calculations:
        # Sizes that a writer can see for itself, as in "all three products".
        counts = map(len, (brief.subjects, brief.dimensions, part.questions, basis))
        given += [*_assignment(brief, part), *(str(count) for count in counts if count > 1)]
    language = brief.language
    found = breaches(
        claim.text, grounds, given="\n".join(given), calculations=claim.calculations, language=language
    )
    if basis and not cited:
        known = "\n".join([*given, *(f"{each.context}\n{each.text}" for each in basis)])
        found += new_names(claim.text, known, language=language)
    return found


def _assignment(brief: Brief, part: Part) -> list[str]:
    return [
        *(brief.question, brief.audience, brief.scenario, brief.today.isoformat(), part.title),
        *brief.keywords,
        *(f"{each.name} {each.unit}" for each in brief.dimensions),
        *(f"{each.topic} {each.text}" for each in part.questions),
        *(each.name for each in brief.grades),
    ]
