"""Which rules hold for which kind of claim. The checker and `copydesk verify` share this."""

import re
from collections.abc import Sequence
from dataclasses import replace

from copydesk.contracts.context import SupportingClaim
from copydesk.contracts.draft import BlockKind, Claim
from copydesk.contracts.plan import Part
from copydesk.contracts.tasks import Brief
from copydesk.quantities.periods import years_in
from copydesk.quantities.reading import read_values
from copydesk.rules.check import examine
from copydesk.rules.code import block_breaches, inline_breaches
from copydesk.rules.results import Evidence, RuleResult, Violation
from copydesk.rules.values import StatedValues
from copydesk.rules.worksheet import amounts_of, check_lines, is_share, restates, split_name, value_of
from copydesk.text import mentions

_VERSION = re.compile(r"\d+(?:\.\d+)+")
_NUMBERING = re.compile(r"^\d{1,2}\. ")


def without_numbering(claim: Claim) -> str:
    """A step's or a heading's number is no figure. In a fact it may be the day of a German date."""
    return claim.text if claim.kind == "fact" else _NUMBERING.sub("", claim.text)


def examine_claim(
    claim: Claim,
    *,
    cited: Sequence[Evidence],
    basis: Sequence[SupportingClaim],
    brief: Brief,
    part: Part,
    block: BlockKind = "paragraph",
    label: str = "",
    beneath: Sequence[Evidence] = (),
) -> RuleResult:
    """Applies the rules to a claim of a draft.

    `basis` are the claims that it rests on, and `beneath` the passages that those cite. `label` has a
    table cell's row and column.
    """
    grounds = [*cited, *map(_as_evidence, basis)]
    if claim.quoted:
        verbatim = any(claim.text in text for passage in grounds for text in _wordings(passage))
        altered = Violation("quotation", "It is not the wording of the cited passage.", "Copy it exactly.")
        return RuleResult(() if verbatim else (altered,))
    if block == "code":
        return RuleResult(tuple(block_breaches(claim.text, grounds)))
    given = "\n".join(_given(claim, brief, part, len(basis)))
    lines = claim.worksheet_lines
    stated = StatedValues([*grounds, Evidence(claim.text)] if claim.kind == "assumption" else grounds, given)
    wrong = tuple(check_lines(lines, stated.figures, brief.language)) if lines else ()
    if wrong or claim.kind == "assumption":
        return RuleResult(wrong)
    # A cell that is taken from a table is read with its own row and column.
    labelled = label and not lines and any(passage.row for passage in cited)
    arithmetic = [split_name(line)[1] for line in lines]
    text = without_numbering(claim)
    found = examine(
        f"{label.replace(' / ', ', ')}: {text}" if labelled else text,
        [*grounds, *map(Evidence, (*arithmetic, *_rounded_results(claim, basis, brief.language)))],
        given=given,
        calculations=[calculation for calculation in claim.calculations if calculation not in lines],
        language=brief.language,
        cells=claim.cells,
    )
    kept = [
        violation
        for violation in found.breaches
        if not (
            _is_allowed(violation, claim, beneath, brief)
            or (labelled and _is_in_label(violation, label, text))
        )
    ]
    kept = [
        replace(violation, in_words=True)
        if part.authored and _needs_reading(violation, claim, cited, brief.language)
        else violation
        for violation in kept
    ]
    return replace(found, breaches=(*kept, *inline_breaches(claim.text, [*grounds, Evidence(given)])))


def _needs_reading(violation: Violation, claim: Claim, cited: Sequence[Evidence], language: str) -> bool:
    """Whether a value that the evidence lacks may be right, in a way that only a judge can tell.

    It is the "2" of "step 2" in an author's own reasoning, a version in an identifier, as in `tarn-3-5`,
    or a share in another form, as 73% is of 0.7318.
    """
    if violation.rule not in ("figure", "version"):
        return False
    figures = read_values(violation.missing, language).figures
    if any(is_share(figure, stated) for stated in StatedValues(cited).figures for figure in figures):
        return True
    if not all(figure.bare for figure in figures):
        return False
    if version := _VERSION.match(violation.missing):
        identifier = re.compile(rf"[^\W\d][-_]{version[0].replace('.', '[-_]')}(?!\d)")
        return any(identifier.search(passage.text) for passage in cited)
    return claim.kind != "fact" and any(value_of(figure) in range(11) for figure in figures)


def _is_in_label(violation: Violation, label: str, text: str) -> bool:
    """Whether it faults a figure or version in a cell's label, which is a claim of its own.

    A date there is the cell's period, and so the cell answers for it.
    """
    is_lacking = violation.rule in ("figure", "version") and bool(violation.missing)
    return is_lacking and violation.missing in label and violation.missing not in text


def _as_evidence(support: SupportingClaim) -> Evidence:
    """A claim that another rests on, with the results of its worksheet lines."""
    results = (line.rpartition("=")[2] for line in support.worksheet_lines)
    return Evidence(" ;".join([support.text, *results]), support.under)


def _rounded_results(claim: Claim, basis: Sequence[SupportingClaim], language: str) -> list[str]:
    """The claim's figures that round a result, of its own or of a claim that it rests on."""
    lines = [*claim.worksheet_lines, *(line for support in basis for line in support.worksheet_lines)]
    results = amounts_of(lines, language)
    figures = read_values(claim.text, language).asserted if results else []
    return [figure.text for figure in figures if any(restates(figure, result) for result in results)]


def _wordings(passage: Evidence) -> list[str]:
    table = passage.table
    return [passage.text, *([table.title, *(column.name for column in table.columns)] if table else [])]


def _given(claim: Claim, brief: Brief, part: Part, grounds: int) -> list[str]:
    """What a claim may repeat with no source. A fact that cites passages has only its subjects' names."""
    written = brief.given or ()
    given = [subject for subject in brief.subjects if any(mentions(text, subject) for text in written)]
    if claim.kind == "fact" and claim.citations and not claim.calculations:
        return given
    # Sizes that a writer can see for itself, as in "all 3 products".
    counts = (len(brief.subjects), len(brief.dimensions), len(part.questions), grounds)
    given += [brief.today.isoformat(), *(str(count) for count in counts if count > 1), *written]
    if claim.kind == "absence":
        given += [question.text for question in part.questions if question.id in claim.questions]
    elif (claim.kind == "analysis" and not claim.unmarked) or (claim.kind == "fact" and claim.calculations):
        given.append(brief.scenario)
    return given


def _is_allowed(violation: Violation, claim: Claim, beneath: Sequence[Evidence], brief: Brief) -> bool:
    """Whether a date that the evidence lacks is left to the judge.

    An absence may bound its search, a plan may look ahead, and an analysis may use its facts' passages.
    """
    if violation.rule != "date":
        return False
    is_ahead = min(years_in(violation.missing), default=0) >= brief.today.year
    if claim.kind == "absence" or (is_ahead and claim.kind != "fact"):
        return True
    if claim.kind == "judgement":
        return False
    return bool(claim.basis) and not examine(violation.missing, beneath, language=brief.language).breaches
