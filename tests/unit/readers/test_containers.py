"""Zip archives, e-mail and EPUB."""

import struct
from datetime import date
from email.message import EmailMessage

import pytest

from copydesk.readers import Unreadable
from tests.unit.readers.samples import located, read, texts, zipped

PRICE = "The Team plan costs $41."


def test_an_archives_files_are_located_by_name_and_the_skipped_ones_are_summed_up():
    pictures = {f"img/{n}.gif": b"GIF89a" for n in range(5)}
    inner = zipped({"plans.csv": "Plan,Price\nPro,90"})
    data = zipped(
        {"../a.md": "Outside.", "b.md": PRICE, "old.zip": inner, "__MACOSX/._b.md": "x", **pictures}
    )

    assert located("a.zip", data) == [
        ("a.md", "Outside."),
        ("b.md", PRICE),
        ("old.zip/plans.csv > row 2", "Plan: Pro | Price: 90"),
    ]
    [warning] = read("a.zip", data).warnings
    assert warning.startswith("img/0.gif, img/1.gif, img/2.gif and 2 more: .gif files")


def claiming(size, data):
    """The archive with another unpacked size in its directory, so that a test needs no large file."""
    at = data.rindex(b"PK\x01\x02") + 24
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


def test_an_archive_is_refused_from_its_directory_and_nested_ones_share_its_limit():
    large = claiming(300 << 20, zipped({"a.txt": "x"}))
    for data in (claiming(501 << 20, zipped({"a.txt": "x"})), zipped({"1.zip": large, "2.zip": large})):
        with pytest.raises(Unreadable, match="limit is 500 MB"):
            read("a.zip", data)
    with pytest.raises(Unreadable, match="limit is 10,000 files"):
        read("a.zip", zipped({f"{n}.txt": "" for n in range(10_001)}))


def test_a_file_that_is_larger_than_its_directory_says_is_not_unpacked():
    with pytest.raises(Unreadable, match="corrupt"):
        read("a.zip", claiming(10, zipped({"a.txt": "x" * 100_000})))


def test_nesting_ends_at_three_levels():
    data = zipped({"deep.txt": "Too deep."})
    for level in (3, 2, 1):
        data = zipped({"own.txt": f"Level {level}.", "z.zip": data})
    document = read("a.zip", data)
    assert (
        document.text.split("\n\n") == ["Level 1.", "Level 2.", "Level 3."]
        and "3 levels" in document.warnings[0]
    )


def message(body, **options):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Date"] = (
        "ada@example.com",
        "Preise für Team",
        "5 Mar 2024 09:00 +0100",
    )
    mail.set_content(body, **options)
    return mail


def test_a_message_gives_its_subject_date_body_and_attachments():
    mail = message("It now costs 41 €.\n\n> It costs 39 €.\n", charset="iso-8859-15", cte="quoted-printable")
    mail.add_attachment(b"Plan,Price\nPro,90", "application", "vnd.ms-excel", filename="plans.csv")
    mail.add_attachment(message("Forwarded words."))
    mail.add_attachment(b"MZ", "application", "octet-stream", filename="setup.exe")
    document, found = read("a.eml", mail.as_bytes()), located("a.eml", mail.as_bytes())

    assert (document.title, document.published) == ("Preise für Team", date(2024, 3, 5))
    assert found[1:4] == [
        ("", "It now costs 41 €."),
        ("quoted", "It costs 39 €."),
        ("attachment plans.csv > row 2", "Plan: Pro | Price: 90"),
    ]
    assert found[-1][1] == "Forwarded words." and document.warnings[0].startswith("setup.exe: ")


def test_a_malformed_address_is_shown_as_it_is():
    assert texts("a.eml", f"From: ada@\nTo: <\n\n{PRICE}") == ["From: ada@\nTo: <", PRICE]


def test_a_message_in_both_text_and_html_is_read_once():
    mail = message(PRICE)
    mail.add_alternative(f"<p>{PRICE}</p>", subtype="html")
    assert texts("a.eml", mail.as_bytes())[1:] == [PRICE]


def book(**more):
    def chapter(body):
        return f'<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>{body}</body></html>'

    package = """<package><metadata><title>Tanks</title><date>2024-03-05</date></metadata><manifest>
    <item id="a" href="a%201.xhtml"/><item id="z" href="z.xhtml"/></manifest>
    <spine><itemref idref="z"/><itemref idref="a"/></spine></package>"""
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="text/book.opf"/></container>',
        "text/book.opf": package,
        "text/a 1.xhtml": chapter("<p>It comes&nbsp;last.</p>"),
        "text/z.xhtml": chapter('<h1>Start</h1><p>It holds 45<a role="x" type="noteref">1</a> litres.</p>'),
    }
    return zipped(parts | {f"META-INF/{name}.xml": content for name, content in more.items()})


def test_a_book_is_read_in_the_order_of_its_spine():
    assert located("a.epub", book()) == [("Start", "It holds 45 litres."), ("part 2", "It comes last.")]
    assert (read("a.epub", book()).title, read("a.epub", book()).published) == ("Tanks", date(2024, 3, 5))


def test_a_locked_book_is_refused_as_one():
    with pytest.raises(Unreadable, match="DRM"):
        read("a.epub", book(encryption='<e><CipherReference URI="text/z.xhtml"/></e>'))
