"""A figure that is 0/0 is not defined, and says why. It is never shown as 0."""

import math
from enum import StrEnum, auto

from core.numbers import Real


class Undefined(StrEnum):
    """`app/text/undefined.py` has the words for each."""

    NOBODY = auto()
    NO_POSITIVE_OUTCOME = auto()
    NO_NEGATIVE_OUTCOME = auto()
    ONE_OUTCOME = auto()
    NO_POSITIVE_CALL = auto()
    NO_NEGATIVE_CALL = auto()
    EXTREME_RATIO = auto()
    NO_COSTS = auto()
    ONE_ESTIMATE = auto()
    ALL_ALIKE = auto()
    SEPARATED = auto()
    TOO_FEW_GROUPS = auto()
    NO_CASES = auto()
    NO_NON_CASES = auto()
    NO_POSITIVE_TEST = auto()
    NO_NEGATIVE_TEST = auto()
    IMPOSSIBLE_RESULT = auto()
    IMPOSSIBLE_FOR_ALL = auto()
    CONSTANT_TEST = auto()


Value = Real | Undefined


def quotient(top: Real, bottom: Real, undefined: Undefined) -> Value:
    """top / bottom, for sizes that are not negative: ∞ over zero, and undefined for 0/0."""
    if bottom:
        return top / bottom
    return math.inf if top else undefined
