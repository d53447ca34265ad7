"""The calculator's pictures, for the screen and the printout. Text in place of one says why there is none."""

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np

from app.charts.icons import MOST_ICONS, IconArray, IconGroup
from app.charts.nomogram import Nomogram
from app.charts.painting import Picture
from app.charts.palette import Tone
from app.charts.spec import Axis, Bars, Chart, Dash, Guide, Layer, Line, Marker, Points, Shade
from app.text.calculator.cutting import rule
from app.text.calculator.figures import chance
from app.text.calculator.findings import signs, why_undefined
from app.text.calculator.hints import NO_SWEEP, TOO_RARE
from core.bayes.cutting import Cutting
from core.bayes.decision import Decision, Stretch
from core.bayes.pair import RESULTS, Pair
from core.bayes.scores import Estimates, NormalScores
from core.bayes.series import Series
from core.bayes.single import OneTest, beats_betting, betting_hit_rate
from core.bayes.values import as_float
from core.numbers import counted
from core.stats.confusion import Confusion
from core.stats.undefined import Undefined, Value

_POSITIVE = ("Both", "First only", "Second only", "Neither")
_STYLES: list[tuple[Tone, Dash]] = [
    ("accent", "solid"),
    ("second", "dash"),
    ("third", "dot"),
    ("fourth", "solid"),
    ("good", "dash"),
    ("muted", "dot"),
]


def _floats(*values: Value) -> list[float]:
    """A chart leaves a gap at NaN."""
    return [math.nan if number is None else number for number in map(as_float, values)]


def natural_frequencies(crowd: Confusion) -> IconArray:
    """In this order the cases stand together, and so do those who test positive."""
    return IconArray(
        f"Natural frequencies: {crowd.total:,} people",
        [
            IconGroup(crowd.fn, f"{counted(crowd.fn, 'case')}: false negative", "second", True, False),
            IconGroup(crowd.tp, f"{counted(crowd.tp, 'case')}: true positive", "second", True, True),
            IconGroup(crowd.fp, f"{counted(crowd.fp, 'non-case')}: false positive", "accent", False, True),
            IconGroup(crowd.tn, f"{counted(crowd.tn, 'non-case')}: true negative", "accent", False, False),
        ],
    )


def of_single(test: OneTest) -> list[Picture | str]:
    size, cells = test.cells.crowd(), test.cells
    icons = natural_frequencies(cells.among(size)) if size <= MOST_ICONS else TOO_RARE
    if isinstance(test.accuracy, Undefined):
        return [Nomogram(test), icons, *why_undefined("The result at other base rates", test.accuracy)]
    base_rates, ppv, npv = test.accuracy.predictive_curves()
    layers: list[Layer] = [
        Guide(x=float(cells.base_rate)),
        Line(base_rates, ppv, "PPV", "second"),
        Line(base_rates, npv, "NPV", "accent", "dash"),
        Points(_floats(cells.base_rate), _floats(cells.ppv), tone="second"),
        Points(_floats(cells.base_rate), _floats(cells.npv), marker="square"),
    ]
    return [
        Nomogram(test),
        icons,
        Chart("PPV and NPV by base rate", Axis.shares("Base rate"), Axis.shares(), layers),
    ]


def of_betting(test: OneTest) -> list[Picture | str]:
    accuracy, base_rate = test.accuracy, test.cells.base_rate
    if isinstance(accuracy, Undefined):
        return [*why_undefined("The hit rate at other base rates", accuracy)]
    wins, now = beats_betting(accuracy), _floats(base_rate)
    layers: list[Layer] = [Shade(float(wins[0]), float(wins[1]), "The test wins", "good")] if wins else []
    layers += [
        Guide(x=now[0], label=chance(base_rate)),
        Line([0, 1], _floats(accuracy.specificity, accuracy.sensitivity), "Following the test"),
        Line([0, 0.5, 1], [1, 0.5, 1], "Betting the base rate", "second", "dash"),
        Points(now, _floats(betting_hit_rate(base_rate)), tone="second", marker="square"),
        Points(now, _floats(test.cells.hit_rate)),
    ]
    floor = math.floor(min(*_floats(accuracy.sensitivity, accuracy.specificity), 0.45) * 10) / 10
    return [
        Chart(
            "Hit rate by base rate",
            Axis.shares("Base rate"),
            Axis("Hit rate", floor, 1, percent=True),
            layers,
        )
    ]


def of_series(series: Series) -> list[Picture | str]:
    steps, prior = series.so_far, series.base_rate
    places, path = range(len(steps)), _floats(*(seen.probability(prior) for seen in steps))
    ticks: dict[float, str] = {0: "Base"}
    layers: list[Layer] = []
    for n, test in enumerate(series.tests, start=1):
        ticks[n] = f"{n}" if test.result is None else f"{n} {signs([test.result])}"
        for result in {True, False} - {test.result}:
            other = _floats((steps[n - 1] * test.accuracy.evidence(result)).probability(prior))
            label = "" if layers else "Another result"
            layers.append(Line([n - 1, n], [path[n - 1], *other], label, "muted", "dot", 1.2))
    layers = [Line(places, path, "As found"), *layers, Points(places, path)]
    x = Axis("", -0.2, len(steps) - 0.8, ticks=ticks)
    return [Chart("Probability after each test", x, Axis.shares(), layers)]


def of_pair(pair: Pair) -> list[Picture | str]:
    return [_pair_patterns(pair), _pair_sweep(pair)]


def _pair_patterns(pair: Pair) -> Chart:
    """A pattern that nobody can get is left out, since an empty bar would read as 0%."""
    possible = [results for results in RESULTS if not isinstance(pair.error(results), Undefined)]
    places = np.arange(len(possible), dtype=float)
    true, assumed = (_floats(*map(each.probability, possible)) for each in (pair, pair.if_independent))
    ticks: dict[float, str] = {n: _POSITIVE[RESULTS.index(each)] for n, each in enumerate(possible)}
    bars = [
        Bars(places - 0.18, true, 0.32, "As related"),
        Bars(places + 0.18, assumed, 0.32, "If independent", "second", hollow=True),
    ]
    x = Axis("Tests that are positive", -0.6, len(possible) - 0.4, ticks=ticks)
    return Chart("Probability of a case, by pattern", x, Axis.shares(), bars)


def _pair_sweep(pair: Pair) -> Picture | str:
    layers: list[Layer] = []
    ends, now = [], _floats(pair.probability((True, True)))
    for among_cases, (tone, dash) in zip((True, False), _STYLES, strict=False):
        joint, label = (pair.cases, "Among cases") if among_cases else (pair.non_cases, "Among non-cases")
        if curve := pair.sweep(among_cases):
            x, y = zip(*curve, strict=True)
            ends += [x[0], x[-1]]
            layers += [Line(x, y, label, tone, dash), Points(_floats(joint.correlation), now, tone=tone)]
    if not layers:
        return NO_SWEEP
    across = Axis("Correlation, over its feasible range", min(ends) - 0.05, max(ends) + 0.05)
    return Chart("Probability with both positive", across, Axis.shares(), [Guide(x=0), *layers])


def of_cutting(cutting: Cutting) -> list[Picture | str]:
    scores, cut = cutting.scores, float(cutting.cut)
    estimates = isinstance(scores, Estimates)
    x = Axis("Estimate" if estimates else "Score", *scores.span, percent=estimates)
    rates, base_rate = scores.rates(), float(cutting.base_rate)
    roc: list[Layer] = [
        Line([0, 1], [0, 1], tone="muted", dash="dot", width=1),
        Line(1 - rates.non_cases, rates.cases),
    ]
    marks: list[tuple[Value, str, Tone, Marker]] = [
        (cutting.best_for_hits, "Best hit rate", "good", "triangle"),
        (cutting.best_for_cost, "Least cost", "third", "diamond"),
        (cutting.cut, "This cut", "text", "circle"),
    ]
    for at, label, tone, marker in marks:
        if not isinstance(at, Undefined):
            there = scores.accuracy(at)
            roc.append(
                Points(_floats(1 - there.specificity), _floats(there.sensitivity), label, tone, marker)
            )
    by_cut: list[Layer] = [
        Line(rates.x, rates.cases, "Sensitivity", "second", "dash", 1.5),
        Line(rates.x, rates.non_cases, "Specificity", "accent", "dot", 1.5),
        Line(rates.x, rates.weighted(base_rate).total, "Hit rate", "text"),
        Guide(x=cut, tone="text", dash="solid"),
    ]
    return [
        _distributions(cutting, x),
        Chart("ROC curve", Axis.shares("1 − specificity"), Axis.shares("Sensitivity"), roc),
        Chart("Rates by cut", Axis("", x.low, x.high, percent=estimates), Axis.shares(), by_cut),
    ]


def _distributions(cutting: Cutting, x: Axis) -> Chart:
    scores, shapes = cutting.scores, cutting.scores.shapes()
    shapes = shapes.weighted(float(cutting.base_rate)) if cutting.scaled else shapes
    top = 1.15 * max(shapes.cases.max(), shapes.non_cases.max())
    edge = float(cutting.cut) + cutting.line_offset
    if isinstance(scores, NormalScores):
        y = Axis("", 0, top, ticks={})
        groups: list[Layer] = [
            Line(shapes.x, shapes.cases, "Cases", "second", fill=True),
            Line(shapes.x, shapes.non_cases, "Non-cases", "accent", "dash", fill=True),
        ]
    else:
        y, step = Axis.shares("", top), (x.high - x.low) / len(shapes.x)
        groups = [
            Bars(shapes.x + step * 0.21, shapes.cases, step * 0.38, "Cases", "second"),
            Bars(shapes.x - step * 0.21, shapes.non_cases, step * 0.38, "Non-cases", hollow=True),
        ]
    called = Shade(*((edge, x.high) if scores.upward else (x.low, edge)), "Called positive", "muted")
    line = Guide(x=edge, label=rule(cutting, cutting.cut), tone="text", dash="solid")
    return Chart("Distributions of scores", x, y, [called, *groups, line])


def of_decision(decision: Decision) -> list[Picture | str]:
    x = Axis.shares(f"Probability of “{decision.states[0]}”", _reach(decision))
    return [_disutilities(decision, x), *([_views(decision, x)] if len(decision.stakeholders) > 1 else [])]


def _reach(decision: Decision) -> float:
    """Close in on a rare state, or all that matters would lie in the first few pixels."""
    edges = [flip for each in decision.stakeholders for flip in each.choice.flips] + decision.choice.flips
    edges += [high for _, high in decision.trial.pays_over] if decision.trial else []
    farthest = float(max(decision.choice.probability, *edges)) if edges else 1
    return next(reach for reach in (0.02, 0.1, 1) if farthest <= reach)


def _disutilities(decision: Decision, x: Axis) -> Chart:
    choice, trial = decision.choice, decision.trial
    ends = choice.at(0), choice.at(x.high)
    layers = _shades(trial.pays_over if trial else [], "Testing pays", "good")
    for action, start, end, style in zip(decision.actions, *ends, cycle(_STYLES), strict=False):
        layers.append(Line([0, x.high], _floats(start, end), action, *style))
    heights = _floats(0, *ends[0], *ends[1])
    if trial:
        costs = _floats(*map(trial.expected, trial.corners))
        layers.append(Line(_floats(*trial.corners), costs, "Test first", "text", width=1.2))
        heights += _floats(trial.expected(choice.probability))
    layers += [Guide(x=float(flip), label=chance(flip)) for flip in choice.flips]
    layers.append(Points(_floats(choice.probability), _floats(min(choice.expected)), "Now", "text"))
    low, top = min(heights), max(heights)
    y = Axis("", low, top + (0.08 * (top - low) or 1))
    return Chart("Expected disutility", x, y, layers)


def _views(decision: Decision, x: Axis) -> Chart:
    layers = _shades(decision.disputed, "They disagree", "warn")
    people = decision.stakeholders
    for n, (each, style) in enumerate(zip(people, cycle(_STYLES), strict=False)):
        apart, bands = ((len(people) - 1) / 2 - n) * 0.4 / len(people), each.choice.bands
        across = _floats(*(end for band in bands for end in (band.low, band.high)))
        layers.append(
            Line(across, [apart - band.best[0] for band in bands for _ in range(2)], each.name, *style)
        )
    layers.append(Guide(x=float(decision.choice.probability), label="Now", tone="text", dash="solid"))
    y = Axis(
        "", 0.5 - len(decision.actions), 0.5, ticks={-n: name for n, name in enumerate(decision.actions)}
    )
    return Chart("Who would choose what", x, y, layers)


def _shades(stretches: Sequence[Stretch], label: str, tone: Tone) -> list[Layer]:
    return [
        Shade(float(low), float(high), "" if n else label, tone) for n, (low, high) in enumerate(stretches)
    ]
