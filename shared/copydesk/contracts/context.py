"""A claim in its context: the one value that a judge is shown and that its ruling covers.

Logs hold these digests, so what goes into them is part of the log's format. To change it, raise
the version in `copydesk.runs.log` and keep the old recipe in a migration.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, assert_never

from copydesk.contracts.base import Contract
from copydesk.contracts.draft import Block, BlockKind, Claim, ClaimKind, Draft, digest

_LEANING = frozenset(
    """it its they their them he his she her this these that those both such former latter same
    er es sie dies diese dieser dieses deren dessen il ils elle elles ce cet cette ces celui celle ceux
    él ella ellos ellas este esta esto estos estas su sus""".split()  # noqa: SIM905
)
_OPENING_WORDS = 5


class Marks(NamedTuple):
    """Digests of a claim, from the one that covers most to the one that covers least."""

    fingerprint: str
    """All of it. A pass or an acceptance lasts as long as this."""
    substance: str
    """All but the sentences before it. A factual issue lasts as long as this."""
    wording: str
    """Its text. A conflict, or what the panel said, lasts as long as this."""


class Earlier(Contract):
    """A sentence that a later one could refer to."""

    id: str
    text: str


class Ground(Contract):
    """A claim as the judge sees it beneath another."""

    id: str
    kind: ClaimKind
    text: str
    under: str = ""
    after: tuple[Earlier, ...] = ()
    """Only if it opens by referring back."""
    citations: tuple[str, ...] = ()
    """Its own, and those of the claims beneath it."""


class InContext(NamedTuple):
    claim: Claim
    block: BlockKind
    headings: tuple[str, ...]
    """Outermost first."""
    label: str
    """The headers of a table's cell."""
    after: tuple[Earlier, ...]
    basis: tuple[Ground, ...]

    @property
    def under(self) -> str:
        return " > ".join(filter(None, [*self.headings, self.label]))

    @property
    def passages(self) -> tuple[str, ...]:
        beneath = (each for ground in self.basis for each in ground.citations)
        return tuple(dict.fromkeys([*self.claim.citations, *beneath]))

    def as_ground(self) -> Ground:
        claim = self.claim
        after = self.after if _leans_back(claim.text) else ()
        return Ground(
            id=claim.id,
            kind=claim.kind,
            text=claim.text,
            under=self.under,
            after=after,
            citations=self.passages,
        )

    def marks(self) -> Marks:
        claim = self.claim
        wording = digest([claim.id, claim.text])
        own: list[object] = [claim.kind, claim.quoted, claim.citations, claim.basis, claim.calculations]
        own += [cell.model_dump_json() for cell in claim.cells]
        searched = claim.questions if claim.kind == "absence" else ()
        basis = [[each.id, each.kind, each.text, each.under, each.citations] for each in self.basis]
        substance = digest([wording, own, searched, self.block, self.headings, self.label, basis])
        before = [[each.text for each in after] for after in (self.after, *(b.after for b in self.basis))]
        return Marks(digest([substance, before]), substance, wording)


def in_context(draft: Draft, elsewhere: Mapping[str, Ground] | None = None) -> dict[str, InContext]:
    """By claim, in reading order. `elsewhere` has the claims of other parts that it may rest on."""
    bare = {each.claim.id: each for each in _surroundings(draft)}
    done: dict[str, InContext] = {}

    def whole(claim_id: str) -> InContext:
        if claim_id not in done:
            # Entered first without its basis, so that a claim that rests on itself comes to an end.
            done[claim_id] = own = bare[claim_id]
            if own.claim.basis:
                done[claim_id] = own._replace(basis=tuple(filter(None, map(ground, own.claim.basis))))
        return done[claim_id]

    def ground(claim_id: str) -> Ground | None:
        return whole(claim_id).as_ground() if claim_id in bare else (elsewhere or {}).get(claim_id)

    return {claim_id: whole(claim_id) for claim_id in bare}


def _surroundings(draft: Draft) -> Iterator[InContext]:
    above: list[Block] = []
    previous: tuple[Earlier, ...] = ()
    announced = False
    for last, block in zip([None, *draft.blocks], draft.blocks, strict=False):
        if block.kind == "heading":
            above = [each for each in above if each.level < block.level]
        headings = tuple(each.claims[0].text for each in above)
        said = tuple(Earlier(id=claim.id, text=claim.text) for claim in block.claims)
        match block.kind:
            case "heading":
                above.append(block)
                # A part is written to stand alone. A subheading does not stop a pronoun.
                previous = previous if block.level > 2 else ()
                afters = [previous if _leans_back(said[0].text) else ()]
            case "table" | "chart":
                headings += (
                    tuple(each.text for each in last.claims) if last and last.kind == "caption" else ()
                )
                afters = [previous if announced or _leans_back(each.text) else () for each in said]
            case "caption" | "code":
                afters = [previous]
            case "paragraph" | "list":
                # "It is hosted. It has no audit log.": the second hangs on whatever the first does.
                hangs = any(each.kind == "prose" or _leans_back(each.text) for each in block.claims[:1])
                lead_in = previous if hangs or announced or block.kind == "list" else ()
                afters = [(*(lead_in if at else previous), *said[:at]) for at in range(len(said))]
                previous = (*lead_in, *said)
            case _:
                assert_never(block.kind)
        # "Now to the other product." sets the subject of all that comes next.
        announced = block.kind == "paragraph" and any(each.kind == "prose" for each in block.claims[-1:])
        for at, claim in enumerate(block.claims):
            yield InContext(claim, block.kind, headings, block.label(at), afters[at], ())


def _leans_back(text: str) -> bool:
    return not _LEANING.isdisjoint(re.findall(r"\w+", text[:120].lower())[:_OPENING_WORDS])
