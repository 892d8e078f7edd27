"""Looks for newer or contrary statements on the claims that a report depends on. The judge rules on them."""

import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import zip_longest

from copydesk.contracts.draft import Claim
from copydesk.contracts.plan import SUMMARY
from copydesk.contracts.sources import Excerpt
from copydesk.contracts.verdict import CheckerIssue
from copydesk.contracts.versions import names_version, version_in
from copydesk.contracts.web import WebResult, host_of
from copydesk.llm.evidence import EvidencePool, Lookup
from copydesk.llm.lookups import search_web
from copydesk.service.library import Library
from copydesk.text import STOP_WORDS, terms, without_name
from copydesk_checker.context import CheckContext

_SHORT_REPORT_WORDS = 1_000
_HITS, _HITS_OF_A_KIND = 3, 2
_LEAST_SHARED_TERMS = 2
_SITE_SEARCHES, _RESULTS_SHOWN, _QUERY_WORDS = 12, 3, 14


def decisive_claims(check: CheckContext) -> set[str]:
    """The ids of the claims that a reader acts on, and of all that those rest on.

    They are the opening, the first table, the calculations, the advice and the gaps. In a summary or a short
    report, that is every claim.
    """
    work, blocks = check.work, check.work.draft.blocks
    if work.mode != "full" or work.inline:
        return set()
    if work.part.id == SUMMARY or check.brief.words <= _SHORT_REPORT_WORDS:
        return set(work.draft.claims)
    found = [
        claim.id
        for claim in work.draft.claims.values()
        if claim.kind in ("judgement", "absence") or claim.worksheet_lines
    ]
    first_table = next((block for block in blocks if block.kind == "table"), None)
    sections = 0
    for block in blocks if work.part.authored else ():
        sections += block.kind == "heading" and block.level == 2
        if sections < 2 or block is first_table:
            found += [claim.id for claim in block.claims]
    for claim_id in found:
        found += [each for each in check.claims[claim_id].basis if each in check.placed and each not in found]
    return set(found)


def is_challenged(check: CheckContext, claim: Claim, decisive: set[str]) -> bool:
    """Whether it is decisive or cites an old page. Where no claim is decisive, none is challenged."""
    if not decisive:
        return False
    return claim.id in decisive or any(is_old(check, excerpt) for excerpt in check.cited(claim))


async def counter_evidence(check: CheckContext, claim: Claim, library: Library) -> list[Excerpt]:
    """The passages nearest to a claim in release notes, in the run's other sources and on its own pages."""
    cited = _evidence(check, claim)
    if not cited and claim.kind not in ("absence", "assumption"):
        return []
    subject, own = check.subject_of(claim), {excerpt.source.sha256 for excerpt in cited}
    query = " ".join(_keywords(check, claim))
    wanted = set(terms(query))

    def bears(hit: Excerpt) -> bool:
        shared = wanted.intersection(terms(f"{hit.passage.locator} {hit.passage.text}"))
        is_new = all(hit.passage.text != excerpt.passage.text for excerpt in cited)
        return (
            is_new and not hit.source.superseded_by and len(shared) >= min(_LEAST_SHARED_TERMS, len(wanted))
        )

    if not wanted:
        return []
    notes = await library.search(query, limit=2 * _HITS, subject=subject, kinds=["release notes"])
    others = await library.search(query, limit=3 * _HITS, subject=subject, without=own)
    same_page = await library.search(query, limit=_HITS + len(cited), only=own) if own else ()
    groups = [
        [*filter(bears, hits)][:most]
        for hits, most in ((others, _HITS), (notes, _HITS_OF_A_KIND), (same_page, _HITS_OF_A_KIND))
    ]
    return [*{hit.id: hit for turn in zip_longest(*groups) for hit in turn if hit}.values()]


async def on_official_sites(check: CheckContext, claims: Sequence[Claim], pool: EvidencePool) -> list[Lookup]:
    """Search each subject's site for pages that the run has not read, which the judge may then open.

    Claims that cite one page share a search, and the oldest evidence is searched for first.
    """
    sites = check.brief.official_sites if check.brief.web else {}
    groups: dict[tuple[str, str], list[Claim]] = {}
    for claim in sorted(
        claims, key=lambda claim: not any(is_old(check, excerpt) for excerpt in check.passages(claim))
    ):
        pages = [excerpt.source.uri for excerpt in _evidence(check, claim)]
        # What a private document says is never made a query.
        if sites.get(subject := check.subject_of(claim)) and (
            claim.kind == "absence" or (pages and all(map(host_of, pages)))
        ):
            groups.setdefault((subject, pages[0] if pages else claim.id), []).append(claim)
    batches = [*groups.items()]
    # While searches are to spare, a page's claims get one each.
    if sum(map(len, groups.values())) <= _SITE_SEARCHES:
        batches = [(key, [claim]) for key, group in batches for claim in group]
    queries = []
    for (subject, _), group in batches[:_SITE_SEARCHES]:
        words = dict.fromkeys(
            word for turn in zip_longest(*(_keywords(check, c) for c in group)) for word in turn if word
        )
        within = " OR ".join(f"site:{domain}" for domain in sites[subject][:3])
        queries.append(f"{within} {' '.join([*words][:_QUERY_WORDS])}")
    found = await search_web(pool, queries)
    catalogue = await pool.library.catalogue() if found else None

    def is_unread(result: WebResult) -> bool:
        return not (catalogue and catalogue.at(result.url))

    return [
        lookup.model_copy(update={"results": tuple(results[:_RESULTS_SHOWN])})
        for lookup in found
        if (
            results := sorted(
                filter(is_unread, lookup.results or ()), key=lambda result: bool(version_in(result.url))
            )
        )
    ]


async def superseded(check: CheckContext, claim: Claim, library: Library) -> CheckerIssue | None:
    """Fail a claim that rests only on old versions of pages, unless it or the request names that version."""
    cited = check.cited(claim)
    if check.work.mode != "full" or claim.id in check.work.vouched or not cited:
        return None
    said = f"{check.brief.question} {check.contexts[claim.id].under} {claim.text}"
    if any(not excerpt.source.superseded_by or names_version(said, excerpt.source) for excerpt in cited):
        return None
    old, sources = cited[0], (await library.catalogue()).sources.values()
    newer = next(source for source in sources if source.id == old.source.superseded_by)
    hits = await library.search(f"{old.passage.locator} {old.passage.text}", limit=_HITS, only=[newer.sha256])
    return check.on_claim(
        claim,
        "major",
        f"It cites the page for version {old.source.version}, which {newer.uri} supersedes.",
        "Say what the current page says and cite that, or name the version that the claim is about.",
        rule="superseded",
        source=hits[0].id if hits else None,
        passages=tuple(hit.id for hit in hits[1:]),
    )


def is_old(check: CheckContext, excerpt: Excerpt) -> bool:
    """Whether a passage is of a superseded version, or from a web page that is dated too long ago."""
    source, fresh_since = excerpt.source, check.brief.today - timedelta(check.work.stale_after_days)
    return bool(source.superseded_by or (host_of(source.uri) and source.dated and source.dated < fresh_since))


def _evidence(check: CheckContext, claim: Claim) -> list[Excerpt]:
    """Its own passages. A summary's claim also answers for those beneath it, which are in other parts."""
    return check.passages(claim) if check.work.part.id == SUMMARY else check.cited(claim)


def _keywords(check: CheckContext, claim: Claim) -> list[str]:
    """What a claim is about. Its figures are left out, since a newer statement has other ones."""
    text = f"{check.contexts[claim.id].label} {claim.text}"
    for subject in check.brief.subjects:
        text = without_name(text, subject)
    words = re.findall(r"(?<![\w-])[^\W\d_][\w-]+", text)
    return [*dict.fromkeys(word for word in words if word.lower() not in STOP_WORDS)]
