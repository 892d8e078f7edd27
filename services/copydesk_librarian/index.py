"""Ranked search over one run's passages. It is a cache, rebuilt from the snapshots at need."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import tantivy
from tantivy import Occur, Query

from copydesk.contracts.sources import Passage, Source
from copydesk.text import terms

_HEADING_WEIGHT = 0.7
_WRITER_BYTES = 32_000_000
_MAX_QUERY_TERMS = 200


class Hit(NamedTuple):
    id: str
    score: float


class Index:
    def __init__(self) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("id", stored=True, tokenizer_name="raw")
        # Terms are made by `copydesk.text`, so that every service sees the same words.
        for name in ("body", "headings", "about"):
            builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
        builder.add_text_field("source", tokenizer_name="raw")
        self._schema = builder.build()
        self._index = tantivy.Index(self._schema)
        self._index.config_reader(reload_policy="manual")

    def add(self, documents: Iterable[tuple[Source, Sequence[Passage]]]) -> None:
        writer = self._index.writer(heap_size=_WRITER_BYTES, num_threads=1)
        for source, passages in documents:
            about = " ".join(terms(f"{source.uri} {source.title} {source.lead}"))
            for position, passage in enumerate(passages):
                document = tantivy.Document(
                    id=source.passage_id(position),
                    body=" ".join(terms(passage.text)),
                    headings=" ".join(dict.fromkeys(terms(f"{source.title} {passage.locator}"))),
                    about=about,
                    source=source.key,
                )
                writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()

    def search(
        self,
        query: str,
        limit: int,
        *,
        subject: str = "",
        only: list[str] | None = None,
        without: Sequence[str] = (),
    ) -> list[Hit]:
        """`only` and `without` hold source keys."""
        wanted = list(dict.fromkeys(terms(query)))[:_MAX_QUERY_TERMS]
        matches = [self._term("body", term) for term in wanted]
        matches += [Query.boost_query(self._term("headings", term), _HEADING_WEIGHT) for term in wanted]
        clauses = [(Occur.Must, _any(matches))]
        if names := terms(subject):
            named = _any(
                [self._term(field, name) for name in names for field in ("body", "headings", "about")]
            )
            clauses.append((Occur.Must, Query.const_score_query(named, 0)))
        if only is not None:
            clauses.append((Occur.Must, Query.const_score_query(self._sources(only), 0)))
        if without:
            clauses.append((Occur.MustNot, self._sources(without)))
        searcher = self._index.searcher()
        hits = searcher.search(Query.boolean_query(clauses), limit, count=False).hits
        return [Hit(searcher.doc(address)["id"][0], score) for score, address in hits]

    def _term(self, field: str, term: str) -> Query:
        return Query.term_query(self._schema, field, term, index_option="freq")

    def _sources(self, keys: Sequence[str]) -> Query:
        return Query.term_set_query(self._schema, "source", list(keys))


def _any(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])
