"""reStructuredText, AsciiDoc and LaTeX."""

from datetime import date

import pytest

from copydesk.readers import Unreadable
from tests.site import Site
from tests.unit.readers.samples import located, read, texts

GUIDES = {
    "a.rst": """
        Guide
        =====

        Limits
        ------

        .. |cap| replace:: 40

        .. a comment

        A **queue** holds |cap| ``jobs``, see :ref:`the quotas <quota>` and `us <https://example.com/x>`_.

        ====== ======
        Plan   Margin
        ====== ======
        Team   (35)
        Pro    12
        ====== ======

        .. code-block:: sh
           :linenos:

           run --all
        """,
    "a.adoc": """
        = Guide
        :cap: 40

        [[limits]]
        == Limits

        // a comment
        A *queue* holds {cap} `jobs`, see <<quota,the quotas>> and https://example.com/x[us^].

        [%header,cols="2,1"]
        |===
        |Plan |Margin
        |Team
        |(35)
        |Pro |12
        |===

        [source,sh]
        ----
        run --all
        ----
        """,
    "a.tex": r"""
        \documentclass{article}\newcommand{\limit}{40}
        \begin{document}
        \section{Guide}\subsection{Limits}\label{limits}
        % a comment
        A \textbf{queue} holds \limit{} \texttt{jobs}, see the~quotas and \href{https://example.com/x}{us}.

        \begin{tabular}{lr}\toprule Plan & Margin \\ \midrule Team & (35) \\ Pro & 12 \\ \bottomrule
        \end{tabular}
        \begin{lstlisting}[language=sh]
        run --all
        \end{lstlisting}
        \end{document}
        """,
}


@pytest.mark.parametrize("name", GUIDES)
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_one_guide_reads_the_same_in_every_markup(name, encoding, line_end):
    document = read(name, GUIDES[name].replace("\n        ", line_end).encode(encoding))

    assert document.title == "Guide" and not document.warnings
    assert [(each.kind, each.text) for each in document.passages] == [
        ("prose", "A queue holds 40 jobs, see the quotas and us."),
        ("row", "Plan: Team | Margin: (35)"),
        ("row", "Plan: Pro | Margin: 12"),
        ("code", "run --all"),
    ]
    assert {each.locator for each in document.passages} == {"Guide > Limits"}
    assert document.passages[0].links[0].url == "https://example.com/x"


@pytest.mark.parametrize(
    ("name", "directive"),
    [
        ("a.rst", ".. include:: {}"),
        ("a.rst", ".. literalinclude:: {}"),
        ("a.rst", ".. raw:: html\n   :file: {}"),
        ("a.rst", ".. raw:: html\n   :url: {}"),
        ("a.rst", ".. csv-table::\n   :file: {}"),
        ("a.rst", ".. csv-table::\n   :url: {}"),
        ("a.adoc", ":allow-uri-read:\ninclude::{}[]"),
        ("a.tex", "\\input{{{}}}"),
    ],
)
def test_a_directive_opens_no_file_and_no_address_and_a_warning_says_so(name, directive, tmp_path):
    (secret := tmp_path / "private.txt").write_text("swordfish")
    with Site() as site:
        for target in (secret, site.url("/private")):
            document = read(name, f"Before.\n\n{directive.format(target)}\n\nAfter.\n")
            assert "swordfish" not in document.text and "After." in document.text and document.warnings
        assert not site.requests


def test_sphinx_directives_keep_their_words():
    source = (
        ".. versionadded:: 2.1 Quotas apply to each tenant.\n\n"
        ".. http:get:: /queues\n   :noindex:\n\n   Lists every queue.\n\n   :>json total: Their number.\n\n"
        ".. toctree::\n\n   intro\n"
    )
    assert located("a.rst", source) == [
        ("", "Added in version 2.1 Quotas apply to each tenant."),
        ("GET /queues", "GET /queues\nLists every queue."),
        ("GET /queues", "Response json total: Their number."),
    ]


def test_a_malformed_table_is_kept_as_typed_with_a_warning():
    document = read("a.rst", "=== ===\nPlan  Price is long\nTeamwork 9\n=== ===\n")
    assert "Teamwork 9" in document.text and "Malformed" in document.warnings[0]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("It was [.line-through]#$59# $39 for 10^6^ jobs.", "It was $39 for 10^6 jobs."),
        ("Set max_queue_size to 2*3*4 in `a_b_ *c*`.", "Set max_queue_size to 2*3*4 in a_b_ *c*."),
        (":pro:\nifdef::pro[]\nIt is $9.\nendif::[]\nifndef::pro[]\nIt is free.\nendif::[]", "It is $9."),
        ("////\nIt is free.\n////\nNOTE: It is $9.", "It is $9."),
        ("Retention:: 30 days", "Retention: 30 days"),
        ("[%header]\n,===\nPlan,Price\nTeam,$9\n,===", "Plan: Team | Price: $9"),
        ("|===\n|Plan |EU |US\n\n|Team 2+|$9\n|===", "Plan: Team | EU: $9 | US: $9"),
    ],
)
def test_asciidoc_reads_as_it_is_shown(source, expected):
    assert texts("a.adoc", source) == [expected]


def test_asciidocs_revision_line_gives_the_date():
    assert read("a.adoc", "= Guide\nAda Orr\nv1.2, 2024-03-05\n\nText.").published == date(2024, 3, 5)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"Caf\'e sales rose 12\% to \$4.", "Café sales rose 12% to $4."),
        (r"It is $-3.5 \times 10^{-6}$ or $\frac{a+b}{2}$.", "It is -3.5 × 10^-6 or (a+b)/2."),
        (r"It took \SI{12}{\milli\second} for \num{4500} jobs.", "It took 12 ms for 4500 jobs."),
        (r"\newcommand{\cost}[2][EUR]{#2 #1}It is \cost{9} or \cost[USD]{10}.", "It is 9 EUR or 10 USD."),
        ("It is 9. % or 10\n\\iffalse It is free.\\fi", "It is 9."),
        (r"It made 4,500$^{1}$ bars~\cite{orr2020}.", "It made 4,500 [1] bars [cited]."),
    ],
)
def test_latex_reads_as_it_is_typeset(source, expected):
    assert texts("a.tex", source) == [expected]


def test_a_latex_command_from_elsewhere_before_a_figure_is_not_dropped():
    document = read("a.tex", r"The change was \dip 5 points.")
    assert "\\dip" in document.text and "\\dip" in document.warnings[0]


def test_a_latex_cell_that_spans_rows_labels_each():
    rows = r"Plan & Region & Price \\ \hline \multirow{2}{*}{Team} & EU & 9 \\ & US & 10 \\"
    assert (
        texts("a.tex", rf"\begin{{tabular}}{{llr}}{rows}\end{{tabular}}")[1]
        == "Plan: Team | Region: US | Price: 10"
    )


@pytest.mark.parametrize(
    ("name", "source"),
    [("a.tex", r"\def\a{" + r"\a" * 400 + r"}\a"), ("a.adoc", f":a: {'x' * 2_000}\n{'{a}' * 6_000}")],
    ids=["latex", "asciidoc"],
)
def test_definitions_that_grow_without_end_are_refused(name, source):
    with pytest.raises(Unreadable, match="limit"):
        read(name, source)


def test_latex_environments_that_a_document_defines_do_not_stall_the_parser():
    defined = r"\newenvironment{lemma}{\begin{LEMMA} \hspace{-1em} {\bf :} }{\end{LEMMA}}" * 40

    assert texts("a.tex", rf"{defined}\begin{{lemma}}Nine is odd.\end{{lemma}}") == ["Nine is odd."]


def test_latex_that_takes_exponential_time_to_parse_is_refused():
    with pytest.raises(Unreadable, match="never closed"):
        read("a.tex", r"\newtheorem{\begin{A} x }{\end{A}}" * 40)
