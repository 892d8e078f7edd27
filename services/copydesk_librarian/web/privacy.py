"""Finding the names and figures that only a private source holds, so that none is sent to another service."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from copydesk.bus.library import Catalogue
from copydesk.contracts.sources import Passage, Source
from copydesk.contracts.web import host_of
from copydesk.quantities.reading import read_values
from copydesk.report.publishing import is_public
from copydesk.text import STOP_WORDS, fold, terms

_TOKEN = re.compile(r"\d+(?:[.,'’]\d+|[ \u00a0\u202f]\d{3}(?!\d))*|[^\W\d_]+")
_PLAIN_WORD = re.compile(r"(?<![\w@./-])[^\W\d_]+(?![\w@/]|\.\w)")
"""A word that is no part of an e-mail address, a path or a domain, where names lose their capitals."""
_YEAR = re.compile(r"(?:19|20)\d\d")


class _Words(NamedTuple):
    all: set[str]
    ordinary: set[str]
    """Those that the text has in lower case somewhere, and that are therefore no names."""


class PrivateWords:
    """Reads each source's words once, the first time that they are needed."""

    def __init__(self) -> None:
        self._words: dict[str, _Words] = {}

    def among(
        self,
        text: str,
        catalogue: Catalogue,
        contents: Mapping[str, Sequence[Passage]],
        users_words: str,
        server: str = "",
    ) -> list[str]:
        """The names and figures of `text` that a private source has, and nothing public nor the user.

        The documents that an MCP `server` gave are no secret from it.
        """

        def words_of(source: Source) -> _Words:
            if source.key not in self._words:
                lines = (f"{passage.locator}\n{passage.text}" for passage in contents[source.key])
                self._words[source.key] = _words([source.title, source.uri], lines)
            return self._words[source.key]

        hosts = catalogue.hosts_found
        sources = [catalogue.sources[key] for key in contents]
        private = {
            source.key: words_of(source)
            for source in sources
            if not (is_public(source) or host_of(source.uri) in hosts or (server and source.via == server))
        }
        if not private:
            return []
        results = (result for search in catalogue.searches.values() for result in search.results)
        known = [
            _words(
                [users_words], (f"{result.url} {result.title} {result.snippet}" for result in results)
            ).all,
            *(words_of(source).all for source in sources if source.key not in private),
            *(words.ordinary for words in private.values()),
        ]

        def is_secret(key: str) -> bool:
            return any(key in words.all for words in private.values()) and not any(
                key in each for each in known
            )

        # `410 000` may be one figure or two.
        tokens = dict.fromkeys([*_TOKEN.findall(text), *re.findall(r"(?<![\d.,])\d+(?![\d.,])", text)])
        spelled = (figure for figure in read_values(text).figures if figure.number.spelled)
        said = {token: token for token in tokens} | {one.text: f"{one.number.value:.0f}" for one in spelled}
        return [words for words, token in said.items() if any(map(is_secret, _keys(token)))]


def _words(*groups: Iterable[str]) -> _Words:
    tokens: set[str] = set()
    plain: set[str] = set()
    for text in (text for group in groups for text in group):
        tokens.update(_TOKEN.findall(text))
        plain.update(filter(str.islower, _PLAIN_WORD.findall(text)))
    return _Words(*({key for token in each for key in _keys(token)} for each in (tokens, plain)))


def _keys(token: str) -> Iterator[str]:
    """What is compared: a word's stem, or a figure's digits less its zeros, so that `410k` is `410,000`.

    Years and single digits give nothing away. In a script without capitals, every word may be a name.
    """
    if token[0].isdigit():
        if len(token) > 1 and not _YEAR.fullmatch(token):
            digits = re.sub(r"\D", "", re.sub(r"[.,]0{1,2}$", "", token)).lstrip("0")
            yield digits.rstrip("0") if len(digits.rstrip("0")) > 1 else digits
    elif len(token) > 1 and fold(token) not in STOP_WORDS:
        yield from terms(token)
