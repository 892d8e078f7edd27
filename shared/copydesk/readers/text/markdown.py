"""Markdown, with the additions of MDX, Docusaurus, GitBook, MkDocs, Hugo and Jekyll."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import escape

import yaml
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from copydesk.contracts.sources import Document
from copydesk.readers.files import InputFile
from copydesk.readers.html.converted import document_from
from copydesk.readers.metadata import stated_date
from copydesk.readers.passages import is_fragment
from copydesk.readers.typography import KEEPS_CITATIONS

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n((?:#|[\w\"'-]+ ?[:=]).*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL
)
_FIELD = re.compile(r"^(title|date|published|pubDate|publishDate) ?[:=] *(.+)$", re.MULTILINE)
_FENCE = re.compile(r"[\s>]*(?:(?:[-*+]|\d+\.) +)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
_MODULE_LINE = re.compile(
    r"import (?:[\w{*].{0,300} from )?['\"][^'\"]+['\"];?$|import \{[\w, ]*$"
    r"|export (?:const|default|function) "
)
_ADMONITION = re.compile(
    r"([\s>]*)(?::{3,} ?\{?[\w-]*\}?|(!!!|\?\?\?\+?|===(?= \")) ?[\w-]*|\[![A-Za-z]+\])(.*)"
)
_CODE_SPAN = r"(?P<code>(?<!`)(?P<ticks>`{1,3})(?!`).{1,500}?(?<!`)(?P=ticks)(?!`))"
_DIRECTIVE = re.compile(
    _CODE_SPAN
    + r"|(?P<tag>\{%.{0,500}?%\}|\{\{[<%].{0,500}?[>%]\}\})"
    + r"|\{/\*.{0,500}?\*/\}|\{ ?#[\w.-]{1,200} ?\}|\{:[ .#\w][^{}]{0,200}\}"
    + r"|(?P<note>\[\^[\w-]{1,40}\](?!:))|^\[\[?(?:TOC|toc)\]\]?$"
)
_COMPONENT_LINE = re.compile(r"\s*(?:</?[A-Z][a-z][\w.]*(?:\s(?:=>|[^<>])*)?/?>\s*)+")
_COMPONENT_START = re.compile(r"\s*<[A-Z][a-z][\w.]*(?:\s+\w+=[^<>]*)?")
_LABEL = re.compile(r"\b(?:label|title|caption)=[\"']([^\"']+)")
_SENTENCE_ATTRIBUTE = re.compile(r"[= ]\"([^\W_][^\"=<>]* [^\"=<>]*[.!?])\"")
_FOOTNOTE = re.compile(r"^\[\^[\w-]+\]: ?")
_CODE_IN_HTML = re.compile(r"`([^`<>]{1,200})`")
_IMAGE = re.compile(r"!\[[^\]\n]{0,300}\]\([^)\n]{0,500}\)")
_TAG = re.compile(r"</?([A-Za-z][\w.-]*)")
_PATH = re.compile(r"(?:\b[A-Za-z]:|\\[^\s\\]*)\Z")
_HTML_TAGS = frozenset(
    """a abbr b big br button center cite code dd del details dfn div dl dt em figcaption figure font h1 h2 h3
    h4 h5 h6 hr i iframe img input ins kbd li mark ol p picture pre q s samp script small source span strike
    strong style sub summary sup svg path table tbody td th thead time tr tt u ul var video wbr""".split()  # noqa: SIM905
)


def read(original: InputFile) -> Document:
    text = original.text()
    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        fields = {name: _scalar(value) for name, value in _FIELD.findall(front[2])}
    html = markdown_html(text, is_mdx=original.suffix == ".mdx")
    title = fields.pop("title", "")
    published = next(filter(None, map(stated_date, fields.values())), None)
    return document_from(html, original.base_url, title, published)


def markdown_html(text: str, *, is_mdx: bool = False) -> str:
    parser = parser_for(text, has_indented_code=not is_mdx)
    parser.core.ruler.before("text_join", "numbers", _keep_leading_numbers)
    return str(parser.render("\n".join(line for _, line in commonmark_lines(text))))


def parser_for(text: str, *, has_indented_code: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 40}).enable(["table", "strikethrough"])
    parser.core.ruler.before("text_join", "literals", _keep_literals)
    # MDX has no indented code: authors indent the content of components.
    return parser if has_indented_code and "<TabItem" not in text else parser.disable("code")


def commonmark_lines(text: str) -> list[tuple[int, str]]:
    """The lines without front matter and directives, each with its number in the file."""
    start = front.end() if (front := _FRONT_MATTER.match(text)) else 0
    lines = enumerate(text[start:].split("\n"), text.count("\n", 0, start) + 1)
    return [(number, line) for number, lines in _without_directives(lines) for line in lines.split("\n")]


def _scalar(value: str) -> str:
    if value[0] in "\"'":
        with suppress(yaml.YAMLError):
            return str(yaml.load(value, yaml.BaseLoader))
    return "" if value[0] in ">|" else value


def _without_directives(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The lines as CommonMark. Fenced code is left alone."""
    fence = ""
    until: re.Pattern[str] | None = None
    skipped: list[tuple[int, str]] = []
    indented = False
    for number, line in lines:
        if indented and line.strip():
            indented = line.startswith(("    ", "\t"))
            line = line.removeprefix("    ").removeprefix("\t")
        marker = _FENCE.match(line)
        if until:
            skipped.append((number, line))
            if until.search(line):
                until = None
                yield skipped[0][0], _caption("\n".join(line for _, line in skipped))
        elif fence:
            if marker and marker[1].startswith(fence) and not marker[2].strip():
                fence = ""
            yield number, line
        elif marker:
            fence = marker[1]
            yield number, line
        elif until := _opens_statement(line):
            skipped = [(number, line)]
        elif _COMPONENT_LINE.fullmatch(line):
            yield number, _caption(line)
        elif admonition := _ADMONITION.match(line):
            indented = indented or bool(admonition[2])
            margin, heading = admonition[1], admonition[3].strip(' []"')
            yield number, f"\n{margin}{_as_label(heading)}\n{margin}"
        elif not _MODULE_LINE.match(line):
            line = _DIRECTIVE.sub(_directive, line)
            yield number, line if KEEPS_CITATIONS.get() else _FOOTNOTE.sub("\n", line)
    if until:
        yield from skipped


def _opens_statement(line: str) -> re.Pattern[str] | None:
    """If the line opens an import, a comment or a component tag, the pattern that will close it."""
    line = line.rstrip()
    if _MODULE_LINE.match(line) and not line.endswith((";", "'", '"')):
        return re.compile(r"^\s*$")
    if line.lstrip().startswith("{/*") and "*/}" not in line:
        return re.compile(r"\*/\}")
    return re.compile(r"(?<!=)>\s*$|^\s*$") if _COMPONENT_START.fullmatch(line) else None


def _caption(tag: str) -> str:
    """A component's label, which says what its content is about, and the sentences in its attributes."""
    labels = map(_as_label, _LABEL.findall(tag)[:1])
    indent = tag[: len(tag) - len(tag.lstrip(" "))][:3]
    shown = dict.fromkeys([*labels, *_SENTENCE_ATTRIBUTE.findall(tag)])
    return "".join(f"\n{indent}{text}\n" for text in shown)


def _as_label(text: str) -> str:
    """In a checked document a label is set in bold, so that it is not taken for a claim."""
    return f"**{text}**" if text and KEEPS_CITATIONS.get() and is_fragment(text) else text


def _directive(found: re.Match[str]) -> str:
    if found["note"] and KEEPS_CITATIONS.get():
        return found["note"]
    return found["code"] or (_caption(found["tag"]) if found["tag"] else "")


def _keep_literals(state: StateCore) -> None:
    """Undo markup that the author meant as text: `<name>`, `2*3*4` and the backslashes of a path."""
    for block in state.tokens:
        if block.type == "html_block" and _is_placeholder(block.content, set()) and "</" not in block.content:
            block.content = f"<p>{escape(block.content)}</p>"
        elif block.type == "html_block" and "<pre" not in block.content:
            # MDX reads code spans and pictures inside HTML too.
            block.content = _CODE_IN_HTML.sub(r"<code>\1</code>", _IMAGE.sub("", block.content))
        tokens = block.children or []
        closed = {t.content[2:-1].strip() for t in tokens if t.type == "html_inline" and t.content[1] == "/"}
        product, recent = False, ""
        for before, token in zip([Token("text", "", 0), *tokens], tokens, strict=False):
            recent = (recent + (before.content if before.type != "softbreak" else " "))[-80:]
            if token.type == "html_inline" and _is_placeholder(token.content, closed):
                token.type = "text"
            elif token.info == "escape" and (token.content == "\\" or _PATH.search(recent)):
                token.content = token.markup
            elif token.markup == "*" and (product or (token.nesting == 1 and before.content[-1:].isdigit())):
                product = token.nesting == 1
                token.type, token.content, token.nesting = "text", "*", 0


def _keep_leading_numbers(state: StateCore) -> None:
    """Keep the numbers of a list that does not start at one, since they may be years: `2024. A good year`."""
    kept: dict[int, bool] = {}
    for token, inline in zip(state.tokens, state.tokens[2:], strict=False):
        if token.type.endswith("_list_open"):
            kept[token.level + 1] = "start" in token.attrs
        elif token.type == "list_item_open" and kept[token.level] and inline.children:
            inline.children.insert(0, Token("text", "", 0, content=f"{token.info}{token.markup} "))


def _is_placeholder(tag: str, closed: set[str]) -> bool:
    found = _TAG.match(tag)
    if not found or found[1].lower() in _HTML_TAGS or found[1] in closed:
        return False
    return not tag.startswith("</") and not tag.endswith("/>") and "=" not in tag
