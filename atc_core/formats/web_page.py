"""One HTML page of highlighted texts and their maps that needs no other file, no script and no network."""

from html import escape

from atc_core.documents import AnnotatedText, LabelScheme
from atc_core.documents.annotations import Attribute, Relation, is_suggested
from atc_core.formats.argument_map import argument_map
from atc_core.formats.base import Documents, Format
from atc_core.formats.highlights import highlight
from atc_core.support import ASSETS, counted

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main>
<h1>{title}</h1>
<dl class="atc-text">{legend}</dl>
{articles}
</main>
</body>
</html>
"""


def _article(annotated: AnnotatedText, scheme: LabelScheme, named: bool) -> str:
    heading = f"<h2>{escape(annotated.name)}</h2>" if named else ""
    labels = [component.label for component in annotated.components]
    suggested = {
        "label": sum(c.source == "suggested" and bool(c.label) for c in annotated.components),
        "link": sum(map(is_suggested, annotated.links)),
    }
    if what := " and ".join(counted(count, noun) for noun, count in suggested.items() if count):
        heading += f'<p class="remark">A model suggested {what} here, unchecked.</p>'
    drawn = argument_map(annotated, scheme)
    return f"<article>{heading}{highlight(annotated.document, labels, scheme, bool(drawn))}{drawn}</article>"


def write(documents: Documents, scheme: LabelScheme) -> bytes:
    several = len(documents) != 1
    legend = (
        f'<dt><b style="--label: {scheme.colour(label.name)}">{escape(scheme.display(label.name))}</b></dt>'
        f"<dd>{escape(label.definition)}</dd>"
        for label in scheme.labels
    )
    return _PAGE.format(
        title=escape(counted(len(documents), f"annotated {scheme.noun}") if several else documents[0].name),
        style="".join((ASSETS / name).read_text("utf-8") for name in ("highlights.css", "handout.css")),
        legend="".join(legend),
        articles="\n".join(_article(annotated, scheme, several) for annotated in documents),
    ).encode()


FORMAT = Format(
    "Web page",
    "One HTML file of highlighted texts with their argument maps, to hand to a student or print. No notes.",
    write=write,
    suffix=".html",
    holds=(Attribute, Relation),
)
