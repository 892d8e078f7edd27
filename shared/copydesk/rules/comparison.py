"""The rules on values: each figure, date and version of a claim must be in its sources."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from copydesk.quantities.figures import APIECE, Figure, Reading
from copydesk.quantities.labels import (
    has_date,
    has_version,
    has_year,
    nearest_version,
    renumbered,
    wrong_weekday,
)
from copydesk.quantities.neighbours import compares, counts_another_thing, falls, word_after, word_before
from copydesk.quantities.reading import Code, Values
from copydesk.quantities.units import COUNT, RANK, TIMES, YEAR
from copydesk.rules.agreement import agrees
from copydesk.rules.breach import Breach, mismatch
from copydesk.rules.calculations import Result
from copydesk.rules.counterparts import date_for_the_same, figure_for_the_same, year_for_the_same
from copydesk.rules.inferences import may_follow
from copydesk.text import terms

_LABEL = re.compile(r"\b(Rule|Stage|Step|Phase|Part|Chapter|Section|Article|Figure|Table|[Pp]assage) $")
_LASTING = re.compile(r"\b(?:for|within|takes|took|lasts|lasted|is|was) $")
_OUT_OF = re.compile(r" (?:in|out of) (?:every )?(?:ten|five|four|three|[0-9]{1,3})\b")
_PICKS_OUT = re.compile(r"\b(?:first|last|final|next|top|remaining) $")
_REFERS_BACK = re.compile(r"\b(?:the|these|those|all|both|following|other|between) $", re.I)


def asserted(claim: Values) -> list[Figure]:
    """The figures to check. `a year` and `half` count only in "for a year", "over half" and the like."""
    return [
        figure
        for figure in claim.figures
        if not (figure.number.implied or claim.is_name(figure))
        or (
            figure.number.implied
            and figure.readings[0].unit.dimension in ("time", "percent")
            and not figure.number.parts
            and (figure.hedge or _LASTING.search(claim.text, max(0, figure.start - 8), figure.start))
        )
    ]


class Lack(NamedTuple):
    start: int
    """Where the claim has the value."""
    breach: Breach
    sure: bool = True


class Comparison:
    def __init__(self, claim: Values, sources: Sequence[Values], results: Sequence[Result] = ()) -> None:
        self.claim = claim
        self.sources = sources
        self.results = results
        self.stated = [(source, figure) for source in sources for figure in source.figures]

    def breaches(self) -> Iterator[Breach]:
        return (each.breach for each in self.lacking() if each.sure)

    def lacking(self) -> Iterator[Lack]:
        """Each value that the sources do not have."""
        claim, sources = self.claim, self.sources
        for date in claim.dates:
            if not has_date(date, sources):
                breach = mismatch("date", date.text, date_for_the_same(claim, date, sources))
                yield Lack(date.start, breach, not may_follow(claim, date, sources))
            elif weekdays := wrong_weekday(claim, date, sources):
                yield Lack(date.start, mismatch("date", *weekdays))
        for version in claim.versions:
            if not has_version(version.parts, sources):
                yield Lack(
                    version.start, mismatch("version", version.text, nearest_version(version.parts, sources))
                )
        for code in claim.codes:
            if other := renumbered(code, sources):
                yield Lack(
                    code.start, mismatch("version" if "." in code.digits else "figure", code.text, other)
                )
        for figure in asserted(claim):
            if lack := self._check_implied(figure) if figure.number.implied else self._check(figure):
                yield Lack(figure.start, lack, not may_follow(claim, figure, sources))

    def states_everything(self) -> bool:
        """Whether each value is stated outright, so that no leniency is needed which more text could undo."""
        return all(map(self._is_stated, asserted(self.claim))) and not any(self.lacking())

    def backs(self, figure: Figure) -> bool:
        return self._has_figure(figure) or self._computed(figure)

    def _is_stated(self, figure: Figure) -> bool:
        if figure.years:
            return has_year(figure.years, self.sources)
        return any(agrees(figure, other) and self._backs(each, other, figure) for each, other in self.stated)

    def _check_implied(self, figure: Figure) -> Breach | None:
        """`a year` or `half` is a figure where the source has one of its kind beside the same word."""
        unit = figure.readings[0].unit
        before, after = word_before(self.claim, figure), word_after(self.claim, figure)
        for source, stated in self.stated:
            if stated.readings[0].unit.dimension == unit.dimension and (
                (before and before == word_before(source, stated))
                or (after and after == word_after(source, stated))
            ):
                return None if self.backs(figure) else mismatch("figure", figure.text, stated.text)
        return None

    def _check(self, figure: Figure) -> Breach | None:
        if self.claim.names_version(figure):
            parts = tuple(figure.digits.split("."))
            if has_version(parts, self.sources) or self._computed(figure):
                return None
            if nearest := nearest_version(parts, self.sources):
                return mismatch("version", figure.text, nearest)
        if self.backs(figure) or self._restates(figure):
            return None
        if figure.years and not (figure.noun.islower() and self._rival(figure)):
            return mismatch("date", figure.text, year_for_the_same(self.claim, figure, self.sources))
        if (
            label := _LABEL.search(self.claim.text, max(0, figure.start - 12), figure.start)
            if figure.bare
            else None
        ):
            other = renumbered(Code("", 0, 0, label[1].lower(), figure.digits), self.sources)
            return mismatch("figure", label[0] + figure.text, other) if other else None
        if self._picks_out(figure):
            return None
        rival = self._rival(figure)
        if not rival and self._is_figure_of_speech(figure):
            return None
        shown = rival or figure_for_the_same(self.claim, figure, self.sources)
        return mismatch("figure", _shown(self.claim, figure), _shown(*shown) if shown else "")

    def _computed(self, figure: Figure) -> bool:
        return any(result.licenses(figure, compares=compares(self.claim, figure)) for result in self.results)

    def _restates(self, figure: Figure) -> bool:
        """Whether it is one half of "355 feet (108 m)", of which the source has the other."""
        return not figure.bare and any(
            self.claim.text[min(figure.end, other.end) : max(figure.start, other.start)] == " ("
            and other.readings[0].unit.system != figure.readings[0].unit.system
            and (agrees(figure, other) or agrees(other, figure))
            and self._has_figure(other)
            for other in self.claim.figures
        )

    def _has_figure(self, figure: Figure) -> bool:
        if self.claim.text.endswith(("per ", "/"), 0, figure.start) and any(
            stated.basis == (each.unit.dimension, figure.amount(each))
            for _, stated in self.stated
            for each in figure.readings
        ):
            return True  # The "1M" of "per 1M tokens".
        if figure.years and has_year(figure.years, self.sources):
            return True
        if any(self._backs(source, stated, figure) for source, stated in self.stated):
            return True
        for ratio in self.claim.figures:
            if ratio.number.implied and ratio.number.parts and ratio.start <= figure.start < ratio.end:
                return any(agrees(ratio, stated) for _, stated in self.stated)
        if figure.number.parts:
            counts = {stated.number.value for _, stated in self.stated if stated.bare}
            return counts.issuperset(figure.number.parts)
        if figure.bare and figure.text == figure.digits:
            parts = tuple(figure.digits.split("."))
            before = self.claim.text[: figure.start].lower().split()[-1:]
            named = bool(
                re.search(r"[A-Z]\w* $", self.claim.text[: figure.start])
            ) and not figure.noun.endswith("s")
            return any(
                any(each.parts[: len(parts)] == parts for each in source.versions if named or len(parts) > 1)
                or any(code.digits == figure.digits and before == [code.letters] for code in source.codes)
                or (
                    named
                    and any(
                        each.digits.startswith(f"{figure.digits}.") and source.names_version(each)
                        for each in source.figures
                    )
                )
                for source in self.sources
            )
        return False

    def _backs(self, source: Values, stated: Figure, figure: Figure) -> bool:
        if not (agrees(figure, stated) or self._agrees_without_unit(source, stated, figure)):
            return False
        if figure.per and stated.per and figure.per != stated.per:
            return False
        if _bases_differ(figure, stated):
            return False
        if (
            figure.number.decimals != stated.number.decimals
            and source.names_version(stated)
            and not figure.hedge
        ):
            return False
        if figure.negative != stated.negative:
            return falls(source, stated) if figure.negative else falls(self.claim, figure)
        if self.claim.text.endswith(" +", 0, figure.start) and falls(source, stated):
            return False
        return not counts_another_thing(self.claim, figure, source, stated)

    def _agrees_without_unit(self, source: Values, stated: Figure, figure: Figure) -> bool:
        """Whether they agree once a unit or magnitude that only one of them writes is shared."""
        ours, theirs = figure.readings[0], stated.readings[0]
        if stated.years and len(stated.years) > 1:
            return bool(figure.years and figure.years[0] in stated.years and len(figure.years) > 10)
        if theirs.scale == 1 and figure.number.value * ours.scale >= 1000 and not figure.years:
            scales = {scale for each in self.sources for scale in each.scales}
            units = [each.unit for each in (figure.readings if stated.bare else stated.readings)]
            if scales and agrees(
                figure, stated, tuple(Reading(unit, scale) for unit in units for scale in scales)
            ):
                return not stated.bare or figure.bare or self._names_unit(figure)
        if stated.number.value == 0 == figure.number.value:
            return True
        if stated.bare and not figure.bare:
            if not agrees(
                figure, stated, tuple(Reading(each.unit, theirs.scale) for each in figure.readings)
            ):
                return False
            if ours.unit in (RANK, YEAR) or (
                ours.unit == TIMES and not stated.noun and not figure.number.spelled
            ):
                return ours.unit == RANK or not stated.noun
            # In a row, a unit that another cell has taken is that cell's alone.
            taken = " | " in source.text and any(
                each.readings[0].unit == ours.unit for each in source.figures
            )
            return not (stated.noun or stated.years or taken) and self._names_unit(figure)
        if figure.bare and not stated.bare and not figure.years:
            if not agrees(figure, stated, (Reading(COUNT, theirs.scale),)):
                return False
            if theirs.unit in (RANK, TIMES):
                return not figure.noun.islower() or figure.noun == stated.noun or theirs.unit == TIMES
            # "49 a month" may drop the dollar, but "49 engineers" counts something else.
            return not figure.noun or figure.noun.lower() in stated.text.lower()
        if {ours.unit.dimension, theirs.unit.dimension} == {"clock"}:
            plain = not (figure.text.lower().endswith("m") and stated.text.lower().endswith("m"))
            return plain and figure.digits.split()[0] == stated.digits.split()[0]
        return False

    def _names_unit(self, figure: Figure) -> bool:
        return any(
            reading.unit in source.dimensions for source in self.sources for reading in figure.readings
        )

    def _picks_out(self, figure: Figure) -> bool:
        """Whether it is the claim's own selection, as in "the final three frames"."""
        if not (figure.number.spelled and figure.bare and figure.number.value <= 10):
            return False
        word = _PICKS_OUT.search(self.claim.text, max(0, figure.start - 10), figure.start)
        return word is not None and not any(
            source.text.endswith(word[0], 0, stated.start) for source, stated in self.stated
        )

    def _is_figure_of_speech(self, figure: Figure) -> bool:
        """Whether a number word may state no figure: "one of", "the two", "first", a list's own length."""
        number, text = figure.number, self.claim.text
        if not number.spelled or _OUT_OF.match(text, figure.end):
            return False
        if number.unit == RANK:
            return True
        if figure.readings != (Reading(COUNT),) or number.value > 10:
            return False
        if number.value < 2 or not figure.noun or text[figure.end : figure.end + 1] == "-":
            return True
        rest = text[figure.end :]
        listed = re.split(r"[:(–—]|, (?:namely|including)| (?:are|were) ", rest, maxsplit=1)[-1]
        lists = listed != rest and len(re.split(r",? (?:and|or) |[,;] ", listed)) >= number.value
        titled = figure.digits[0].isupper() and figure.start > 0 and text[figure.start - 2] not in ".:"
        if lists or titled or number.value > 2:
            return lists or titled
        counts = (
            stated
            for _, stated in self.stated
            if stated.bare and not stated.years and not stated.number.implied
        )
        other = any(stated.noun.islower() and stated.number.value > 2 for stated in counts)
        return not other or bool(_REFERS_BACK.search(text, 0, figure.start))

    def _rival(self, figure: Figure) -> tuple[Values, Figure] | None:
        """A figure that counts or ranks the same thing."""
        ranks = figure.number.unit == RANK
        for source, stated in self.stated:
            if stated.number.implied or (stated.number.unit == RANK) != ranks or stated.bare != figure.bare:
                continue
            if (
                figure.noun
                and stated.noun[:3].lower() == figure.noun[:3].lower()
                and terms(stated.noun) == terms(figure.noun)
            ):
                return source, stated
            if ranks and (verb := word_before(self.claim, figure)) and verb == word_before(source, stated):
                return source, stated
        return None


def _bases_differ(one: Figure, other: Figure) -> bool:
    if not one.basis or not other.basis or one.basis == other.basis:
        return False
    # "Per gig" may well be "per GB".
    return APIECE not in (one.basis, other.basis) or one.basis[0] == other.basis[0]


def _shown(values: Values, figure: Figure) -> str:
    """The figure with the noun that it counts."""
    counts = figure.noun and figure.bare and not figure.per and not figure.years
    return (
        figure.text + values.text[figure.end : figure.end + len(figure.noun) + 1] if counts else figure.text
    )
