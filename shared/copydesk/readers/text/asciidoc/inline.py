"""AsciiDoc's markup within a paragraph."""

import re
from html import escape, unescape

from copydesk.readers.text.converted import element
from copydesk.readers.text.latex.document import formula_html

_EDGE = r"(?<![\w;:}\\])"
_TOKEN = re.compile(
    rf"""\\(?P<escaped>[*_`#^~+\[]|<<|https?:)
    |\+\+\+(?P<html>.{{1,2000}}?)\+\+\+|pass:[a-z,]*\[(?P<passed>(?:\\\]|[^\]]){{0,2000}})\]
    |["']`(?P<quoted>\S[^`]{{0,500}}?)`["']
    |`pass:[a-z,]*\[(?P<code3>[^\]]{{1,500}})\]`|``(?P<code2>.{{1,500}}?)``|`(?P<code>[^`\s](?:[^`]{{0,500}}?[^`\s])?)`
    |(?<![\w+])\+\+(?P<literal2>\S.{{0,500}}?)\+\+|{_EDGE}\+(?P<literal>[^\s+\d](?:[^+]{{0,500}}?[^\s+])?)\+(?!\w)
    |(?P<anchor>\[\[\[?[\w:.-]{{1,200}}(?:,[^\]]{{0,200}})?\]\]\]?|\(\(\(.{{1,200}}?\)\)\))
    |<<(?P<target>[\w\#/.:][^,<>]{{0,200}})(?:,\s*(?P<shown>.{{0,500}}?))?>>
    |(?P<macro>link|xref|mailto|image|icon|kbd|btn|menu|footnote|anchor|indexterm2?|stem|latexmath|asciimath)
        :(?P<subject>[^\s\[]{{0,500}})\[(?P<words>(?:\\\]|[^\]]){{0,2000}})\]
    |(?P<url>https?://[^\s\[\]<>]{{0,2000}}[^\s\[\]<>.,;:)*_])(?:\[(?P<label>[^\]]{{0,500}})\])?
    |(?:\[(?P<role>[.\#]?[a-z][\w.\# -]{{0,60}})\])?
        (?:(?P<twice>\*\*|__|\#\#)(?P<within>\S.{{0,1000}}?)(?P=twice)
        |{_EDGE}(?P<once>[*_\#])(?P<between>\S|\S.{{0,1000}}?\S)(?P=once)(?!\w))
    |\^(?P<sup>[^\s^]{{1,50}})\^|~(?P<sub>[^\s~]{{1,50}})~
    |(?P<newline>\ \+(?:\n|\Z))""",
    re.VERBOSE | re.DOTALL,
)
_ENTITY = re.compile(r"&#?\w{1,10};")
_PASSED = re.compile(r"\A\+{1,3}(.+?)\+{1,3}\Z|\Apass:[a-z,]*\[(.*)\]\Z", re.DOTALL)
_LINK_OPTIONS = re.compile(r"(?:,\s*|\A)(?:window|role|opts|title)=.*|\^\Z", re.DOTALL)


def inline_html(text: str) -> str:
    parts, at = [], 0
    for found in _TOKEN.finditer(text):
        parts += [_plain(text[at : found.start()]), _token({k: v for k, v in found.groupdict().items() if v})]
        at = found.end()
    return "".join(parts) + _plain(text[at:])


def _plain(text: str) -> str:
    return escape(_ENTITY.sub(lambda found: unescape(found[0]), text).replace(" -- ", " — "))


def _token(groups: dict[str, str]) -> str:
    match groups:
        case {"escaped": text} | {"literal": text} | {"literal2": text}:
            return escape(text)
        case {"html": text} | {"passed": text}:
            return text if re.search(r"</|<br|<img|&\w+;", text) else escape(text.replace("\\]", "]"))
        case {"code": text} | {"code2": text} | {"code3": text}:
            return _plain(_PASSED.sub(r"\1\2", text))
        case {"quoted": text}:
            return f"“{inline_html(text)}”"
        case {"target": target}:
            return inline_html(groups.get("shown", "")) or escape(target)
        case {"url": url}:
            return _link(url, groups.get("label", ""))
        case {"macro": name}:
            return _macro(name, groups.get("subject", ""), groups.get("words", "").replace("\\]", "]"))
        case {"within": text} | {"between": text}:
            return (
                element("del", inline_html(text))
                if "line-through" in groups.get("role", "")
                else inline_html(text)
            )
        case {"sup": text} | {"sub": text}:
            return element("sup" if "sup" in groups else "sub", inline_html(text))
    return "<br>" if "newline" in groups else ""


def _link(target: str, words: str) -> str:
    return element("a", inline_html(_LINK_OPTIONS.sub("", words).strip('"')) or escape(target), href=target)


def _macro(name: str, subject: str, words: str) -> str:
    match name:
        case "link" | "mailto":
            return _link(subject.strip("+"), words)
        case "xref":
            return inline_html(words) or escape(
                re.split("[/#:]", subject.rstrip("#"))[-1].removesuffix(".adoc")
            )
        case "image" | "icon":
            return element("img", "", src=subject, alt=words.partition(",")[0] or subject * (name == "icon"))
        case "footnote":
            return f" ({inline_html(words)})" if words else ""
        case "latexmath":
            return formula_html(words.strip("$"))
        case "menu":
            return escape(" > ".join(filter(None, [subject, words])))
    return "" if name in ("anchor", "indexterm") else escape(words)
