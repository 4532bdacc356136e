"""PDF files for tests, set in Courier, whose letters are all equally wide."""

import textwrap

_WIDTH = 0.6


def pdf_file(pages, trailer=""):
    """Each page is a list of (x, y from the top, size, text), or of raw drawing commands."""
    fonts = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding << /BaseEncoding"
    fonts += " /WinAnsiEncoding /Differences [1 /fi] >> >> >>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for page in pages:
        stream = "\n".join(item if isinstance(item, str) else _shown(*item) for item in page)
        box = f"/MediaBox [0 0 612 792] /Resources << {fonts} >> /Contents {len(objects) + 2} 0 R"
        objects += [
            f"<< /Type /Page /Parent 2 0 R {box} >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    content, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    ending = (
        f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(content)}\n%%EOF\n"
    )
    return (content + table + ending).encode("cp1252", "replace")


def _shown(x, y, size, text):
    escaped = text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)").replace("ﬁ", "\x01")
    return f"BT /F {size} Tf {x} {792 - y} Td ({escaped}) Tj ET"


def typeset(text, columns=1, lines=30, spacing=1.2, indent=3, size=10):
    """Pages with a title, a running head and numbers. With no indent, gaps part the paragraphs."""
    title, *paragraphs = filter(None, text.split("\n"))
    width = 500 / columns - 20
    rows = []
    for paragraph in paragraphs:
        wrap = textwrap.wrap(
            paragraph, int(width / size / _WIDTH), initial_indent=" " * indent, break_on_hyphens=False
        )
        rows += wrap if indent else [*wrap, ""]
    pages = []
    for at, row in enumerate(rows):
        if at % (lines * columns) == 0:
            pages.append([(56, 30, 9, "Pupil A, second draft"), (300, 770, 9, str(len(pages) + 1))])
        x = 56 + at // lines % columns * (width + 20) + (len(row) - len(row.lstrip())) * size * _WIDTH
        pages[-1] += [(x, 110 + at % lines * size * spacing, size, row.strip())] if row else []
    pages[0].append((56, 75, size * 1.3, title))
    # Row by row across the columns, as some programs draw them.
    return [sorted(page, key=lambda item: item[1]) for page in pages]
