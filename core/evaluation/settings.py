"""What a supervisor may choose about an evaluation."""

from datetime import date
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import force_setattr

from core.errors import UserError
from core.numbers import parse_count, parse_number, split_as
from core.prediction.methods import DEFAULT_METHODS
from core.prediction.votes import DEFAULT_K
from core.stats.costs import Costs

PAPER_SAMPLE = 2_500
DEFAULT_FOLDS = 10
DEFAULT_REPEATS = 20
DEFAULT_SEED = 1


class Settings(Struct, frozen=True, kw_only=True):
    methods: tuple[str, ...] = DEFAULT_METHODS
    k: int = DEFAULT_K
    threshold: Fraction | None = None  # by default the base rate
    costs: Costs | None = None  # they give the threshold; both are above 0
    capacity: Fraction | None = None  # instead, each method's threshold calls about this share positive
    test_from: date | None = None  # train on earlier clients, instead of holding out regions
    start: date | None = None
    end: date | None = None
    sample: int | None = None  # the paper protocol: each training set is a random sample of this size
    repeats: int = DEFAULT_REPEATS  # how many such samples show the spread
    folds: int | None = None  # cross-validate, instead of holding out regions
    seed: int = DEFAULT_SEED
    most_tested: int | None = None  # measure only a sample of this size, though every case still votes

    def __post_init__(self) -> None:
        if self.costs:
            force_setattr(self, "threshold", self.costs.threshold)
        if self.start and self.end and self.start > self.end:
            raise UserError(f"The dates run backwards: {self.start} is after {self.end}.")
        if self.test_from and self.folds:
            raise UserError("Test on later years or by cross-validation, not both.")
        if self.sample is not None and self.sample < self.k:
            raise UserError(f"A sample of {self.sample:,} is too small for K = {self.k:,}.")

    @property
    def others(self) -> list[str]:
        """The methods set beside the CAP and KNN."""
        return [method for method in self.methods if method not in DEFAULT_METHODS]


def parse_cost(text: str) -> Fraction:
    cost = parse_number(text, low=0)
    if not cost:
        raise UserError("A cost must be more than 0.")
    return cost


def parse_costs(text: str) -> Costs:
    false_positive, false_negative = split_as(text, "FP,FN")
    return Costs(parse_cost(false_positive), parse_cost(false_negative))


def checked_capacity(share: Fraction) -> Fraction:
    if share in (0, 1):
        raise UserError("A capacity must be more than 0 and less than 100%.")
    return share


def parse_size(text: str) -> int:
    return parse_count(text, low=1)


def parse_repeats(text: str) -> int:
    return parse_count(text, low=2, high=200)


def parse_folds(text: str) -> int:
    return parse_count(text, low=2, high=100)


def parse_seed(text: str) -> int:
    return parse_count(text, high=2**32 - 1)
