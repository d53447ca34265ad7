"""What is known of a client when they are assessed: all that a method may predict from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from core.columns import UNKNOWN, Bits, Columns, Floats, Ints
from core.instruments.answers import Pattern, join, pattern, score
from core.instruments.instrument import Answers, Instrument
from core.instruments.versions import readable
from core.records.cases import TOP_AGE, Cases


@dataclass(frozen=True, eq=False)
class Features(Columns):
    """One row for each client."""

    present: Bits
    answered: Bits
    answers: NDArray[np.bytes_]  # as `core.instruments.answers.join` writes them
    age: Floats  # in whole years, up to TOP_AGE; NaN where unknown
    score: Ints  # on the instrument's scale, or UNKNOWN

    def __post_init__(self) -> None:
        object.__setattr__(self, "age", np.where(self.age >= 0, np.minimum(self.age, TOP_AGE), np.nan))

    @classmethod
    def of(cls, instrument: Instrument, cases: Cases) -> Self:
        complete = np.full_like(cases.pattern, instrument.complete)
        return cls(cases.pattern, complete, cases.answers, cases.age, cases.score)

    @classmethod
    def typed(cls, instrument: Instrument, forms: Sequence[Answers], age: int | None = None) -> Self:
        """From answers as the form holds them. The form may be on a later version than `instrument`."""
        forms = [readable(instrument, answers) for answers in forms]
        bits = np.array([pattern(instrument, answers) for answers in forms], np.uint64).reshape(-1, 2)
        scores = [score(instrument, answers) for answers in forms]
        return cls(
            present=bits[:, 0],
            answered=bits[:, 1],
            answers=np.array([join(instrument, answers).encode() for answers in forms], np.bytes_),
            age=np.full(len(forms), np.nan if age is None else age, float),
            score=np.array([UNKNOWN if each is None else each for each in scores], np.int16),
        )

    @property
    def pattern(self) -> Pattern:
        """That of the only row."""
        return Pattern(self.present.item(), self.answered.item())
