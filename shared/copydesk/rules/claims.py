"""Which rules hold for which kind of claim. The checker and `copydesk verify` share this."""

from collections.abc import Sequence
from dataclasses import replace

from copydesk.contracts.draft import BlockKind, Claim
from copydesk.contracts.plan import Part
from copydesk.contracts.tasks import Brief
from copydesk.rules.breach import Breach, Evidence, Examination
from copydesk.rules.check import examine
from copydesk.rules.code import block_breaches, inline_breaches
from copydesk.rules.names import new_names
from copydesk.text import mentions

RULES_VERSION = 3
"""Raise it with any rule that could fail what has passed, and keep that rule from earlier versions."""


def claim_breaches(
    claim: Claim,
    *,
    cited: Sequence[Evidence],
    basis: Sequence[Evidence],
    brief: Brief,
    part: Part,
    version: int = RULES_VERSION,
    block: BlockKind = "paragraph",
    label: str = "",
    beneath: Sequence[Evidence] = (),
) -> list[Breach]:
    found = examine_claim(
        claim,
        cited=cited,
        basis=basis,
        brief=brief,
        part=part,
        version=version,
        block=block,
        label=label,
        beneath=beneath,
    )
    return [*found.breaches]


def examine_claim(
    claim: Claim,
    *,
    cited: Sequence[Evidence],
    basis: Sequence[Evidence],
    brief: Brief,
    part: Part,
    version: int = RULES_VERSION,
    block: BlockKind = "paragraph",
    label: str = "",
    beneath: Sequence[Evidence] = (),
) -> Examination:
    """A fact that cites passages has only them to go on. Other claims may also repeat the user's words.

    `beneath` are the passages that the claims of its basis cite.
    """
    grounds = [*cited, *basis]
    if claim.quoted:
        verbatim = any(claim.text in each.text for each in grounds)
        fix = "Copy the source's words exactly."
        altered = Breach("quotation", "It is not the wording of the cited passage.", fix)
        return Examination(() if verbatim else (altered,))
    if block == "code":
        return Examination(tuple(block_breaches(claim.text, grounds)))
    written = brief.given if version > 1 else None
    given = [each for each in brief.subjects if written is None or any(mentions(w, each) for w in written)]
    if not claim.citations or claim.calculations:
        # Sizes that a writer can see for itself, as in "all three products".
        counts = map(len, (brief.subjects, brief.dimensions, part.questions, basis))
        given += [brief.today.isoformat(), *(str(count) for count in counts if count > 1)]
        given += _assignment(brief, part) if written is None else [*written, *_assumed(claim, brief, part)]
    language = brief.language
    # A cell that is taken from a table is bound to that table's cell by its own row and column.
    labelled = version > 2 and label and any(each.row for each in cited)
    found = examine(
        f"{label.replace(' / ', ', ')}: {claim.text}" if labelled else claim.text,
        grounds,
        given="\n".join(given),
        calculations=claim.calculations,
        language=language,
        bind=version > 2,
    )
    if version > 2 and (settings := inline_breaches(claim.text, [*grounds, Evidence("\n".join(given))])):
        found = replace(found, breaches=(*found.breaches, *settings))
    if claim.kind == "absence" and version > 2:
        # "No change since 2016 was found" only bounds the search.
        years = tuple(each for each in found.breaches if each.rule == "date" and each.value.isdecimal())
        breaches = tuple(each for each in found.breaches if each not in years)
        found = replace(found, breaches=breaches, doubts=(*found.doubts, *years))
    # Advice may name what general practice does, and brings no date of its own.
    if basis and not cited and claim.kind != "judgement":
        found = _dated_from_beneath(found, beneath, language)
        titles, facts = (each.about for each in beneath), (f"{each.context}\n{each.text}" for each in basis)
        known = "\n".join([*given, *brief.subjects, *facts, *titles])
        names = new_names(claim.text, known, language=language)
        return replace(found, doubts=(*found.doubts, *names))
    return found


def _dated_from_beneath(found: Examination, beneath: Sequence[Evidence], language: str) -> Examination:
    """A fact often says less of its period than its passage does, so code cannot be sure of such a date."""
    undated = [each for each in found.breaches if each.rule == "date" and not each.contradicts]
    sourced = [each for each in undated if not examine(each.value, beneath, language=language).breaches]
    message = "The claim says “{}”; its facts do not, though a passage beneath them does."
    doubts = (replace(each, message=message.format(each.value)) for each in sourced)
    breaches = tuple(each for each in found.breaches if each not in sourced)
    return replace(found, breaches=breaches, doubts=(*found.doubts, *doubts))


def _assumed(claim: Claim, brief: Brief, part: Part) -> list[str]:
    """The planner's words that a claim may repeat without stating them as fact."""
    if claim.kind == "absence":
        return [each.text for each in part.questions if each.id in claim.questions]
    return (
        [brief.scenario] if claim.kind == "analysis" or (claim.kind == "fact" and claim.calculations) else []
    )


def _assignment(brief: Brief, part: Part) -> list[str]:
    """In the first version of the rules, all of the plan counted as given."""
    return [
        *(brief.question, brief.audience, brief.scenario, part.title),
        *brief.keywords,
        *(f"{each.name} {each.unit}" for each in brief.dimensions),
        *(f"{each.topic} {each.text}" for each in part.questions),
        *(each.name for each in brief.grades),
    ]
