"""False claims that test the judge. They exist only within one batch, and nothing else ever sees them."""

from collections.abc import Iterator, Sequence
from random import Random

from copydesk.contracts.base import Contract, Message
from copydesk.contracts.context import ClaimContext
from copydesk.contracts.sources import Excerpt, Passage
from copydesk.text import sentences, terms
from copydesk_checker.context import CheckContext
from copydesk_checker.judge_test.false_claims import falsehoods, misplaced

_REAL_TO_ONE_FALSE = 25
_USED = 0.6


class Planted(Contract):
    text: str
    passage: str
    """The one that contradicts it."""
    host: str
    """The real claim whose headings and neighbours it borrows."""
    position: int

    def in_context(self, host: ClaimContext, claim_id: str) -> ClaimContext:
        direct = bool(host.claim.citations)
        basis = () if direct else tuple(each for each in host.basis if self.passage in each.citations)[:1]
        claim = host.claim.model_copy(
            update={
                "id": claim_id,
                "kind": "fact",
                "text": self.text,
                "citations": (self.passage,) if direct or not basis else (),
                "basis": tuple(each.id for each in basis),
                "calculations": (),
            }
        )
        return host._replace(claim=claim, basis=basis)


class Planting(Message):
    """A batch's false claims. They are stored, so that a retry matches the judge's stored reply."""

    claims: tuple[Planted, ...]


def plant(
    check: CheckContext, batch: Sequence[ClaimContext], shown: Sequence[Excerpt], wanted: int, seed: str
) -> Planting:
    """Makes the batch's false claims: at least one if the passages allow, and best from unused sentences."""
    random = Random(seed)
    drafted = [set(terms(each.text)) for each in check.work.draft.claims.values()]
    stated = "\n".join([*(each.passage.text for each in shown), *(each.claim.text for each in batch)])
    hosts = [each for each in batch if each.block not in ("heading", "code")]
    options: dict[str, tuple[tuple[bool, bool, int, float], str, ClaimContext]] = {}
    for excerpt in shown if hosts else ():
        citing = [each for each in hosts if excerpt.id in each.passages]
        for sentence, made in _falsified(excerpt.passage):
            false = [each for each in made if each not in stated]
            random.shuffle(false)
            for nth, text in enumerate(false):
                words = set(terms(sentence))
                used = any(len(words & each) >= _USED * len(words) for each in drafted)
                rank = (not citing, used, nth, random.random())
                options[text] = (rank, excerpt.id, random.choice(citing or hosts))
    rows = {each.id for each in shown if each.passage.table}
    # What is made of a row reads less like a writer's sentence, so it is the last resort.
    options = {text: each for text, each in options.items() if each[1] not in rows} or options
    count = max(wanted, 1 + len(batch) // _REAL_TO_ONE_FALSE)
    best = sorted(options.items(), key=lambda each: each[1][0])[:count]
    return Planting(
        claims=tuple(
            Planted(
                text=text,
                passage=passage,
                host=host.claim.id,
                position=batch.index(host) + random.randint(0, 1),
            )
            for text, (_, passage, host) in best
        )
    )


def _falsified(passage: Passage) -> Iterator[tuple[str, Iterator[str]]]:
    if passage.table and (row := passage.row):
        yield passage.text, misplaced(passage.table, row)
    elif passage.kind == "prose":
        yield from (
            (each, falsehoods(each)) for line in passage.text.splitlines() for each in sentences(line)
        )
