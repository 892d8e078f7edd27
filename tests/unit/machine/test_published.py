"""Whatever editors and people do, a verified report holds only what a judge passed or a person accepted.

The oracle shares no code with the product. It notes what the judge's prompt said and what the person had in
front of them, and reads the published report for itself.
"""

from decimal import Decimal
from random import Random

import pytest
from pydantic import TypeAdapter

from copydesk.contracts.commands import AcceptSuggestions, AddSources, Cancel, Decide
from copydesk.contracts.draft import Block, Claim, Draft, Edit, Patch
from copydesk.contracts.events import TaggedEvent
from copydesk.llm.evidence import EvidencePool
from copydesk.report.build import build_report
from copydesk.runs.log import replay
from copydesk_checker.context import CheckContext
from copydesk_checker.judge_batch import JudgeBatch
from copydesk_checker.judge_test.inject import Planting
from tests.fake_model import ids_before
from tests.unit.machine.world import World

# Few texts, so that the same words often stand in different places.
TEXTS = [f"{who} {what}." for who in ("Larkspur", "Quillon", "It") for what in ("is hosted", "has no log")]


def places(report):
    """By claim: its text, what stands over it, the text that it could refer to, and what it rests on."""
    found, headings, paragraph = {}, {}, []
    for block in report.blocks:
        said = [report.claim[each].text for each in block.claims]
        part = block.claims[0].split(".")[0]
        over = headings.setdefault(part, {})
        if block.kind == "heading":
            headings[part] = over = {level: text for level, text in over.items() if level < block.level}
        for at, key in enumerate(block.claims):
            under, before = [*over.values()], []
            if block.kind == "table" and at >= block.columns and at % block.columns:
                under.append(f"{said[at - at % block.columns]} / {said[at % block.columns]}")
            if block.kind in ("paragraph", "list"):
                before = (paragraph if at == 0 or block.kind == "list" else []) + said[:at]
            beneath = [report.claim[each].text for each in report.claim[key].basis]
            found[key] = (said[at], " > ".join(under), before, beneath)
        if block.kind == "heading":
            over[block.level] = said[0]
            paragraph = paragraph if block.level > 2 else []
        elif block.kind != "table":
            paragraph = said
    return found


def covers(seen, place):
    """Whoever ruled may have been shown more of what came before, and never less."""
    text, under, before, beneath = place
    return (seen[0], seen[1], seen[3]) == (text, under, beneath) and seen[2][
        len(seen[2]) - len(before) :
    ] == before


class Newsroom(World):
    """Editors who do anything at all, and a judge who passes most of it."""

    def __init__(self, random):
        self.random = random
        self.judged, self.accepted, self.own_words = {}, {}, {}
        super().__init__(parts=2)

    @property
    def report(self):
        return build_report(self.state, [], [], {}, Decimal(0))

    def perform(self, task):
        work = task.work
        match work.kind:
            case "write" | "stitch":
                return self._draft(task.part, [each.claim.id for each in getattr(work, "established", ())])
            case "revise":
                return self._patch([work.draft])
            case "polish":
                return self._patch(work.drafts)
        return super().perform(task)

    def check(self, task, work):
        case, random = CheckContext(work, task.brief), self.random
        claims = [*case.unsettled, *(case.claims[each] for each in work.passed if random.random() < 0.3)]
        verdicts = {each.id: random.choices(["pass", "minor", "major"], [20, 2, 2])[0] for each in claims}
        if work.domain.name == "facts" and work.mode != "rules":
            batch = JudgeBatch(case, [case.contexts[each.id] for each in claims], Planting(claims=()), {})
            prompt = batch.shown(EvidencePool(None, 0), {})
            known = {**prompt["other_claims"], **{each["id"]: each for each in prompt["claims"]}}
            text = {key: each if isinstance(each, str) else each["text"] for key, each in known.items()}
            for claim, shown in zip(claims, prompt["claims"], strict=True):
                lists = (
                    [text[each] for each in ids] for ids in (ids_before(shown), shown.get("rests_on", []))
                )
                if verdicts[claim.id] != "major":
                    self.judged.setdefault(claim.id, []).append(
                        (shown["text"], shown.get("under", ""), *lists)
                    )
        issues = [case.on_claim(c, verdicts[c.id], "No.", "") for c in claims if verdicts[c.id] != "pass"]
        return case.report(1, issues, [case.ruling(c, verdicts[c.id] != "major", ["judge"]) for c in claims])

    def record(self, event):
        super().record(event) if not (event and event.type == "review.decided") else self._decided(event)

    def _decided(self, event):
        super().record(event)
        now = places(self.report)
        for key in event.accepted:
            self.accepted.setdefault(key, []).append(now[key])
            self.own_words[key] = now[key][0]
        if event.decision.action in ("send_back", "drop"):
            named = [event.decision.claim] if event.decision.claim else event.item.claims
            self.own_words = {
                k: v for k, v in self.own_words.items() if k not in named or k in event.accepted
            }

    def _draft(self, part, established):
        ids = (f"{part}.c{number}" for number in range(1, 99))

        def claims(count, kind="fact"):
            basis = lambda: [self.random.choice(established)] if established and kind == "fact" else []  # noqa: E731
            return [
                Claim(
                    id=next(ids),
                    kind=kind,
                    text=self.random.choice(TEXTS),
                    basis=basis(),
                    questions=[f"{part}.q"],
                )
                for _ in range(count)
            ]

        blocks = [Block(kind="heading", level=2, claims=claims(1, "prose"))]
        for kind in self.random.choices(["paragraph", "paragraph", "list", "heading", "table"], k=3):
            shape = {"heading": (1, "prose"), "table": (4,)}.get(kind, (self.random.randint(1, 3),))
            blocks.append(
                Block(
                    kind=kind,
                    level=3 * (kind == "heading"),
                    columns=2 * (kind == "table"),
                    claims=claims(*shape),
                )
            )
        return Draft(part=part, blocks=[*blocks, Block(kind="paragraph", claims=claims(2))], issued=99)

    def _patch(self, drafts):
        random, claims = self.random, [each for draft in drafts for each in draft.claims.values()]
        return Patch(
            edits=[
                Edit(
                    op=random.choice(["replace"] * 4 + ["delete", "move", "insert", "insert_paragraph"]),
                    target=each.id,
                    after=random.choice(claims).id,
                    claims=[each.model_copy(update={"text": random.choice(TEXTS)})],
                )
                for each in claims
                if random.random() < (0.7 if len(drafts) == 1 else 0.15)
            ]
        )

    def meddle(self, number):
        random, report = self.random, self.report
        claim = random.choice(report.claims)
        words = {"text": random.choice(TEXTS), "reason": "Because."}
        on_claim = {"claim": claim.id, "draft": report.drafts[claim.part], **words}
        orders = [Decide(action=each, **on_claim) for each in ("edit", "edit", "drop")]
        orders += [Cancel(), AcceptSuggestions(), AddSources(sources=[{"text": "More."}])]
        for item in report.review[:2]:
            orders += [Decide(item=item.id, action=each, **words) for each in ("accept", "drop", "send_back")]
        self.command(random.choice(orders).model_copy(update={"id": f"order{number}"}))

    def audit(self):
        report = self.report
        assert {key: report.claim[key].text for key in self.own_words} == self.own_words
        for key, place in places(report).items() if report.status == "verified" else ():
            seen = (
                self.accepted
                if key in self.own_words
                else {key: self.judged.get(key, []) + self.accepted.get(key, [])}
            )
            assert any(covers(each, place) for each in seen[key]), f"nobody saw {key} as {place}"


@pytest.mark.parametrize("seed", range(25))
def test_a_verified_report_holds_only_what_was_passed_or_accepted_where_it_stands(seed):
    random = Random(seed)
    world = Newsroom(random).finish()

    for number in range(12):
        world.audit()
        world.meddle(number)
        # The next order often arrives while the last one's work is still under way.
        for _ in range(random.choice([0, 1, 3, 99, 99])):
            if world.out:
                world.deliver(random.choice(world.out))
        while number % 4 == 3 and (items := world.finish().report.review):
            world.command(Decide(id=f"settle{len(world.events)}", item=items[0].id, action="accept"))
            world.audit()

    assert world.state.status == "verified"
    world.audit()
    read = TypeAdapter(TaggedEvent).validate_json
    assert replay(read(each.model_dump_json()) for each in world.events) == world.state
