"""Reading by name: the list of sources, a source's outline, or one of its pages, sections or tables."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from copydesk.contracts.search import Extract
from copydesk.contracts.web import host_of
from copydesk.text import clip, fold, terms
from copydesk_librarian.index.source_index import RECORD, SourceIndex
from copydesk_librarian.search.results import PassageGroup, ResultPage, runs_of
from copydesk_librarian.search.run_index import IndexedSource

_PASSAGE_ID = re.compile(r"([0-9a-f]{16}):(\d{1,9})")
_PAGES = re.compile(r"(?:pages?|pp?\.) ?(\d{1,6})(?: ?[-–] ?(\d{1,6}))?")
_ROWS = re.compile(r"rows? (\d{1,9})(?: ?[-–] ?(\d{1,9}))?")
_FROM = re.compile(r"(.*?),? ?\bfrom passage (\d{1,9})")
_FIND = re.compile(r"find (.+)")
_DOTTED = re.compile(r"v?\d+(?:\.\d+)+")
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


class SourceReader:
    def __init__(self, held: Sequence[IndexedSource], page: ResultPage) -> None:
        self._held = held
        self._page = page
        self.outlines: list[Extract] = []
        self.notes: list[str] = []

    def read(self, target: str, chars: int) -> None:
        target = " ".join(target.split())
        if target.lower() == "sources":
            lines = [
                f"{source.id} {clip(source.uri, 120)}: {clip(source.title, 80)}" for source, _ in self._held
            ]
            self._list(Extract(source="", kind="outline", text=""), lines, chars)
        elif passage := _PASSAGE_ID.fullmatch(target):
            self._read_around(passage[1], int(passage[2]), chars)
        elif named := self._source_in(target):
            self._read_in(*named, chars)
        else:
            self.notes.append(f"{clip(target, 80)}: start with a source's id. `sources` lists them.")

    def _source_in(self, target: str) -> tuple[int, str] | None:
        """Split a target into the source whose id or name starts it, and what to read there."""
        folded = fold(target)
        named = [
            (len(name), -at)
            for at, (source, _) in enumerate(self._held)
            for name in map(fold, (source.id, source.key, source.uri, PurePosixPath(source.uri).name))
            if name and folded.startswith(name) and folded[len(name) : len(name) + 1] in ("", " ", ":", ",")
        ]
        if named:
            length, at = max(named)
            return -at, folded[length:].strip(" :,>")
        return (0, folded) if len(self._held) == 1 else None

    def _read_around(self, key: str, position: int, chars: int) -> None:
        """Show a passage with its neighbours. A row comes with its table, or with the nearest rows."""
        for at, (source, contents) in enumerate(self._held):
            if source.key == key and position < len(contents):
                unit = contents.unit(contents.unit_at(position))
                reach = 10 if contents.kind_at(position) == RECORD else _NEIGHBOURS
                span = unit if contents.tables[position] >= 0 else range(position, position + 1)
                positions = range(max(0, span.start - reach), min(len(contents), span.stop + reach))
                size = sum(contents.chars[positions.start : positions.stop])
                self._show(at, "", positions if size < chars else range(position, positions.stop), chars)
                return
        self.notes.append("There is no such passage.")

    def _read_in(self, at: int, name: str, chars: int) -> None:
        source, contents = self._held[at]
        name, first = (resumed[1], int(resumed[2])) if (resumed := _FROM.fullmatch(name)) else (name, 0)
        if name == "outline" or not (name or resumed or sum(contents.chars) + len(contents) <= chars):
            outline = Extract(
                source=source.uri, source_id=source.id, locator="outline", kind="outline", text=""
            )
            # A web page opens at its top, as in a browser. That is where a changelog has its news.
            opens = not name and bool(host_of(source.uri))
            share = chars // 3 if opens else chars
            self._list(outline, _outline(_stretches(contents), share), share)
            if opens:
                self._show(at, "", range(len(contents)), chars - len(self.outlines[-1].text))
        elif positions := _named(contents, name, first):
            self._show(at, name, positions, chars)
        elif sought := _FIND.fullmatch(name):
            self.notes.append(f"{source.id} does not mention {clip(sought[1], 80)}.")
        else:
            self.notes.append(f"{source.id} has nothing called {clip(name, 80)}. See `{source.id} outline`.")

    def _show(self, at: int, name: str, positions: Sequence[int], chars: int) -> None:
        source, contents = self._held[at]
        page, until = self._page, self._page.room - chars
        for run in runs_of(contents, positions[: chars // 4 + 1]):
            onto = None
            for position in page.new(at, run):
                piece = PassageGroup(at, [position])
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


def _stretches(contents: SourceIndex) -> list[_Stretch]:
    """Group passages by heading and page. The rows of a long table are skipped over, not read."""
    found: list[_Stretch] = []
    at = 0
    while at < len(contents):
        passage, end = contents[at], at + 1
        pages = passage.place.pages
        if passage.table and not pages:
            end = bisect_right(
                range(len(contents)), False, lo=at, key=lambda p: contents.tables[p] != contents.tables[at]
            )
        names = [*passage.place.headings, passage.table.title if passage.table else ""]
        path, is_table = tuple(dict.fromkeys(filter(None, names))), passage.table is not None
        if found and (found[-1].pages, found[-1].path, found[-1].is_table) == (pages, path, is_table):
            found[-1].end = end
        else:
            found.append(_Stretch(at, end, pages, path, is_table))
        at = end
    return found


def _outline(stretches: list[_Stretch], chars: int) -> list[str]:
    """An outline that fits. The deepest headings are dropped first, and tables' titles last."""
    deepest = max((len(stretch.path) for stretch in stretches), default=0)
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
    last = max((stretch.pages[-1] for stretch in stretches if stretch.pages), default=0)
    return lines or [f"pages 1-{last}" if last else "It has no headings. Read on with `from passage 0`."]


def _lines(stretches: list[_Stretch], width: int, depth: int, *, tables: bool) -> list[str]:
    lines: list[str] = []
    above: tuple[str, ...] = ()
    table = None
    for stretch in stretches:
        page = f" (page {stretch.pages[0]})" if stretch.pages else ""
        path = (stretch.path[:-1] if stretch.is_table else stretch.path)[:depth]
        new = [level for level in range(len(path)) if path[: level + 1] != above[: level + 1]]
        lines += [f"{' ' * level}{clip(path[level], width)}{page}" for level in new]
        above = path if new else above
        if tables and stretch.is_table and stretch.path != table:
            lines.append(
                f"{' ' * len(path)}Table: {clip(''.join(stretch.path[-1:]), width) or 'untitled'}{page}"
            )
            table = stretch.path
    return lines


def _named(contents: SourceIndex, name: str, first: int) -> Sequence[int]:
    """The positions, from `first` on, of a range of pages or rows, or of what has that heading or title."""
    if not name:
        return range(first, len(contents))
    if (sought := _FIND.fullmatch(name)) and (mentions := _mentions(contents, sought[1], first)):
        return mentions
    stretches = _stretches(contents)
    if pages := _PAGES.fullmatch(name):
        low, high = int(pages[1]), int(pages[2] or pages[1])
        found = [
            stretch
            for stretch in stretches
            if stretch.pages and stretch.pages[0] <= high and stretch.pages[-1] >= low
        ]
    elif rows := _ROWS.fullmatch(name):
        low, high = int(rows[1]), int(rows[2] or rows[1])
        return [at for stretch in stretches for at in _rows(contents, stretch, low, high) if at >= first]
    else:
        found = _under(stretches, name) or _under(stretches, _KIND.sub("", name))
    return [at for stretch in found for at in range(max(first, stretch.start), stretch.end)]


def _mentions(contents: SourceIndex, words: str, first: int) -> list[int]:
    """The positions, from `first` on, of the passages that have all these words, in text or headings.

    As in a browser, the start of a word is enough: `auth` finds "authentication". One or two letters
    are a word of their own, so `AI` does not find "aim", and a version must stand as it is written.
    """
    wanted = {word: stems for word in fold(words).split() if (stems := set(terms(word)))}

    def has(word: str, text: str, stated: set[str]) -> bool:
        if _DOTTED.fullmatch(word):
            return bool(re.search(rf"(?<![\d.]){re.escape(word.lstrip('v'))}(?!\d)", text))
        return wanted[word] <= stated or bool(word[2:] and re.search(rf"(?<!\w){re.escape(word)}", text))

    def has_all(text: str) -> bool:
        folded, stated = fold(text), set(terms(text))
        return all(has(word, folded, stated) for word in wanted)

    return [
        at
        for at in range(first, len(contents))
        if wanted and has_all(f"{contents[at].locator} {contents[at].text}")
    ]


def _rows(contents: SourceIndex, stretch: _Stretch, low: int, high: int) -> range:
    def number(at: int) -> int:
        return contents[at].place.row or -1

    span = range(stretch.start, stretch.end)
    return span[bisect_right(span, low - 1, key=number) : bisect_right(span, high, key=number)]


def _under(stretches: list[_Stretch], name: str) -> list[_Stretch]:
    """The stretches under the heading that has all of the name's words and the fewest others.

    The name may be a path, such as `Part II > Item 8`.
    """
    *outer, wanted = [_words(each) for each in re.sub(r"\(page \d+\)$|\w*…", "", name).split(" > ")]

    def extra_words(stretch: _Stretch) -> int | None:
        if not all(each <= _words(" ".join(stretch.path)) for each in outer):
            return None
        untitled = ("untitled",) if stretch.is_table and not stretch.path else ()
        names = [_words(each) for each in stretch.path or untitled]
        return min((len(each - wanted) for each in names if wanted and wanted <= each), default=None)

    matches = [(extra, stretch) for stretch in stretches if (extra := extra_words(stretch)) is not None]
    fewest = min((extra for extra, _ in matches), default=0)
    return [stretch for extra, stretch in matches if extra == fewest]


def _words(text: str) -> set[str]:
    """A heading's terms. Single letters are kept, since `Part A` differs from `Part B` by a stop word."""
    return {
        term for word in re.findall(r"\w+", fold(text)) for term in terms(word) or [word][: len(word) == 1]
    }
