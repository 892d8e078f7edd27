"""False claims that test the judge. They exist only within one batch, and nothing else ever sees them."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from random import Random

from copydesk.contracts.base import Contract, Message
from copydesk.contracts.context import ClaimContext, PrecedingSentence
from copydesk.contracts.sources import Excerpt, Passage
from copydesk.text import sentences, terms
from copydesk_checker.context import CheckContext
from copydesk_checker.judge_test.false_claims import falsehoods, is_negated, misplaced

_REAL_TO_ONE_FALSE = 25
_USED = 0.6
_PROSE = ("paragraph", "list")


class Planted(Contract):
    text: str
    passage: str
    """The one that contradicts it."""
    host: str
    """The real claim whose headings and way of citing it borrows."""
    position: int

    def in_context(self, host: ClaimContext, before: ClaimContext | None, claim_id: str) -> ClaimContext:
        """The claim as it would stand in the draft, as the next sentence after `before`."""
        direct = bool(host.claim.citations)
        basis = () if direct else tuple(claim for claim in host.basis if self.passage in claim.citations)[:1]
        claim = host.claim.model_copy(
            update={
                "id": claim_id,
                "kind": "fact",
                "text": self.text,
                "citations": (self.passage,) if direct or not basis else (),
                "basis": tuple(claim.id for claim in basis),
                "calculations": (),
            }
        )
        after = host.after
        if before and before.under == host.under and before.block in _PROSE:
            after = (*before.after, PrecedingSentence(id=before.claim.id, text=before.claim.text))
        return host._replace(claim=claim, basis=basis, after=after)


class Planting(Message):
    """A batch's false claims. They are stored, so that a retry matches the judge's stored reply."""

    claims: tuple[Planted, ...]


def plant(
    check: CheckContext, batch: Sequence[ClaimContext], shown: Sequence[Excerpt], wanted: int, seed: str
) -> Planting:
    """Makes the batch's false claims: at least one if the passages allow, and best from unused sentences."""
    random = Random(seed)
    drafted = [set(terms(claim.text)) for claim in check.work.draft.claims.values()]
    stated = "\n".join(
        [*(excerpt.passage.text for excerpt in shown), *(context.claim.text for context in batch)]
    )
    hosts = [context for context in batch if context.block not in ("heading", "code")]
    # A table's cell has a row and a column that no other claim has.
    hosts = [context for context in hosts if context.block in _PROSE] or hosts
    options: dict[str, tuple[tuple[bool, bool, int, float], str, ClaimContext]] = {}
    negated = set()
    for excerpt in shown if hosts else ():
        citing = [context for context in hosts if excerpt.id in context.passages]
        for sentence, made in _falsified(excerpt.passage):
            false = [each for each in made if each not in stated]
            random.shuffle(false)
            for nth, text in enumerate(false):
                words = set(terms(sentence))
                used = any(len(words & each) >= _USED * len(words) for each in drafted)
                rank = (not citing, used, nth, random.random())
                options[text] = (rank, excerpt.id, random.choice(citing or hosts))
                negated |= {text} if is_negated(text) != is_negated(sentence) else set()
    rows = {excerpt.id for excerpt in shown if excerpt.passage.table}
    # What is made of a row reads less like a writer's sentence, so it is the last resort.
    options = {text: each for text, each in options.items() if each[1] not in rows} or options
    count = max(wanted, 1 + len(batch) // _REAL_TO_ONE_FALSE)
    ranked = sorted(options.items(), key=lambda each: each[1][0])
    # Negations are the easiest to make and to catch, so they take turns with the other kinds.
    kinds = ([each for each in ranked if (each[0] in negated) == turn] for turn in (False, True))
    best = [*filter(None, chain(*zip_longest(*kinds)))][:count]
    return Planting(
        claims=tuple(
            Planted(
                text=text,
                passage=passage,
                host=host.claim.id,
                position=_place(batch, host, random, inline=bool(check.work.inline)),
            )
            for text, (_, passage, host) in best
        )
    )


def _place(batch: Sequence[ClaimContext], host: ClaimContext, random: Random, *, inline: bool) -> int:
    """Choose a place under the host's headings, after a sentence that no real claim follows.

    Anywhere else it would be the one sentence that the next leaves out of its context, or would change what
    a real claim refers to.
    """
    if inline:
        return batch.index(host) + random.randint(0, 1)
    followed = {sentence.id for context in batch for sentence in context.after}
    beside = [
        at for at, context in enumerate(batch) if context.under == host.under and context.block == host.block
    ]
    return random.choice([at for at in beside if batch[at].claim.id not in followed] or beside[-1:]) + 1


def _falsified(passage: Passage) -> Iterator[tuple[str, Iterator[str]]]:
    if passage.table and (row := passage.row):
        yield passage.text, misplaced(passage.table, row)
    elif passage.kind == "prose":
        yield from (
            (each, falsehoods(each)) for line in passage.text.splitlines() for each in sentences(line)
        )
