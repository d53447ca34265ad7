"""Cutting scores: what a cut does, what an exact score says, and where the best cuts lie."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from statistics import NormalDist

from core.bayes.decision import Costs
from core.bayes.entries import YES, Entries, Reader, number_entry
from core.bayes.findings import Figure, Findings, as_typed, why_undefined
from core.bayes.scores import Estimates, NormalScores, Scores, binomial, estimates
from core.bayes.single import Accuracy, betting_hit_rate
from core.bayes.values import Undefined, chance, figure
from core.errors import UserError
from core.numbers import Real, counted, decimal
from core.sheets import Sheet
from core.stats.measured import MeasuredScores

MOST_ITEMS = 200
_WIDEST = 10**6
_NARROWEST = Fraction(1, 10**4)


@dataclass(frozen=True)
class Cutting:
    scores: Scores
    origin: str  # the distributions, in words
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

    def text(self, score: Real) -> str:
        if isinstance(self.scores, Estimates):
            return as_typed(score)
        return self.entry(score).replace("-", "−")

    def rule(self, cut: Real) -> str:
        if math.isinf(cut):
            return "nobody" if (cut > 0) == self.scores.upward else "everyone"
        return f"{'≥' if self.scores.upward else '≤'} {self.text(cut)}"


def read(entries: Entries, measured: MeasuredScores | None) -> Cutting:
    reader, kind = Reader(entries), entries["kind"]
    scores: Scores
    if kind == "clinic":
        if measured is None:
            raise UserError(
                "This clinic has no measured estimates yet. They come with a published reference."
            )
        scores = estimates(measured)
        origin = f"Estimates: {measured.source}"
        other = reader.optional_share("other_base_rate")
        base_rate, read_score = scores.base_rate if other is None else other, reader.share
    else:
        base_rate = reader.share("base_rate")
        scores, origin = (_normal if kind == "normal" else _binomial)(reader, entries["positive"] == "above")

        def read_score(key: str) -> Fraction:
            if isinstance(scores, NormalScores):
                return reader.number(key)
            return Fraction(reader.count(key, high=len(scores.values) - 1))

    cut = read_score(f"{kind}.cut")
    score = read_score(f"{kind}.score") if reader.text(f"{kind}.score") else cut
    costs = Costs(reader.number("false_positive", low=0), reader.number("false_negative", low=0))
    reader.check()
    return Cutting(scores, origin, base_rate, cut, score, costs, reader.text("scaled") == YES)


def _normal(reader: Reader, upward: bool) -> tuple[Scores, str]:
    groups = [
        (reader.number(f"mean.{group}", -_WIDEST, _WIDEST), reader.number(f"sd.{group}", _NARROWEST, _WIDEST))
        for group in ("cases", "non_cases")
    ]
    cases, others = (f"mean {number_entry(mean)}, SD {number_entry(sd)}" for mean, sd in groups)
    first, second = (NormalDist(float(mean), float(sd)) for mean, sd in groups)
    return NormalScores(first, second, upward), f"Normal scores. Cases: {cases}. Non-cases: {others}"


def _binomial(reader: Reader, upward: bool) -> tuple[Scores, str]:
    items = reader.count("items", 1, MOST_ITEMS)
    cases, others = reader.share("chance.cases"), reader.share("chance.non_cases")
    reader.check()  # the scores are judged against the number of items
    return binomial(items, cases, others, upward), (
        f"Binomial scores over {counted(items, 'item')}, each counting for {as_typed(cases)} of cases"
        f" and {as_typed(others)} of non-cases"
    )


def describe(cutting: Cutting) -> Findings:
    accuracy, base_rate, costs = cutting.accuracy, cutting.base_rate, cutting.costs
    cells, seen = accuracy.cells(base_rate), cutting.scores.evidence(cutting.score)
    return Findings(
        [
            cutting.origin,
            f"Base rate {as_typed(base_rate)}; positive when {cutting.rule(cutting.cut)}",
            f"A false positive costs {number_entry(costs.false_positive)},"
            f" a false negative {number_entry(costs.false_negative)}",
        ],
        [
            Figure("Sensitivity", chance(accuracy.sensitivity), "of cases are called"),
            Figure("Specificity", chance(accuracy.specificity), "of non-cases are not"),
            Figure("Hit rate", chance(cells.hit_rate), f"betting gets {chance(betting_hit_rate(base_rate))}"),
            Figure("PPV", chance(cells.ppv), f"NPV {chance(cells.npv)}"),
            Figure("Likelihood ratio", figure(seen.likelihood_ratio), _where(cutting)),
            Figure("AUC", decimal(cutting.scores.auc, 3), "over all cuts"),
        ],
        [
            f"Calling {cutting.rule(cutting.cut)} positive finds {chance(accuracy.sensitivity)} of cases,"
            f" clears {chance(accuracy.specificity)} of non-cases,"
            f" and is right for {chance(cells.hit_rate)} of people.",
            *why_undefined("The PPV", cells.ppv),
            *why_undefined("The NPV", cells.npv),
            _exact_score(cutting),
            _best_cuts(cutting),
            *_cautions(cutting),
        ],
        [_cuts(cutting)],
    )


def _where(cutting: Cutting) -> str:
    if isinstance(cutting.scores, Estimates):
        low, high = cutting.scores.band(cutting.score)
        return f"from {cutting.text(low)} to {cutting.text(high)}"
    return f"at exactly {cutting.text(cutting.score)}"


def _exact_score(cutting: Cutting) -> str:
    seen, where = cutting.scores.evidence(cutting.score), _where(cutting)
    if reasons := why_undefined(f"The likelihood ratio {where}", seen.likelihood_ratio):
        return reasons[0]
    after = seen.probability(cutting.base_rate)
    sentence = f"{where.capitalize()}, the likelihood ratio is {figure(seen.likelihood_ratio)}"
    if isinstance(after, Undefined):
        return f"{sentence}. {why_undefined('The probability', after)[0]}"
    return f"{sentence}: it takes the base rate of {chance(cutting.base_rate)} to {chance(after)}."


def _best_cuts(cutting: Cutting) -> str:
    hits, cost = cutting.best_for_hits, cutting.best_for_cost
    best = chance(cutting.scores.accuracy(hits).hit_rate(cutting.base_rate))
    sentence = f"The best hit rate, {best}, comes from calling {cutting.rule(hits)} positive"
    if isinstance(cost, Undefined):
        return f"{sentence}. {why_undefined('The best cut for cost', cost)[0]}"
    return f"{sentence}; the least cost, from calling {cutting.rule(cost)} positive."


def _cautions(cutting: Cutting) -> list[str]:
    scores = cutting.scores
    if isinstance(scores, Estimates):
        return []
    if scores.auc < 0.5 - 1e-9:
        side, other = ("lower", "below") if scores.upward else ("higher", "above")
        return [f"Cases tend to score {side}: consider calling scores at or {other} the cut positive."]
    turn = scores.turning_point if isinstance(scores, NormalScores) else None
    if isinstance(turn, float) and scores.span[0] < turn < scores.span[1]:
        return [
            f"With unequal spreads the likelihood ratio turns back at {cutting.text(turn)},"
            " so a single cut misjudges the far tail beyond it."
        ]
    return []


def _cuts(cutting: Cutting) -> Sheet:
    lines = []
    cuts = {
        "This cut": cutting.cut,
        "Best hit rate": cutting.best_for_hits,
        "Least cost": cutting.best_for_cost,
    }
    for name, cut in cuts.items():
        if not isinstance(cut, Undefined):
            found = cutting.scores.accuracy(cut)
            shares = (found.sensitivity, found.specificity, found.hit_rate(cutting.base_rate))
            cost = cutting.costs.expected(found, cutting.base_rate)
            lines.append([name, cutting.rule(cut), *map(chance, shares), figure(cost)])
    return Sheet(
        "Cuts compared", ["Cut", "Positive", "Sensitivity", "Specificity", "Hit rate", "Cost each"], lines
    )
