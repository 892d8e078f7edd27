"""Leaving out the headings that have lost all that stood under them."""

from collections.abc import Collection, Sequence

from copydesk.contracts.draft import Block


def without_empty_sections(blocks: Sequence[Block], needed: Collection[str]) -> list[Block]:
    """No claim stands under such a heading, so no ruling's context changes when it goes."""
    kept: list[Block] = []
    for block in reversed(blocks):
        section = block.kind == "heading" and block.level > 1 and block.claims[0].id not in needed
        ends_at_once = not kept or (kept[-1].kind == "heading" and kept[-1].level <= block.level)
        if not (section and ends_at_once):
            kept.append(block)
    return kept[::-1] or [*blocks[:1]]
