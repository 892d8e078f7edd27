"""MathML and Office equations on one line, as they would be typed: `E = mc^2`, `(a+b)/2`."""

from typing import Any

from copydesk.readers.typography import grouped

_MARKS = {"msup": "^", "mover": "^", "msub": "_", "munder": "_", "msubsup": "_^", "munderover": "_^"}


def formula(math: Any) -> str:
    """A MathML formula as one line. Its bare text would run an exponent into one wrong number."""
    return " ".join(_linear(math).split())


def spell_formulas(root: Any) -> None:
    """Replace each MathML formula in a tree by its one-line text."""
    for math in list(root.iter("{*}math")):
        text, tail = formula(math), math.tail
        math.clear()
        math.tag, math.text, math.tail = "span", text, tail


def _linear(node: Any) -> str:
    name = str(node.tag).rpartition("}")[2]
    if name.startswith("annotation") or name == "mphantom":
        return ""
    parts = [_linear(child) for child in node]
    if name in _MARKS and parts:
        scripts = "".join(mark + grouped(part) for mark, part in zip(_MARKS[name], parts[1:], strict=False))
        return f"{parts[0].rstrip()}{scripts} "
    match name, parts:
        case "mfrac", [above, below]:
            return f" {grouped(above)}/{grouped(below)} "
        case "mroot", [base, degree]:
            return f"({base})^(1/{degree})"
        case "msqrt" | "mfenced", _:
            return f"√({''.join(parts)})" if name == "msqrt" else f"({', '.join(parts)})"
        case "mtable" | "mtr", _:
            return ("; " if name == "mtable" else " ").join(parts)
    return (node.text or "").strip("\n\u2061\u2062") * (not parts) + "".join(parts)


M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def linear(node: Any) -> str:
    """An Office equation as one line."""
    if node is None:
        return ""
    name = str(node.tag).rpartition("}")[2]

    def part(child: str, mark: str = "") -> str:
        text = linear(node.find(M + child))
        return mark + grouped(text) if mark and text else text

    def setting(key: str, default: str) -> str:
        found = node.find(f"{M}{name}Pr/{M}{key}")
        return default if found is None else str(found.get(f"{M}val", ""))

    def each(child: str) -> list[str]:
        return [linear(inner) for inner in node.iterfind(M + child)]

    match name:
        case "t":
            return str(node.text or "")
        case "del":
            return ""
        case "f" if setting("type", "") == "noBar":
            return f"{part('num')} over {part('den')}"
        case "f":
            # The spaces keep 2½ from becoming 21/2.
            return f" {grouped(part('num'))}/{grouped(part('den'))} "
        case "sSup" | "sSub" | "sSubSup":
            return f"{part('e')}{part('sub', '_')}{part('sup', '^')}" + " " * _touches_next(node)
        case "sPre":
            return f" {part('sub', '_')}{part('sup', '^')} {part('e')}"
        case "rad":
            return f"({part('e')})^(1/{part('deg')})" if part("deg") else f"√({part('e')})"
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(each("e")) + setting("endChr", ")")
        case "nary":
            return f"{setting('chr', '∫')}{part('sub', '_')}{part('sup', '^')} {part('e')}"
        case "limLow" | "limUpp":
            return part("e") + part("lim", "_" if name == "limLow" else "^")
        case "func":
            return f"{part('fName')} {part('e')}"
        case "acc" | "bar":
            return part("e") + setting("chr", "\u0302" if name == "acc" else "\u0305")
        case "m":
            return f"[{'; '.join(each('mr'))}]"
        case "mr" | "eqArr" | "oMathPara":
            return (", " if name == "mr" else "; ").join(each("e") + each("oMath"))
    return "".join(map(linear, node))


def _touches_next(node: Any) -> bool:
    following = node.getnext()
    return following is not None and (following.findtext(f".//{M}t") or "")[:1].isalnum()
