"""Small files for the readers' tests."""

import io
import zipfile

from copydesk.readers import read_document


def read(name, content, **options):
    return read_document(name, content.encode() if isinstance(content, str) else content, **options)


def texts(name, content, **options):
    return [passage.text for passage in read(name, content, **options).passages]


def located(name, content):
    return [(passage.locator, passage.text) for passage in read(name, content).passages]


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q "


def put(x, y, text, size=10):
    """Text in Courier, whose characters are 0.6 of the size wide."""
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


def pdf(*pages, trailer="", encoding="/WinAnsiEncoding"):
    """A PDF with these content streams. `None` is a page whose object is missing."""
    kids = " ".join(f"{4 + 2 * at if page is not None else 999} 0 R" for at, page in enumerate(pages))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        f"<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding{encoding}>>",
    ]
    for at, page in enumerate(pages):
        fonts = "/F 3 0 R/B<</Type/Font/Subtype/Type1/BaseFont/Courier-Bold>>"
        resources = f"/MediaBox[0 0 612 792]/Resources<</Font<<{fonts}>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {5 + 2 * at} 0 R>>")
        objects.append(f"<</Length {len(page or '')}>>\nstream\n{page or ''}\nendstream")
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010d} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n{table}{end}".encode("cp1252")
