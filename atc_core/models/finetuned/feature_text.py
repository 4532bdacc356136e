"""The first paper's input to fine-tuning: one component, with or without its features as text."""

from atc_core.documents import Document, LabelScheme
from atc_core.documents.layout import body_of
from atc_core.support import one_line


def component_texts(document: Document, scheme: LabelScheme, features: bool) -> list[str]:
    """A text for each span. Long parts come last, since an encoder cuts off the end."""
    body = body_of(document, scheme.first_line_is_title)
    text, texts = body.document.text, []
    for span, place in zip(body.document.spans, body.places, strict=True):
        component = one_line(span.text_in(text))
        facts = {
            "Paragraph": str(place.paragraph + 1),
            "In introduction": _yes_or_no(place.in_introduction),
            "In conclusion": _yes_or_no(place.in_conclusion),
            "First in paragraph": _yes_or_no(place.first_in_paragraph),
            "Last in paragraph": _yes_or_no(place.last_in_paragraph),
            "Component": component,
            "Sentence": one_line(text[slice(*place.sentence)]),
        }
        if body.title:
            facts["Title"] = one_line(text[slice(*body.title)])
        texts.append("\n".join(f"{name}: {fact}" for name, fact in facts.items()) if features else component)
    return texts


def _yes_or_no(fact: bool) -> str:
    return "yes" if fact else "no"
