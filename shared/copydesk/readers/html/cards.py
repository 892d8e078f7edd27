"""Pricing cards: the boxes of a page in which a name, a price and features belong together."""

from dataclasses import dataclass, field

from copydesk.contracts.sources import MAX_PASSAGE_CHARS
from copydesk.readers.passages import Block, is_fragment
from copydesk.readers.typography import is_price, own_words

_MOST_BLOCKS = 60
_MOST_CHARS = 2_500


@dataclass(slots=True)
class Box:
    """An element, as the range of blocks that it holds."""

    start: int
    classes: frozenset[str] = frozenset()
    end: int = 0
    children: list["Box"] = field(default_factory=list)
    cards: list["Box"] = field(default_factory=list)

    def close(self, blocks: list[Block]) -> None:
        """Decide whether this is a card, a grid of cards or neither. Its children are closed already."""
        self.end = len(blocks)
        priced = [child for child in self.children if child.cards]
        self.cards = [card for child in priced for card in child.cards]
        looks = [child.classes for child in priced[:8] if child.classes and child.cards == [child]]
        # A plan without a price ("Contact us") is known by looking like its neighbours.
        unpriced = [
            child
            for child in self.children
            if not child.cards
            and any(child.classes and (child.classes <= look or look <= child.classes) for look in looks)
            and child.end - child.start > 1
            and child._fits(blocks)
        ]
        if unpriced:
            self.cards = sorted(self.cards + unpriced, key=lambda card: card.start)
        elif len(self.cards) <= 1 and self._fits(blocks):
            own = blocks[self.start : self.end]
            if any(is_price(block.text) for block in own) and _name(own) and self._has_one_subject(own):
                self.cards = [self]
        self.children = []

    def _fits(self, blocks: list[Block]) -> bool:
        if self.end - self.start > _MOST_BLOCKS:
            return False
        own = blocks[self.start : self.end]
        prose = all(block.kind in ("heading", "text", "item") for block in own)
        return (
            prose
            and len({block.within for block in own}) < 2
            and sum(len(block.text) for block in own) <= _MOST_CHARS
        )

    def _has_one_subject(self, own: list[Block]) -> bool:
        headings = [block for block in own if block.kind == "heading" and not is_price(block.text)]
        if any(heading.level == 1 for heading in headings[:1]) and (self.cards or len(own) > 8):
            return False
        prices = [at for at, block in enumerate(own) if is_price(block.text)]
        # Names and prices that alternate in one flat box are several plans.
        if _name(own[prices[0] : prices[-1]]):
            return False
        return len(headings) <= 1 or all(block.level > headings[0].level > 2 for block in headings[1:])


def _name(blocks: list[Block]) -> str:
    names = [b for b in blocks if is_fragment(b.text) and own_words(b.text) and not is_price(b.text)]
    headings = [block for block in names if block.kind == "heading"]
    return (headings or names)[0].text if names else ""


def with_cards(blocks: list[Block], page: Box) -> list[Block]:
    """The blocks, with each card's joined into one."""
    joined: list[Block] = []
    at = 0
    for card in page.cards:
        own = blocks[card.start : card.end]
        name = _name(own)
        titled = any(block.kind == "heading" and block.text == name for block in own)
        text = "\n".join(block.text for block in own)
        links = tuple(link for block in own for link in block.links)
        label = name if titled or len(text) > MAX_PASSAGE_CHARS else ""
        joined += [
            *blocks[at : card.start],
            Block("card", text, label=label, links=links, within=own[0].within),
        ]
        at = card.end
    return joined + blocks[at:]
