"""Wording that messages share."""

from collections.abc import Iterable, Sequence


def one_line(text: str) -> str:
    return " ".join(text.split())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def file_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def numbered(names: Iterable[str]) -> list[str]:
    """Each name, with a number after it if an earlier one is equal or differs only in case."""
    taken: set[str] = set()
    repeats: dict[str, int] = {}
    found = []
    for wanted in names:
        name = wanted
        while name.casefold() in taken:
            repeats[wanted] = repeats.get(wanted, 1) + 1
            name = f"{wanted} ({repeats[wanted]})"
        taken.add(name.casefold())
        found.append(name)
    return found
