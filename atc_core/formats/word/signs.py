"""What Word stores apart from its text: equations, symbols and emoji."""

from xml.etree.ElementTree import Element

from atc_core.documents.text.sentences import RAISED
from atc_core.formats.word.styles import name_of, value_of

_GREEK = dict(
    zip(
        b"abcdefghijklmnopqrstuwxyzABCDEFGHIKLMNOPQRSTUWXYZ",
        "αβχδεφγηιϕκλμνοπθρστυωξψζΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖ",
        strict=True,
    )
)
# By font, then by the low byte of the code.
_FONTS = {
    "symbol": {code: chr(code) for code in b" !#%&()+,./0123456789:;<=>?[]_{|}"}
    | _GREEK
    | dict(zip(b"-\xa2\xa3\xa5\xab\xac\xad\xae\xaf\xb0\xb1\xb3\xb4", "−′≤∞↔←↑→↓°±≥×", strict=True))
    | dict(zip(b"\xb7\xb8\xb9\xbb\xbc\xbe\xd2\xd3\xd4\xd6\xdb\xde\xe5", "•÷≠≈…—®©™√⇔⇒∑", strict=True)),
    "wingdings": dict(
        zip(b"JKLlno\xa7\xdf\xe0\xe7\xe8\xf0\xf3\xfb\xfc\xfe", "☺😐☹●■□▪←→←→⇨⇔✗✓☑", strict=True)
    ),
}


def symbol(element: Element) -> str | None:
    """The character of a `sym` or `symEx`. None if its font is one of pictures that we do not know."""
    code = int(value_of(element, "char") or "", 16)
    if name_of(element) == "symEx" or 0xFF < code < 0xD800:
        return chr(code).encode(errors="replace").decode()
    return _FONTS.get((value_of(element, "font") or "").lower(), {}).get(code & 0xFF)


def equation(element: Element) -> str:
    """An equation on one line, such as “1/3” or “x²”."""
    name = name_of(element)

    def part(child: str, grouped: bool = True) -> str:
        text = "".join(map(equation, element.findall(f"{{*}}{child}")))
        return f"({text})" if grouped and len(text) > 1 and not text.replace(".", "").isalnum() else text

    def sign(setting: str, usual: str) -> str:
        given = value_of(element.find(f"{{*}}{name}Pr/{{*}}{setting}"))
        return usual if given is None else given

    def scripts() -> str:
        below, above = part("sub"), part("sup")
        return (below and f"_{below}") + (
            above.translate(RAISED) if above.isdigit() else above and f"^{above}"
        )

    match name:
        case "t":
            return element.text or ""
        case "f":
            return f"{part('num')}/{part('den')}"
        case "sSup" | "sSub" | "sSubSup":
            return part("e", grouped=False) + scripts()
        case "rad":
            return f"{part('deg').translate(RAISED)}√{part('e')}"
        case "nary":
            return f"{sign('chr', '∫')}{scripts()} {part('e', grouped=False)}"
        case "d":
            inside = sign("sepChr", "|").join(map(equation, element.findall("{*}e")))
            return sign("begChr", "(") + inside + sign("endChr", ")")
        case "func" | "m" | "mr" | "eqArr" | "oMathPara":
            return " ".join(filter(None, map(equation, element)))
    return "" if name == "del" else "".join(map(equation, element))
