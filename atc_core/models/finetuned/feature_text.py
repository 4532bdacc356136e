"""The first paper's input to fine-tuning: one component, with or without its features as text."""

from atc_core.documents import Document, LabelScheme
from atc_core.documents.text.layout import lay_out
from atc_core.support import one_line


def component_texts(document: Document, scheme: LabelScheme, features: bool) -> list[str]:
    """A text for each span. Long parts come last, since an encoder cuts off the end."""
    layout = lay_out(document, scheme.first_line_is_title)
    texts = []
    for span, place in zip(document.spans, layout.places, strict=True):
        component = one_line(span.text_in(document.text))
        facts = {
            "Paragraph": str(place.paragraph + 1),
            "In introduction": _yes_or_no(place.in_introduction),
            "In conclusion": _yes_or_no(place.in_conclusion),
            "First in paragraph": _yes_or_no(place.first_in_paragraph),
            "Last in paragraph": _yes_or_no(place.last_in_paragraph),
            "Component": component,
            "Sentence": one_line(document.text[slice(*place.sentence)]),
        }
        if layout.title:
            facts["Title"] = one_line(document.text[slice(*layout.title)])
        texts.append("\n".join(f"{name}: {fact}" for name, fact in facts.items()) if features else component)
    return texts


def _yes_or_no(fact: bool) -> str:
    return "yes" if fact else "no"
