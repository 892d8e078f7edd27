"""What LaTeX's commands take and mean, where pylatexenc does not know or would print it otherwise."""

from functools import cache
from typing import Any

from pylatexenc.latexwalker import get_default_latex_context_db
from pylatexenc.macrospec import EnvironmentSpec, MacroSpec


def _taking(arguments: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), arguments)


HEADINGS = ("part", "chapter", "section", "subsection", "subsubsection", "paragraph", "subparagraph")
UNSEEN = {
    **_taking("", "today hline maketitle centering noindent tableofcontents endhead endfirsthead endfoot"),
    **_taking("[", "toprule midrule bottomrule addlinespace footnotemark pagebreak"),
    **_taking("{", "label index cline bibliographystyle pagestyle thispagestyle graphicspath hypersetup"),
    **_taking("{", "phantom hphantom vphantom nocite pagenumbering lstset sisetup sout st noalign"),
    **_taking("[{", "bibliography addbibresource"),
    **_taking("*[{", "vspace includegraphics usepackage documentclass color rowcolor cellcolor todo"),
    **_taking("*[{", "captionsetup"),
    **_taking("[{{", "setlength addtolength setcounter addtocounter fontsize rule markboth"),
    **_taking("{{{", "addcontentsline definecolor specialrule"),
    **_taking("{[[{{", "newenvironment renewenvironment"),
    **_taking("*{[{[", "newtheorem"),
}
SHOWING_THE_LAST = {
    **_taking(
        "*[{", "textbf textit emph texttt textsc textsf textrm textnormal textup textsl underline mbox"
    ),
    **_taking("*[{", "text mathrm mathbf mathit operatorname makecell shortstack thead num numprint author"),
    **_taking(
        "[{{", "textcolor colorbox parbox scalebox raisebox rotatebox hypertarget hyperlink texorpdfstring"
    ),
    **_taking("*{{{", "resizebox"),
    **_taking("[{", "hyperref"),
}
INCLUDES = _taking("[{", "input include subfile lstinputlisting verbatiminput includepdf")
CITATIONS = _taking(
    "*[[{",
    "cite citep citet parencite textcite autocite citealp citealt citeauthor citeyear citeyearpar footcite "
    "supercite smartcite newcite shortcite Cite Citep Citet Parencite Textcite Autocite",
)
REFERENCES = _taking("*{", "ref eqref autoref cref Cref pageref nameref")
FRACTIONS = _taking("{{", "frac dfrac tfrac nicefrac sfrac")
QUANTITIES = {
    **_taking("[{", "si unit"),
    **_taking("[{{", "SI qty numrange"),
    **_taking("[{{{", "SIrange qtyrange"),
}
_OTHERS = {
    **dict.fromkeys(HEADINGS, "*[{"),
    **_taking("*[{", "title date caption footnote footnotetext thanks frametitle bibitem hspace enquote"),
    **_taking("{", "url textsuperscript textsubscript ensuremath"),
    "href": "{{",
    "multicolumn": "{{{",
    "multirow": "[{[{[{",
}
COMMANDS = UNSEEN | SHOWING_THE_LAST | INCLUDES | CITATIONS | REFERENCES | FRACTIONS | QUANTITIES | _OTHERS

SIGNS = {
    **{"%": "%", "$": "$", "&": "&", "#": "#", "_": "_", "{": "{", "}": "}", "-": "", "/": "", "!": ""},
    **{"textless": "<", "textgreater": ">", "textbar": "|", "textasciitilde": "~", "textbackslash": "\\"},
    **{"euro": "€", "EUR": "€", "pounds": "£", "textminus": "−", "sim": "~", "and": ", ", "xspace": ""},
    **{"LaTeX": "LaTeX", "TeX": "TeX", "cmark": "✓", "xmark": "✗", "checkmark": "✓", "percent": "%"},
    **{"celsius": "°C", "degreeCelsius": "°C", "degree": "°", "per": "/", "squared": "^2", "cubed": "^3"},
    **{
        "nano": "n",
        "micro": "µ",
        "milli": "m",
        "centi": "c",
        "kilo": "k",
        "mega": "M",
        "giga": "G",
        "tera": "T",
    },
    **{
        "metre": "m",
        "meter": "m",
        "gram": "g",
        "kilogram": "kg",
        "second": "s",
        "minute": "min",
        "hour": "h",
    },
    **{"litre": "L", "liter": "L", "watt": "W", "volt": "V", "hertz": "Hz", "byte": "B", "kelvin": "K"},
}

TABLES = {**_taking("[{", "tabular longtable tblr"), **_taking("{[{", "tabularx tabular* tabulary")}
UNSEEN_ENVIRONMENTS = frozenset({"comment", "tikzpicture", "picture", "filecontents", "CCSXML"})
CODE = frozenset({"verbatim", "Verbatim", "lstlisting", "minted"})
EQUATIONS = frozenset({"equation", "align", "gather", "multline", "eqnarray", "displaymath", "math"})
_ENVIRONMENTS = {
    **TABLES,
    **_taking(
        "[", "table table* figure figure* itemize enumerate description frame algorithm threeparttable"
    ),
    **_taking("[{", "minipage subfigure subtable thebibliography multicols adjustbox column"),
    **_taking("[{{", "wrapfigure wraptable"),
}


@cache
def context() -> Any:
    known = get_default_latex_context_db()
    known.add_context_category(
        "copydesk",
        macros=[MacroSpec(name, arguments) for name, arguments in COMMANDS.items()],
        environments=[EnvironmentSpec(name, arguments) for name, arguments in _ENVIRONMENTS.items()],
        prepend=True,
    )
    return known
