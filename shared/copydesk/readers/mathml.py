"""A MathML formula on one line. Its bare text would run an exponent or a fraction into one wrong number."""

from typing import Any

from copydesk.readers.figures import grouped

_MARKS = {"msup": "^", "mover": "^", "msub": "_", "munder": "_", "msubsup": "_^", "munderover": "_^"}


def formula(math: Any) -> str:
    return " ".join(_linear(math).split())


def spell_formulas(root: Any) -> None:
    """Replace each formula in a page by its line."""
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
