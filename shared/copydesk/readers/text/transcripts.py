"""Talks and calls: WebVTT and SubRip captions, and transcripts in plain text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from itertools import accumulate, groupby
from typing import NamedTuple

from copydesk.contracts.sources import Document, Passage
from copydesk.readers.files import InputFile, Unreadable
from copydesk.readers.passages import ends_sentence, locate, one_line, pieces

_TIME = r"(?P<time>(?:\d{1,3}:)?\d{1,2}:\d\d)(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"\s*{_TIME} *-->")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)? ([^<>]{1,100})>")
_MARKUP = re.compile(r"</?(?:[cibuv]|font|lang|ruby|rt)\b[^<>]{0,200}>|<[\d:.]+>|\{\\[^{}]{0,50}\}")
_NAME = r"(?P<name>[^\W\d_a-z][\w.'’-]{0,30}(?:,? (?:[^\W_a-z][\w.'’-]{0,30}|van|von|de|of)){0,5})"
_NAMED = re.compile(rf"(?:>> ?|- )?{_NAME}: +")
_NEW_SPEAKER = re.compile(r">> ?|- (?=[^\W\d])")
_TURNS = (
    re.compile(rf"[\[(]?{_TIME}[\])]? +(?:[-–] )?{_NAME}(?:: *|$)"),
    re.compile(rf"{_NAME}:? +[\[(]?{_TIME}[\])]?(?:: *|$)"),
    re.compile(
        rf"(?=[^\s:]+ [^\s:]|[A-Z]{{3}}|Operator|Moderator){_NAME}(?: \([^()]{{1,60}}\))?: +(?P<time>)"
    ),
)
_PASSAGE_CHARS = 500
"""About half a minute of speech, so that a passage's time is near each of its words."""


class _Speech(NamedTuple):
    time: str
    speaker: str
    text: str
    is_new_turn: bool = False


def read(original: InputFile) -> Document:
    speeches = [*_captions(original.text().replace("\xa0", " "))]
    if not speeches:
        raise Unreadable("The file has no captions. Check that its extension is right.")
    return Document(title="", passages=tuple(_passages(speeches)))


def _captions(text: str) -> Iterator[_Speech]:
    speaker, shown = "", ""
    for time, lines in _cues(text):
        plain = [one_line(unescape(_MARKUP.sub("", line))) for line in lines]
        for at, (line, said) in enumerate(zip(lines, plain, strict=True)):
            # Rolling captions show each line again, above the next one.
            if not said or (not at and said == shown):
                continue
            voice, named, turn = _VOICE.search(line), _NAMED.match(said), _NEW_SPEAKER.match(said)
            if voice:
                speaker = one_line(unescape(voice[1]))
            elif lead := named or turn:
                speaker, said = named["name"] if named else "", said[lead.end() :]
            yield _Speech(time, speaker, said, is_new_turn=bool(turn))
        shown = next(filter(None, reversed(plain)), shown)


def _cues(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each cue's start and lines. Headers, notes, styles and the cues' own names are left out."""
    for block in re.split(r"\n{2,}|\n\s*(?=\d+\n[\d:.,]+ *-->)", text):
        cues: list[tuple[str, list[str]]] = []
        for line in block.split("\n"):
            if timing := _TIMING.match(line):
                cues.append((timing["time"], []))
            elif cues:
                cues[-1][1].append(line)
        yield from cues


def split_transcript(text: str) -> tuple[str, list[Passage]]:
    """Split plain text into what stands before the first speaker, and the passages of the speakers' turns.

    It is a transcript only if several people take turns, and speak in sentences.
    """
    lines = text.replace("\xa0", " ").split("\n")
    for form in _TURNS:
        turns = {at: turn for at, line in enumerate(lines) if (turn := form.match(line.strip()))}
        names = {turn["name"] for turn in turns.values()}
        if not 1 < len(names) < len(turns):
            continue
        speeches = []
        for (at, turn), end in zip(turns.items(), [*turns, len(lines)][1:], strict=True):
            said = one_line("\n".join([turn.string[turn.end() :], *lines[at + 1 : end]]))
            speeches.append(
                _Speech(
                    turn["time"],
                    turn[0].rstrip(": ") if form is _TURNS[-1] else turn["name"],
                    said,
                    is_new_turn=True,
                )
            )
        if sum(ends_sentence(speech.text) for speech in speeches) * 3 > len(speeches) * 2:
            return "\n".join(lines[: min(turns)]), [*_passages(speeches)]
    return text, []


def _passages(speeches: Sequence[_Speech]) -> Iterator[Passage]:
    turns = accumulate(speech.is_new_turn for speech in speeches)
    for _, turn in groupby(zip(turns, speeches, strict=True), key=lambda pair: (pair[0], pair[1].speaker)):
        yield from _of_turn(speech for _, speech in turn)


def _of_turn(turn: Iterable[_Speech]) -> Iterator[Passage]:
    """Join one speaker's lines, and cut them between sentences. Each piece has the time of its first word."""
    speeches = [*turn]
    text = " ".join(speech.text for speech in speeches)
    ends = [*accumulate(len(speech.text) + 1 for speech in speeches)]
    start = 0
    for piece in pieces(text, _PASSAGE_CHARS):
        start = text.index(piece, start)
        first = speeches[bisect_right(ends, start)]
        yield Passage(text=piece, locator=locate(first.time, first.speaker))
        start += len(piece)
