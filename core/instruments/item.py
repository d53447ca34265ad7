"""An item: what is asked, its codes, and which of them count as present."""

from fractions import Fraction
from functools import cache

from core.errors import UserError
from core.instruments.sections import Section, Text, refuse, repeated, require
from core.numbers import parse_number, plain

# Between the codes of an assessment, where they are held as one text.
SEPARATOR = "|"


class Item(Section, frozen=True, kw_only=True):
    id: Text
    other_ids: tuple[str, ...] = ()  # other headings of its column
    label: Text
    section: str = ""
    codes: dict[str, str] = {}
    present: tuple[str, ...] = ()
    present_label: str = ""  # a few words for all the codes that count as present
    range: tuple[float, float] | None = None
    present_range: tuple[float, float] | None = None
    missing: tuple[str, ...] = ()
    similarity: bool = True  # False for an item that only the rule or a scale reads
    skip_if: dict[str, tuple[str, ...]] = {}  # it is not asked after any of these answers to other items
    guidance: str = ""
    look_back: str = ""
    since: int = 1  # the version that added it

    def check(self) -> None:
        name = f"item {self.id}"
        require(bool(self.codes) != bool(self.range), f"{name} needs either `codes` or `range`")
        if self.range is None:
            cut = bool(self.present) or not self.similarity
            require(cut and not self.present_range, f"{name} has codes, so needs `present`")
            refuse(set(self.present) - set(self.codes), f"{name} counts as present a code that it lacks")
            refuse(set(self.missing) & set(self.codes), f"{name} has a code that is also `missing`")
            refuse(repeated(self.codes), f"{name} has codes that differ only in case")
            bad = [code for code in self.codes if not code or SEPARATOR in code or code != code.strip()]
            refuse(map(repr, bad), f"{name} has a code that is blank, padded or holds {SEPARATOR}")
            return
        cut = bool(self.present_range) or not self.similarity
        require(cut and not self.present, f"{name} has a range, so needs `present_range`")
        low, high = self.present_range or self.range
        require(
            self.range[0] <= low <= high <= self.range[1],
            f"{name} needs a `present_range` that runs from low to high within its `range`",
        )

    def read(self, text: str) -> str | None:
        """The code that typed text stands for, or None if it is blank or a missing-value code."""
        text = text.strip()
        if not text or text in self.missing:
            return None
        if self.range:
            low, high = map(_as_written, self.range)
            return plain(parse_number(text, low=low, high=high))
        for code in self.codes:
            if code.casefold() == text.casefold():
                return code
        raise UserError(f"{self.id} has no code “{text}”. Its codes are {', '.join(self.codes)}.")

    def is_present(self, code: str) -> bool:
        if self.present_range:
            return self.present_range[0] <= float(code) <= self.present_range[1]
        return code in self.present

    def meaning(self, code: str) -> str:
        return self.codes.get(code, code)

    def can_be(self, present: bool) -> bool:
        """Whether any answer reads as present, or as absent."""
        if self.range:
            return bool(self.present_range) and (present or self.present_range != self.range)
        return any(self.is_present(code) == present for code in self.codes)


@cache
def _as_written(end: float) -> Fraction:
    """Exactly 0.1, which the float is not. A file asks again for each of its distinct values."""
    return parse_number(plain(end))
