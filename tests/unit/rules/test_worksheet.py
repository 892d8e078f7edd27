import pytest

from copydesk.quantities.reading import read_values
from copydesk.rules.worksheet import check_lines, restates

INPUTS = "20 million ; 3,072 bytes ; 57.2 GiB ; $18.88 ; 10%"
STATED = read_values("Storage is $0.33 per GiB-month, with a minimum of $45.").figures


def problems(line, language="en", inputs=INPUTS):
    stated = [*STATED, *read_values(inputs, language).figures]
    return [violation.message for violation in check_lines(line.split(" ; "), stated, language)]


@pytest.mark.parametrize(
    "line",
    [
        "20 million × 3,072 bytes ÷ 1,073,741,824 = 57.22 GiB",
        "57.2 GiB × $0.33 per GiB-month = $18.88",
        "57.2 * $0.33/GiB = about $19 a month",
        "max($18.88, $45) = $45.00",
        "($18.88 + $45) × 12 = $766.56 a year",
        "$18.88 − $45 = -$26.12",
        "57.2 GiB × 10% = 5.7 GiB",
        "$45 × (1 − 10%) = $40.50",
        "$45 × (1-10%) = $40.50",
        "10 − 20 million = −19,999,990",
        "57.2 GiB × 1.074 GB per GiB = 61.4 GB",
        "$18.88 ÷ $45 = 42%",
        "($45 − $18.88) ÷ $45 × 100 = 58%",
        "100 × $18.88 ÷ $45 = 42%",
        "ceil(57.2 GiB ÷ 10) × 2 replicas = 12 nodes",
        "Storage, with its minimum: max($18.88, $45) = $45.00",
        "32-bit vectors: step one: 20 million × 3,072 bytes ÷ 1,073,741,824 = 57.22 GiB",
        "$45 × 3 = $135 ; $135 × 12 = $1,620",
    ],
)
def test_a_line_that_recomputes_passes(line):
    assert problems(line) == []


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("57.2 GiB × $0.33 = $18.87", "comes to 18.876"),
        ("57.2 GiB × $0.33 = $18.88 million", "comes to"),
        ("max($18.88, $45) = $18.88", "comes to 45"),
        ("$18.88 − $45 = $26.12", "comes to -26.12"),
        ("10 − 20 million = −10 million", "comes to"),
        ("$0.33 ÷ 1,000 = $0", "comes to"),
        ("57.2 GiB × $0.30 = $17.16", "uses “$0.30”"),
        ("57.2 GiB × $2 = $114.40", "uses “$2”"),
        ("$45 × 5% = $2.25", "uses “5%”"),
        ("$45 × 17 = $765", "uses “17”"),
        ("For 900 tenants: $45 × 900 = $40,500", "uses “900”"),
        ("$18.88 ÷ $45 = 0.42%", "comes to"),
        ("$45 ÷ 0 = $0", "not arithmetic"),
        ("open($45) $45 = $45", "not arithmetic"),
    ],
)
def test_a_line_that_does_not_is_refused_with_the_cause(line, problem):
    [message] = problems(line)
    assert problem in message


def test_a_line_is_read_in_the_reports_language():
    assert problems("1.057,2 GiB × 0,33 $ = 348,88 $", "de", "1.057,2 GiB") == []


@pytest.mark.parametrize(
    ("said", "result", "is_right"),
    [
        ("$2,200", "$2,160", True),
        ("$9/month", "$8.58", True),
        ("$2.2 thousand", "$2,160", True),
        ("about $2,000", "$2,160", True),
        ("$2,000", "$2,160", False),
        ("$2,100", "$2,160", False),
        ("€2,200", "$2,160", False),
        ("$9 a year", "$8.58 a month", False),
        ("over $2,200", "$2,160", False),
    ],
)
def test_the_text_may_round_a_result(said, result, is_right):
    assert restates(*(read_values(text).asserted[0] for text in (said, result))) is is_right


@pytest.mark.parametrize(
    ("text", "figures"), [("50M-200M vectors", ["50M", "200M"]), ("5GB-10GB", ["5GB", "10GB"]), ("B-52B", [])]
)
def test_both_ends_of_a_range_with_a_repeated_unit_are_figures(text, figures):
    assert [figure.text for figure in read_values(text).figures] == figures
