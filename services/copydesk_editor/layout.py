"""Assembling a first draft, with claim ids given by code."""

from collections.abc import Iterable

from copydesk.contracts.draft import Block, BlockKind, ChartForm, Claim, Draft, claim_id_in


def prose(text: str) -> Claim:
    return Claim(id="", kind="prose", text=" ".join(text.split()))


class Layout:
    """A claim may arrive with a label for an id, by which others rest on it."""

    def __init__(self, part: str) -> None:
        self._part = part
        self._blocks: list[Block] = []
        self.closing = False
        """Whether what is added now comes after the other parts."""

    def heading(self, text: str, level: int, *, advice: bool = False) -> None:
        """With `advice`, it heads the author's own advice."""
        claim = prose(text).model_copy(update={"kind": "judgement"}) if advice else prose(text)
        self._blocks.append(Block(kind="heading", claims=(claim,), level=level, closing=self.closing))

    def add(
        self,
        kind: BlockKind,
        claims: Iterable[Claim],
        columns: int = 0,
        form: ChartForm | None = None,
        *,
        ordered: bool = False,
    ) -> None:
        if claims := tuple(claims):
            self._blocks.append(
                Block(
                    kind=kind,
                    claims=claims,
                    columns=columns,
                    closing=self.closing,
                    form=form,
                    ordered=ordered,
                )
            )

    def draft(self) -> Draft:
        claims = [claim for block in self._blocks for claim in block.claims]
        ids = [claim_id_in(self._part, number) for number in range(1, len(claims) + 1)]
        labelled = {claim.id: new for claim, new in zip(claims, ids, strict=True) if claim.id}
        numbered = (
            claim.model_copy(update={"id": new, "basis": tuple(labelled.get(b, b) for b in claim.basis)})
            for claim, new in zip(claims, ids, strict=True)
        )
        blocks = [
            block.model_copy(update={"claims": tuple(next(numbered) for _ in block.claims)})
            for block in self._blocks
        ]
        return Draft(part=self._part, blocks=tuple(blocks), issued=len(claims))
