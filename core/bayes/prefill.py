"""Scenarios made from figures that come from elsewhere: another screen, or another topic."""

from dataclasses import astuple, replace
from fractions import Fraction

from core.bayes.entries import YES, Entries, rows, share_entry
from core.bayes.scenario import TOPICS, Origin, Scenario, Topic, of_matrix, of_test, starting
from core.bayes.single import Accuracy
from core.bayes.topics.pair import CELLS, GROUPS
from core.bayes.topics.single import COUNTS
from core.bayes.values import chance
from core.numbers import Real
from core.stats.intervals import proportion
from core.stats.measured import ClientEstimate, Handover, MeasuredPair, MeasuredScores, MeasuredTest

_A_CASE = "A case is a client who did well"
_TEST_KEYS = ("testing", "sensitivity", "specificity", "test_cost")


def received(handover: Handover, threshold: Fraction | None) -> Scenario:
    """`threshold` is that of the assessment form, if it has one."""
    entries = {"from": "counts"}
    match handover:
        case ClientEstimate():
            return _referral(handover)
        case MeasuredTest():
            entries |= zip(COUNTS, map(str, astuple(handover.counts)), strict=True)
            return starting("single", entries, f"{handover.source}. {_A_CASE}", handover.synthetic)
        case MeasuredPair():
            for group, counts in zip(GROUPS, (handover.among_positive, handover.among_negative), strict=True):
                entries |= {f"{cell}.{group}": str(getattr(counts, cell)) for cell in CELLS}
            entries |= {f"name.{row}": name for row, name in enumerate(handover.names)}
            return starting("pair", entries, f"{handover.source}. {_A_CASE}", handover.synthetic)
        case MeasuredScores():
            cut = {} if threshold is None else {"clinic.cut": share_entry(threshold)}
            return replace(starting("cutting", {"kind": "clinic", **cut}), scores=handover)


def _referral(estimate: ClientEstimate) -> Scenario:
    """The estimate is already a probability, so no test is applied to it."""
    # Until the clinic types its own, the disutilities are exactly those that the form's threshold implies.
    threshold = estimate.threshold
    needless, miss = str(threshold.numerator), str(threshold.denominator - threshold.numerator)
    matrix = of_matrix(
        ("Does well", "Does not"), "Refer", "Do not refer", Clinic=[("0", needless), (miss, "0")]
    )
    votes, limits = (
        f"{estimate.positive} of {estimate.voters}",
        proportion(estimate.positive, estimate.voters),
    )
    source = f"an assessment: {votes} similar clients did well"
    if limits.low is not None and limits.high is not None:
        source += f" (95% CI {chance(limits.low)}–{chance(limits.high)})"
    if Fraction(estimate.positive, estimate.voters) == threshold:
        source += ", just at the threshold, which the form calls positive"
    origin = Origin(source, synthetic=estimate.synthetic, implied=matrix)
    return _deciding(matrix | dict.fromkeys(_TEST_KEYS, ""), votes, origin)


def as_test(topic: Topic, start: Scenario, base_rate: Real, accuracy: Accuracy) -> Scenario:
    """Carry a test from `start` on to "single" or "series"."""
    rates = _rates(accuracy)
    test = {"tests": "0", **of_test(0, "Test 1", *rates.values())} if topic == "series" else rates
    origin = _carried(start)
    return starting(topic, {"base_rate": share_entry(base_rate), **test}, origin.text, origin.synthetic)


def as_decision(start: Scenario, probability: Real, test: Accuracy | None = None) -> Scenario:
    """Carry a probability from `start` on to a decision, with any test that is yet to be done."""
    testing = {"testing": YES, "test_cost": "0", **_rates(test)} if test else dict.fromkeys(_TEST_KEYS, "")
    return _deciding(testing, share_entry(probability), _carried(start))


def keeping_matrix(arrived: Scenario, current: Scenario) -> Scenario:
    """A probability that arrives joins the user's own disutilities, if they are about the same state."""
    entries = current.entries
    if (
        current.implied
        or len(rows(entries, "states")) != 2
        or entries["state.0"] != arrived.entries["state.0"]
    ):
        return arrived
    news = {key: arrived.entries[key] for key in ("probability.0", *_TEST_KEYS)}
    return replace(arrived, entries=entries | news)


def _rates(accuracy: Accuracy) -> dict[str, str]:
    return {
        "sensitivity": share_entry(accuracy.sensitivity),
        "specificity": share_entry(accuracy.specificity),
    }


def _carried(start: Scenario) -> Origin:
    source = f"“{TOPICS[start.topic]}”"
    if detail := start.provenance:
        source += f", {detail[0].lower()}{detail[1:]}"
    return Origin(source, synthetic=start.synthetic)


def _deciding(entries: Entries, probability: str, origin: Origin) -> Scenario:
    given = {"probability.0": probability}
    return replace(starting("decision", {**entries, **given}), origin=replace(origin, entries=given))
