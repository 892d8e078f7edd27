"""Which source a reference means when it gives only an author, a year or a title."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from copydesk.text import terms

_YEAR = re.compile(r"(?:19|20)\d\d")
_PAGES = re.compile(r"\b(?:pp?\.|pages?|at) ?\d+(?:[-–]\d+)?")
_MOSTLY = 0.75
_SAYS_NOTHING = frozenset(terms("see et al form pdf final copy"))


class Cover(NamedTuple):
    name: str
    titles: tuple[str, ...]
    """Its file's name, and any title that it has."""
    opening: str = ""
    """Its date and first words, where authors stand."""


def meant_by(reference: str, covers: Sequence[Cover]) -> list[str]:
    """The name of the one source that fits best, or none: to guess would be to borrow evidence."""
    said = _words(_PAGES.sub("", reference))
    fits = sorted(((_fit(said, each), each.name) for each in covers), reverse=True)
    is_clear = fits and fits[0][0] and (len(fits) == 1 or fits[0][0] > fits[1][0])
    return [fits[0][1]] if is_clear else []


def _fit(said: set[str], cover: Cover) -> int:
    """The reference has most of a title, or the cover has most of the reference."""
    titles = [*map(_words, cover.titles)]
    known = _words(cover.opening).union(*titles)
    years, titled_years = _years(said), _years(set().union(*titles))
    if years and titled_years and not years & titled_years:
        return 0
    has_title = any(len(each) > 1 and len(each & said) >= _MOSTLY * len(each) for each in titles)
    on_cover = len(said) > 1 and len(said & known) >= _MOSTLY * len(said) and years <= known
    return len(said & known) + sum(len(said & each) for each in titles) if has_title or on_cover else 0


def _words(text: str) -> set[str]:
    """`smith2021` and `10K` are two words each."""
    return set(terms(re.sub(r"(?<=\d)(?=[^\W\d])|(?<=[^\W\d])(?=\d)", " ", text))) - _SAYS_NOTHING


def _years(words: set[str]) -> set[str]:
    return set(filter(_YEAR.fullmatch, words))
