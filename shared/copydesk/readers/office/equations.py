"""An Office equation on one line, as it would be typed: `E = mc^2`, `(a+b)/2`."""

from copydesk.readers.figures import grouped
from copydesk.readers.html.visibility import Element

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def linear(node: Element | None) -> str:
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


def _touches_next(node: Element) -> bool:
    following = node.getnext()
    return following is not None and (following.findtext(f".//{M}t") or "")[:1].isalnum()
