"""Which rules hold for which kind of claim. The checker and `copydesk verify` share this."""

from collections.abc import Sequence

from copydesk.contracts.draft import Claim
from copydesk.rules.breach import Breach, Evidence
from copydesk.rules.check import breaches
from copydesk.rules.names import new_names


def claim_breaches(
    claim: Claim,
    *,
    cited: Sequence[Evidence],
    basis: Sequence[Evidence],
    subjects: Sequence[str],
    request: str,
    counts: Sequence[int] = (),
    language: str = "en",
) -> list[Breach]:
    """A fact that cites passages has only them to go on. Other claims may also repeat the `request`.

    `counts` are sizes that a writer can see for itself, such as the number of subjects.
    """
    grounds = [*cited, *basis]
    if claim.quoted:
        verbatim = any(claim.text in each.text for each in grounds)
        fix = "Copy the source's words exactly."
        return [] if verbatim else [Breach("quotation", "It is not the wording of the cited passage.", fix)]
    given = "\n".join(subjects)
    if not claim.citations or claim.calculations:
        given = "\n".join([request, *map(str, [*counts, len(basis)])])
    found = breaches(claim.text, grounds, given=given, calculations=claim.calculations, language=language)
    if basis and not cited:
        known = "\n".join([request, *(f"{each.context}\n{each.text}" for each in basis)])
        found += new_names(claim.text, known, language=language)
    return found
