"""A cutting score: what it does, and where the best cuts lie."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from core.bayes.entries import number_entry
from core.bayes.scores import Estimates, NormalScores, Scores
from core.bayes.single import Accuracy
from core.numbers import Real
from core.stats.costs import Costs
from core.stats.undefined import Undefined


@dataclass(frozen=True)
class Cutting:
    scores: Scores
    base_rate: Fraction
    cut: Fraction
    score: Fraction  # whose likelihood ratio is asked for
    costs: Costs
    scaled: bool  # whether to draw each group in proportion to its size

    @cached_property
    def accuracy(self) -> Accuracy:
        return self.scores.accuracy(self.cut)

    @cached_property
    def best_for_hits(self) -> Real:
        return self.scores.best_cut(self.base_rate, 1 - self.base_rate)

    @cached_property
    def best_for_cost(self) -> Real | Undefined:
        if isinstance(self.costs.threshold, Undefined):
            return self.costs.threshold
        miss, alarm = self.costs.false_negative, self.costs.false_positive
        return self.scores.best_cut(self.base_rate * miss, (1 - self.base_rate) * alarm)

    def entry(self, score: Real) -> str:
        """A score as it is typed. One that was worked out or pointed at keeps the decimals that matter."""
        exact = score if isinstance(score, Fraction) else round(score, self.scores.places)
        return number_entry(exact * (100 if isinstance(self.scores, Estimates) else 1) + 0, 15)

    def pointed_at(self, place: float) -> str:
        """The entry for a cut whose line is dragged to this place."""
        if isinstance(self.scores, NormalScores | Estimates):
            return self.entry(place)
        return str(min(max(round(place - self.line_offset), 0), len(self.scores.values) - 1))

    @property
    def line_offset(self) -> float:
        """From the cut to where its line is drawn. Whole scores are parted between two of them."""
        if isinstance(self.scores, NormalScores | Estimates):
            return 0
        return -0.5 if self.scores.upward else 0.5
