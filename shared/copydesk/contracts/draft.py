"""Drafts, which are blocks of claims, and the patches that change them."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping
from typing import Literal, Self

from pydantic import model_validator

from copydesk.contracts.base import Contract
from copydesk.contracts.tables import sparse

ClaimKind = Literal["fact", "analysis", "absence", "prose", "judgement", "assumption"]
BlockKind = Literal["heading", "paragraph", "list", "table", "chart", "caption", "code"]
ChartForm = Literal["bars", "line"]
GRIDS: tuple[BlockKind, ...] = ("table", "chart")
UNCITABLE_KINDS: tuple[ClaimKind, ...] = ("prose", "judgement")
"""The kinds of claim that no other may rest on."""
ClaimStatus = Literal["supported", "unsupported", "disputed", "unchecked", "accepted"]


def is_sound(status: ClaimStatus) -> bool:
    """Whether a claim with this status may be published."""
    return status in ("supported", "accepted")


def part_of(claim_id: str) -> str:
    """The id of a claim's part: `p2` for `p2.c7`."""
    return claim_id.partition(".")[0]


def claim_id_in(part_id: str, number: int) -> str:
    return f"{part_id}.c{number}"


def worksheet_lines(calculations: Collection[str]) -> tuple[str, ...]:
    return tuple(calculation for calculation in calculations if "=" in calculation)


class NamedCell(Contract):
    """The table cell that a figure of a claim comes from, as a model named it."""

    figure: str
    """As the claim writes it."""
    passage: str
    """The id of the row."""
    column: str
    period: str = ""
    """The claim's words for the figure's period."""
    negative: bool = False
    """The claim's words give the figure a minus sign, as "a loss of" does."""


class Claim(Contract):
    """A sentence, a heading or a table cell."""

    id: str
    kind: ClaimKind
    text: str
    citations: tuple[str, ...] = ()
    """Passage ids."""
    basis: tuple[str, ...] = ()
    """Ids of the claims that it restates or reasons from."""
    calculations: tuple[str, ...] = ()
    """Arithmetic behind a computed figure, which code works out again."""
    questions: tuple[str, ...] = ()
    """The planned questions that it answers or, for an absence, leaves open."""
    quoted: bool = False
    """The whole text is the source's own wording."""
    cells: tuple[NamedCell, ...] = sparse(())
    unmarked: bool = sparse(False)
    """Its passages are for the checker, and the text shows no citation. It may be only a signpost."""
    bold: str = sparse("")
    """The words of its text that are set in bold."""
    continues: bool = sparse(False)
    """In a list: it is a further sentence of the item before it."""

    @property
    def may_be_signpost(self) -> bool:
        return self.kind == "prose" or self.unmarked

    @property
    def worksheet_lines(self) -> tuple[str, ...]:
        """Those of its calculations that state their result, such as `$49 × 12 = $588`."""
        return worksheet_lines(self.calculations)

    @property
    def gives_figures(self) -> bool:
        """Whether it assumes or works out figures, which other claims may then use."""
        return self.kind == "assumption" or bool(self.worksheet_lines)

    @property
    def answers(self) -> tuple[str, ...]:
        """The questions that it answers from the sources."""
        return self.questions if self.kind == "fact" or (self.kind == "analysis" and self.citations) else ()

    def rests_on(self, claim_id: str, claims: Mapping[str, "Claim"]) -> bool:
        """Whether that claim is beneath this one, directly or through others."""
        beneath = [*self.basis]
        for key in beneath:
            beneath += [more for more in (claims[key].basis if key in claims else ()) if more not in beneath]
        return claim_id in beneath


class Block(Contract):
    kind: BlockKind
    claims: tuple[Claim, ...]
    """A table's cells come row by row, starting with the header row."""
    level: int = 0
    """Of a heading: 1 is the report's title and 2 a part's."""
    columns: int = 0
    closing: bool = False
    """In the summary part: this block goes after the other parts, and not before them."""
    ordered: bool = sparse(False)
    """Of a list: its items are numbered."""
    form: ChartForm | None = sparse(None)
    """Of a chart: bars for subjects, or a line for periods."""

    @model_validator(mode="after")
    def _has_its_shape(self) -> Self:
        if self.kind in ("heading", "caption", "code") and len(self.claims) != 1:
            raise ValueError(f"a {self.kind} is one claim")
        if self.kind in GRIDS and (self.columns < 1 or len(self.claims) % self.columns):
            raise ValueError("every row of a table needs the same number of cells")
        return self

    @property
    def rows(self) -> list[tuple[Claim, ...]]:
        return [self.claims[at : at + self.columns] for at in range(0, len(self.claims), self.columns)]

    def headers(self, position: int) -> tuple[Claim, ...]:
        """The row and column headers that give a table cell its meaning. Any other claim has none."""
        if self.kind not in GRIDS or position < self.columns or position % self.columns == 0:
            return ()
        column = position % self.columns
        return self.claims[position - column], self.claims[column]

    def label(self, position: int) -> str:
        """Those headers as text, such as `Team / Price`."""
        return " / ".join(header.text for header in self.headers(position))


class PlacedClaim(Contract):
    """A claim with its surroundings."""

    claim: Claim
    block: BlockKind
    headings: tuple[Claim, ...]
    """The headings over it, outermost first. A heading is over itself."""
    label: str = ""

    @property
    def section(self) -> str:
        return self.headings[-1].text if self.headings else ""


class Draft(Contract):
    output: Literal["draft"] = "draft"
    part: str
    blocks: tuple[Block, ...]
    issued: int
    """How many claim ids have been given out, so that none is used twice."""

    @property
    def claims(self) -> dict[str, Claim]:
        return {claim.id: claim for block in self.blocks for claim in block.claims}

    @property
    def version(self) -> str:
        """A hash of the text and citations. A decision names it to show which draft the person saw."""
        return digest([[claim.id, claim.text, claim.citations] for claim in self.claims.values()])

    def using_figures_of(self, claim_ids: Collection[str]) -> list[str]:
        """The other claims that use a figure which these assume or work out, directly or in further steps."""
        claims = self.claims
        found = [claim_id for claim_id in claim_ids if claim_id in claims]
        for used in found:
            if claims[used].gives_figures:
                found += [key for key, claim in claims.items() if used in claim.basis and key not in found]
        return [claim_id for claim_id in found if claim_id not in claim_ids]

    def placed(self) -> Iterator[PlacedClaim]:
        """Each claim with its headings, in reading order."""
        above: list[Block] = []
        for block in self.blocks:
            if block.kind == "heading":
                above = [*(each for each in above if each.level < block.level), block]
            headings = tuple(block.claims[0] for block in above)
            for position, claim in enumerate(block.claims):
                yield PlacedClaim(
                    claim=claim, block=block.kind, headings=headings, label=block.label(position)
                )


class Edit(Contract):
    op: Literal["replace", "delete", "insert", "insert_paragraph", "move"]
    target: str
    """The claim to replace, delete or move, or the one after which to insert."""
    claims: tuple[Claim, ...] = ()
    """New claims. Their ids are labels that hold only within the patch."""
    after: str = ""
    """Where a moved claim goes."""


class Patch(Contract):
    output: Literal["patch"] = "patch"
    edits: tuple[Edit, ...]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
