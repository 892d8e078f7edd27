"""Reading by name: the list of sources, a source's outline, or one of its pages, sections or tables."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from copydesk.contracts.search import Extract
from copydesk.text import clip, fold, terms
from copydesk_librarian.search.extracts import Page, Piece, pages_of, runs_of
from copydesk_librarian.search.index import Held
from copydesk_librarian.volumes.keys import without_place
from copydesk_librarian.volumes.volume import RECORD, Volume

_PASSAGE_ID = re.compile(r"([0-9a-f]{16}):(\d{1,9})")
_PAGES = re.compile(r"(?:pages?|pp?\.) ?(\d{1,6})(?: ?[-–] ?(\d{1,6}))?")
_ROWS = re.compile(r"rows? (\d{1,9})(?: ?[-–] ?(\d{1,9}))?")
_FROM = re.compile(r"(.*?),? ?\bfrom passage (\d{1,9})")
_KIND = re.compile(r"^(?:section|table|sheet)\b:? ?")
_NAME_CHARS = 80
_NEIGHBOURS = 2


@dataclass
class _Stretch:
    """Passages that follow one another under the same headings, on the same page."""

    start: int
    end: int
    pages: range
    path: tuple[str, ...]
    is_table: bool


class Browser:
    def __init__(self, held: Sequence[Held], page: Page) -> None:
        self._held = held
        self._page = page
        self.outlines: list[Extract] = []
        self.notes: list[str] = []

    def read(self, target: str, chars: int) -> None:
        target = " ".join(target.split())
        if target.lower() == "sources":
            lines = [f"{each.id} {clip(each.uri, 120)}: {clip(each.title, 80)}" for each, _ in self._held]
            self._list(Extract(source="", kind="outline", text=""), lines, chars)
        elif passage := _PASSAGE_ID.fullmatch(target):
            self._read_around(passage[1], int(passage[2]), chars)
        elif named := self._source_in(target):
            self._read_in(*named, chars)
        else:
            self.notes.append(f"{clip(target, 80)}: start with a source's id. `sources` lists them.")

    def _source_in(self, target: str) -> tuple[int, str] | None:
        """The source whose id or name is the longest start of the target, and the rest of that."""
        folded = fold(target)
        named = [
            (len(name), -at)
            for at, (source, _) in enumerate(self._held)
            for name in map(fold, (source.id, source.uri, PurePosixPath(source.uri).name))
            if name and folded.startswith(name) and folded[len(name) : len(name) + 1] in ("", " ", ":", ",")
        ]
        if named:
            length, at = max(named)
            return -at, folded[length:].strip(" :,>")
        return (0, folded) if len(self._held) == 1 else None

    def _read_around(self, key: str, position: int, chars: int) -> None:
        """A row's table, or the rows nearest to it, and the passages on either side."""
        for at, (source, volume) in enumerate(self._held):
            if source.key == key and position < len(volume):
                unit = volume.unit(volume.unit_at(position))
                reach = 10 if volume.kind_at(position) == RECORD else _NEIGHBOURS
                span = unit if volume.tables[position] >= 0 else range(position, position + 1)
                positions = range(max(0, span.start - reach), min(len(volume), span.stop + reach))
                size = sum(volume.column("chars")[positions.start : positions.stop])
                self._show(at, "", positions if size < chars else range(position, positions.stop), chars)
                return
        self.notes.append("There is no such passage.")

    def _read_in(self, at: int, name: str, chars: int) -> None:
        source, volume = self._held[at]
        name, first = (resumed[1], int(resumed[2])) if (resumed := _FROM.fullmatch(name)) else (name, 0)
        if name == "outline" or not (name or resumed or sum(volume.column("chars")) + len(volume) <= chars):
            outline = Extract(
                source=source.uri, source_id=source.id, locator="outline", kind="outline", text=""
            )
            self._list(outline, _outline(_stretches(volume), chars), chars)
        elif positions := _named(volume, name, first):
            self._show(at, name, positions, chars)
        else:
            self.notes.append(f"{source.id} has nothing called {clip(name, 80)}. See `{source.id} outline`.")

    def _show(self, at: int, name: str, positions: Sequence[int], chars: int) -> None:
        source, volume = self._held[at]
        page, until = self._page, self._page.room - chars
        for run in runs_of(volume, positions[: chars // 4 + 1]):
            onto = None
            for position in page.new(at, run):
                piece = Piece(at, [position])
                if not page.put(piece, page.room - until, onto=onto):
                    self._more(source.id, name, position)
                    return
                onto = onto or piece
        if len(positions) > chars // 4 + 1:
            self._more(source.id, name, positions[chars // 4 + 1])

    def _more(self, source_id: str, name: str, position: int) -> None:
        target = " ".join(filter(None, [source_id, name, f"from passage {position}"]))
        self.notes.append(f"There is more. To go on, read `{target}`.")

    def _list(self, extract: Extract, lines: list[str], chars: int) -> None:
        text = "\n".join(lines)
        if len(text) > chars:
            text = text[: chars + 1].rpartition("\n")[0]
            self.notes.append(f"The list is cut short, after {len(text.splitlines())} of {len(lines)} lines.")
        self._page.room -= len(text)
        self.outlines.append(extract.model_copy(update={"text": text}))


def _stretches(volume: Volume) -> list[_Stretch]:
    """A long list of records is one stretch, whose rows are not read for this."""
    found: list[_Stretch] = []
    at = 0
    while at < len(volume):
        passage, end = volume[at], at + 1
        pages = pages_of(passage.locator)
        if passage.table and not pages:
            end = bisect_right(
                range(len(volume)), False, lo=at, key=lambda p: volume.tables[p] != volume.tables[at]
            )
        names = [*without_place(passage.locator).split(" > "), passage.table.title if passage.table else ""]
        path, is_table = tuple(dict.fromkeys(filter(None, names))), passage.table is not None
        if found and (found[-1].pages, found[-1].path, found[-1].is_table) == (pages, path, is_table):
            found[-1].end = end
        else:
            found.append(_Stretch(at, end, pages, path, is_table))
        at = end
    return found


def _outline(stretches: list[_Stretch], chars: int) -> list[str]:
    """The deepest headings give way until it fits, and the tables' titles last of all."""
    deepest = max((len(each.path) for each in stretches), default=0)
    lines: list[str] = []
    for width, depth, tables in [
        *((_NAME_CHARS, depth, True) for depth in range(deepest, 0, -1)),
        (_NAME_CHARS // 2, 1, True),
        (_NAME_CHARS // 2, 0, True),
        (_NAME_CHARS // 2, 1, False),
    ]:
        lines = _lines(stretches, width, depth, tables=tables)
        if sum(map(len, lines)) + len(lines) <= chars:
            break
    last = max((each.pages[-1] for each in stretches if each.pages), default=0)
    return lines or [f"pages 1-{last}" if last else "It has no headings. Read on with `from passage 0`."]


def _lines(stretches: list[_Stretch], width: int, depth: int, *, tables: bool) -> list[str]:
    lines: list[str] = []
    above: tuple[str, ...] = ()
    table = None
    for each in stretches:
        page = f" (page {each.pages[0]})" if each.pages else ""
        path = (each.path[:-1] if each.is_table else each.path)[:depth]
        new = [level for level in range(len(path)) if path[: level + 1] != above[: level + 1]]
        lines += [f"{' ' * level}{clip(path[level], width)}{page}" for level in new]
        above = path if new else above
        if tables and each.is_table and each.path != table:
            lines.append(
                f"{' ' * len(path)}Table: {clip(''.join(each.path[-1:]), width) or 'untitled'}{page}"
            )
            table = each.path
    return lines


def _named(volume: Volume, name: str, first: int) -> Sequence[int]:
    """The positions, from `first` on, of a range of pages or rows, or of what has that heading or title."""
    if not name:
        return range(first, len(volume))
    stretches = _stretches(volume)
    if pages := _PAGES.fullmatch(name):
        low, high = int(pages[1]), int(pages[2] or pages[1])
        found = [each for each in stretches if each.pages and each.pages[0] <= high and each.pages[-1] >= low]
    elif rows := _ROWS.fullmatch(name):
        low, high = int(rows[1]), int(rows[2] or rows[1])
        return [at for each in stretches for at in _rows(volume, each, low, high) if at >= first]
    else:
        found = _under(stretches, name) or _under(stretches, _KIND.sub("", name))
    return [at for each in found for at in range(max(first, each.start), each.end)]


def _rows(volume: Volume, stretch: _Stretch, low: int, high: int) -> range:
    def number(at: int) -> int:
        found = _ROWS.search(volume[at].locator)
        return int(found[1]) if found else -1

    span = range(stretch.start, stretch.end)
    return span[bisect_right(span, low - 1, key=number) : bisect_right(span, high, key=number)]


def _under(stretches: list[_Stretch], name: str) -> list[_Stretch]:
    """Under the heading that has all of the name's words and the fewest others. A name may be a path."""
    *outer, wanted = [_words(each) for each in re.sub(r"\(page \d+\)$|\w*…", "", name).split(" > ")]

    def extra_words(stretch: _Stretch) -> int | None:
        if not all(each <= _words(" ".join(stretch.path)) for each in outer):
            return None
        untitled = ("untitled",) if stretch.is_table and not stretch.path else ()
        names = [_words(each) for each in stretch.path or untitled]
        return min((len(each - wanted) for each in names if wanted and wanted <= each), default=None)

    matches = [(extra, each) for each in stretches if (extra := extra_words(each)) is not None]
    fewest = min((extra for extra, _ in matches), default=0)
    return [each for extra, each in matches if extra == fewest]


def _words(text: str) -> set[str]:
    """`Part A` and `Item 1` differ from their neighbours by what is otherwise a stop word."""
    return {
        term for word in re.findall(r"\w+", fold(text)) for term in terms(word) or [word][: len(word) == 1]
    }
