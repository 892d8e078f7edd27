"""The rules, run again on every claim that a bundle's log calls supported."""

from collections.abc import Iterator, Mapping

from copydesk.contracts.sources import Excerpt
from copydesk.rules import Evidence
from copydesk.rules.claims import RULES_VERSION, claim_breaches
from copydesk.runs.audit import inline_evidence
from copydesk.runs.brief import brief_of
from copydesk.runs.standing import ClaimStatuses
from copydesk.runs.state import RunState


def broken_rules(state: RunState, excerpts: Mapping[str, Excerpt]) -> Iterator[str]:
    """By the rules that each claim was checked with.

    A claim that a person accepted is exempt, and one that is in doubt is already marked.
    """
    return _breaches(state, excerpts, newest=False)


def newer_rules(state: RunState, excerpts: Mapping[str, Excerpt]) -> Iterator[str]:
    """What today's rules say of claims that passed earlier ones."""
    known = set(broken_rules(state, excerpts))
    found = (each for each in _breaches(state, excerpts, newest=True) if each not in known)
    return (f"By a rule that is newer than its check, {each}" for each in found)


def _breaches(state: RunState, excerpts: Mapping[str, Excerpt], *, newest: bool) -> Iterator[str]:
    statuses, contexts = ClaimStatuses(state), state.contexts()
    for part in state.parts.values():
        brief = brief_of(state, part.id)
        known = {**excerpts, **{each.id: each for each in inline_evidence(state, part)}}
        for claim in part.claims.values():
            ruling = statuses.ruling(claim.id)
            if not ruling or statuses.own(claim.id) != "supported":
                continue
            if newest and ruling.rules_version >= RULES_VERSION:
                continue
            missing = [each for each in claim.citations if each not in known]
            missing += [each for each in claim.basis if each not in contexts]
            if missing:
                yield f"claim {claim.id}: it rests on {missing[0]}, which is not in the bundle."
            elif claim.kind in ("fact", "analysis") and not (claim.citations or claim.basis):
                yield f"claim {claim.id}: it rests on nothing."
            else:
                beneath = (each for ground in contexts[claim.id].basis for each in ground.citations)
                found = claim_breaches(
                    claim,
                    cited=[Evidence.of(known[each]) for each in claim.citations],
                    basis=[Evidence(each.text, each.under) for each in contexts[claim.id].basis],
                    brief=brief,
                    part=part.part,
                    block=contexts[claim.id].block,
                    label=contexts[claim.id].label,
                    beneath=[Evidence.of(known[each]) for each in beneath if each in known],
                    version=RULES_VERSION if newest else ruling.rules_version,
                )
                yield from (
                    f"claim {claim.id}: it breaks the {each.rule} rule. {each.message}" for each in found
                )
