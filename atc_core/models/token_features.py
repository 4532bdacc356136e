"""Describing each token by its neighbours, its clause and its sentence. No feature knows a list of words."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from atc_core.documents.document import Range
from atc_core.documents.layout import find_blocks, find_sentences
from atc_core.models.tokens import find_tokens


@dataclass(frozen=True, slots=True)
class Sentence:
    tokens: list[Range]
    features: list[list[str]]


def describe_tokens(text: str, first_line_is_title: bool) -> Iterator[list[Sentence]]:
    _, paragraphs = find_blocks(text, first_line_is_title)
    for number, paragraph in enumerate(paragraphs):
        part = f"{number == 0} {number == len(paragraphs) - 1}"
        sentences = [
            tokens for found in find_sentences(text, paragraph) if (tokens := find_tokens(text, found))
        ]
        described = []
        for index, tokens in enumerate(sentences):
            words = [
                re.sub(r"\d+", "0", unicodedata.normalize("NFKC", text[s:e]).casefold()) for s, e in tokens
            ]
            words = [ascii(word)[1:-1] for word in words]
            place = f"{part} {min(index, 2)} {min(len(sentences) - 1 - index, 2)}"
            padded = ["^", "^", *words, "$", "$"]
            features = []
            for at in range(len(words)):
                a, b, c, d, e = padded[at : at + 5]
                features.append(
                    [
                        place,
                        f"-2 {a}",
                        f"-1 {b}",
                        f"0 {c}",
                        f"1 {d}",
                        f"2 {e}",
                        f"ab {a} {b}",
                        f"bc {b} {c}",
                        f"cd {c} {d}",
                        f"{place} {min(at, 2)} {min(len(words) - at, 3)}",
                    ]
                )
            described.append(Sentence(tokens, features))
        yield described
