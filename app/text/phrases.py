"""Putting words together, the same way everywhere."""

from collections.abc import Iterable, Mapping

MARKS = {True: "✓", False: "✗", None: "○"}  # yes, no and not known, in signs that do not rest on colour


def listed(words: Iterable[str], joint: str = "and") -> str:
    """“A, B and C”."""
    each = list(words)
    return f" {joint} ".join(filter(None, (", ".join(each[:-1]), *each[-1:])))


def dotted(*parts: str | None) -> str:
    """“A · B · C”, without the parts that are empty."""
    return " · ".join(filter(None, parts))


def tallied(counts: Mapping[str, int]) -> list[str]:
    """“Rows without an age: 3.”, for each count that is above 0."""
    return [f"{what}: {count:,}." for what, count in counts.items() if count > 0]


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def uncapital(text: str) -> str:
    return text[:1].lower() + text[1:]
