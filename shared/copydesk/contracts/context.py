"""A claim in its context: the one value that a judge is shown and that its ruling covers.

Logs hold these digests, so what goes into them is part of the log's format. To change it, raise
the version in `copydesk.runs.log` and keep the old recipe in a migration.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, assert_never

from copydesk.contracts.base import Contract
from copydesk.contracts.draft import Block, BlockKind, Claim, ClaimKind, Draft, digest
from copydesk.contracts.tables import sparse

_REFERRING_WORDS = frozenset(
    """it its they their them he his she her this these that those both such former latter same
    er es sie dies diese dieser dieses deren dessen il ils elle elles ce cet cette ces celui celle ceux
    él ella ellos ellas este esta esto estos estas su sus""".split()  # noqa: SIM905
)
_OPENING_WORDS = 5


class ClaimHashes(NamedTuple):
    """A claim's three hashes, from the one that covers most to the one that covers least."""

    fingerprint: str
    """Of the claim with all its context. A pass or an acceptance lasts while this is the same."""
    content_hash: str
    """Of all but the sentences before it. A factual issue lasts while this is the same."""
    text_hash: str
    """Of its text alone. A conflict or a style result lasts while this is the same."""


class PrecedingSentence(Contract):
    """A sentence that a later one could refer to."""

    id: str
    text: str


class SupportingClaim(Contract):
    """A claim that another rests on, as the judge is shown it."""

    id: str
    kind: ClaimKind
    text: str
    under: str = ""
    """The headings and table headers over it."""
    after: tuple[PrecedingSentence, ...] = ()
    """The sentences before it, if it opens by referring back to them."""
    citations: tuple[str, ...] = ()
    """Its own passages, and those of the claims that it rests on."""
    worksheet_lines: tuple[str, ...] = sparse(())


class ClaimContext(NamedTuple):
    """A claim with everything around it that can change its meaning."""

    claim: Claim
    block: BlockKind
    headings: tuple[str, ...]
    """The headings over it, outermost first."""
    label: str
    """The headers of a table's cell."""
    after: tuple[PrecedingSentence, ...]
    """The sentences before it that it could refer to."""
    basis: tuple[SupportingClaim, ...]

    @property
    def under(self) -> str:
        return " > ".join(filter(None, [*self.headings, self.label]))

    @property
    def passages(self) -> tuple[str, ...]:
        """The ids of its own passages, and of those that its basis cites."""
        beneath = (citation for ground in self.basis for citation in ground.citations)
        return tuple(dict.fromkeys([*self.claim.citations, *beneath]))

    def as_support(self) -> SupportingClaim:
        """This claim as it is shown to the judge of one that rests on it."""
        claim = self.claim
        after = self.after if _refers_back(claim.text) else ()
        return SupportingClaim(
            id=claim.id,
            kind=claim.kind,
            text=claim.text,
            under=self.under,
            after=after,
            citations=self.passages,
            worksheet_lines=claim.worksheet_lines,
        )

    def hashes(self) -> ClaimHashes:
        """Hash the claim three ways. What goes into these is part of the log's format."""
        claim = self.claim
        text_hash = digest([claim.id, claim.text])
        own: list[object] = [claim.kind, claim.quoted, claim.citations, claim.basis, claim.calculations]
        own += [cell.model_dump_json() for cell in claim.cells]
        searched = claim.questions if claim.kind == "absence" else ()
        basis = [[claim.id, claim.kind, claim.text, claim.under, claim.citations] for claim in self.basis]
        content_hash = digest([text_hash, own, searched, self.block, self.headings, self.label, basis])
        before = [
            [sentence.text for sentence in after] for after in (self.after, *(b.after for b in self.basis))
        ]
        return ClaimHashes(digest([content_hash, before]), content_hash, text_hash)


def in_context(
    draft: Draft, elsewhere: Mapping[str, SupportingClaim] | None = None
) -> dict[str, ClaimContext]:
    """Each claim of a draft with its context, by id. `elsewhere` has other parts' claims for its basis."""
    bare = {context.claim.id: context for context in _without_basis(draft)}
    done: dict[str, ClaimContext] = {}

    def whole(claim_id: str) -> ClaimContext:
        if claim_id not in done:
            # Entered first without its basis, so that a claim that rests on itself comes to an end.
            done[claim_id] = own = bare[claim_id]
            if own.claim.basis:
                done[claim_id] = own._replace(basis=tuple(filter(None, map(ground, own.claim.basis))))
        return done[claim_id]

    def ground(claim_id: str) -> SupportingClaim | None:
        return whole(claim_id).as_support() if claim_id in bare else (elsewhere or {}).get(claim_id)

    return {claim_id: whole(claim_id) for claim_id in bare}


def _without_basis(draft: Draft) -> Iterator[ClaimContext]:
    """Each claim with its headings and the sentences before it, in reading order."""
    above: list[Block] = []
    previous: tuple[PrecedingSentence, ...] = ()
    signposted = False
    for last, block in zip([None, *draft.blocks], draft.blocks, strict=False):
        if block.kind == "heading":
            above = [each for each in above if each.level < block.level]
        headings = tuple(block.claims[0].text for block in above)
        said = tuple(PrecedingSentence(id=claim.id, text=claim.text) for claim in block.claims)
        match block.kind:
            case "heading":
                above.append(block)
                # A part is written to stand alone. A subheading does not stop a pronoun.
                previous = previous if block.level > 2 else ()
                preceding = [previous if _refers_back(said[0].text) else ()]
            case "table" | "chart":
                headings += (
                    tuple(claim.text for claim in last.claims) if last and last.kind == "caption" else ()
                )
                preceding = [
                    previous if signposted or _refers_back(sentence.text) else () for sentence in said
                ]
            case "caption" | "code":
                preceding = [previous]
            case "paragraph" | "list":
                # "It is hosted. It has no audit log.": the second refers to whatever the first does.
                continues = any(
                    claim.may_be_signpost or _refers_back(claim.text) for claim in block.claims[:1]
                )
                lead_in = previous if continues or signposted or block.kind == "list" else ()
                preceding = [(*(lead_in if at else previous), *said[:at]) for at in range(len(said))]
                previous = (*lead_in, *said)
            case _:
                assert_never(block.kind)
        # "Now to the other product." sets the subject of all that comes next.
        signposted = block.kind == "paragraph" and any(claim.may_be_signpost for claim in block.claims[-1:])
        for at, claim in enumerate(block.claims):
            yield ClaimContext(claim, block.kind, headings, block.label(at), preceding[at], ())


def _refers_back(text: str) -> bool:
    """Whether a sentence has a pronoun or the like among its first words."""
    return not _REFERRING_WORDS.isdisjoint(re.findall(r"\w+", text[:120].lower())[:_OPENING_WORDS])
